import subprocess
import sys
from dataclasses import replace

import pytest

import scenebrush
from scenebrush import Cancelled, ScenebrushError, parallel
from scenebrush.pretrained import networks

TINY = replace(networks.DINO, download_bytes=30)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(networks.FOLDER_VARIABLE, "")
    networks.use_folder(tmp_path / "my nets")
    return tmp_path / "my nets" / TINY.name


@pytest.fixture
def downloads(monkeypatch):
    """The files asked of a stand-in for the hub."""
    pytest.importorskip("transformers")
    asked = []

    def download(repository, file, local_dir, tqdm_class, **_):
        asked.append(file)
        with tqdm_class(total=30, initial=0) as bar:
            for _ in range(3):
                bar.update(10)
        local_dir.mkdir(parents=True, exist_ok=True)
        (local_dir / file).write_bytes(bytes(30))

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return asked


def test_asking_whether_a_network_is_ready_imports_nothing_heavy():
    program = (
        "import sys; from scenebrush.pretrained.networks import SAM; SAM.is_ready();"
        "print(SAM.download_size, {'torch', 'transformers', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "156 MB set()"


def test_without_the_extra_the_message_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert not TINY.is_ready()
    with pytest.raises(ScenebrushError, match=r"pip install .scenebrush\[pretrained\]"):
        TINY.load()


@pytest.mark.extra
def test_fetching_reports_bytes_and_happens_once(folder, downloads):
    steps = []
    assert not TINY.is_ready()
    assert TINY.fetch(lambda stage, done, total: steps.append((done, total))) == folder
    assert steps[-4:] == [(10, 30), (20, 30), (30, 30), (30, 30)]
    networks.use_folder(folder)  # the network's own folder will do too
    assert TINY.is_ready() and TINY.fetch() == folder
    assert downloads == ["config.json", "model.safetensors"]


@pytest.mark.extra
def test_fetching_can_be_cancelled(folder, downloads):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        TINY.fetch(cancel)
    assert not TINY.is_ready()


@pytest.mark.extra
def test_with_no_connection_the_message_says_where_to_put_the_files(folder, downloads, monkeypatch):
    def fail(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    with pytest.raises(ScenebrushError, match=r"Connect to the internet.*my nets.*no route"):
        TINY.load()


@pytest.mark.extra
@pytest.mark.parametrize("size", [30, 7])
def test_other_weights_are_refused_and_kept(folder, downloads, size):
    TINY.fetch()
    (folder / "model.safetensors").write_bytes(b"x" * size)
    with pytest.raises(ScenebrushError, match="damaged or holds other weights"):
        TINY.load()
    assert (folder / "model.safetensors").read_bytes() == b"x" * size


@pytest.mark.extra
def test_networks_follow_set_threads():
    torch = pytest.importorskip("torch")
    before = parallel.threads_here()
    try:
        scenebrush.set_threads(1)
        with networks.running():
            assert torch.get_num_threads() == 1
    finally:
        scenebrush.set_threads(before)
