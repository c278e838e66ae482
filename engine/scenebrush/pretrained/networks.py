"""The pretrained networks: where their files are, fetching them, and running them on the best device."""

from __future__ import annotations

import hashlib
import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenebrush.errors import PIP_INSTALL, Cancelled, ScenebrushError, missing_extra
from scenebrush.progress import Progress, silent

if TYPE_CHECKING:
    import torch

    from scenebrush.arrays import Image

FOLDER_VARIABLE = "SCENEBRUSH_NETWORKS"
MISSING_EXTRA = (
    f"{missing_extra('A pretrained network', 'pretrained')}\n"
    "On Linux with no NVIDIA card, run this before it to download gigabytes less:\n"
    f"{PIP_INSTALL} torch --index-url https://download.pytorch.org/whl/cpu"
)
_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_MEAN, _DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)  # ImageNet's, as both were trained
_loading = threading.RLock()  # transformers changes global state while it imports and loads


def is_installed() -> bool:
    """Whether the `pretrained` extra is there. It is not imported."""
    return all(find_spec(package) for package in ("torch", "transformers", "huggingface_hub"))


def use_folder(folder: Path | str | None) -> None:
    """Keep the networks in `folder`, one subfolder each, or with None in the Hugging Face cache.

    It holds for this process and for those that it starts afterwards.
    """
    os.environ[FOLDER_VARIABLE] = str(Path(folder).expanduser().absolute()) if folder else ""


def chosen_folder() -> Path | None:
    given = os.environ.get(FOLDER_VARIABLE)
    return Path(given).expanduser() if given else None


@dataclass(frozen=True)
class Network:
    """One exact set of weights, so that trained models and cached features stay valid."""

    title: str
    repository: str
    revision: str
    architecture: str
    """Its class in transformers."""
    download_bytes: int
    sha256: str

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def download_size(self) -> str:
        return f"{self.download_bytes / 1e6:.0f} MB"

    def is_ready(self) -> bool:
        """Whether `load` needs no download. This neither imports torch nor uses the network."""
        return is_installed() and self._folder() is not None

    def fetch(self, progress: Progress = silent) -> Path:
        """Download the files unless they are on disk, and return their folder. `progress` counts bytes."""
        if not is_installed():
            raise ScenebrushError(MISSING_EXTRA)
        if not self._folder():
            try:
                self._download(progress)
            except Cancelled:
                raise
            except Exception as error:  # each of the hub's transports has errors of its own
                raise self._not_fetched(str(error).strip().partition("\n")[0]) from error
        if folder := self._folder():
            return folder
        raise self._not_fetched("The files are incomplete.")

    def load(self, progress: Progress = silent) -> dict[str, torch.Tensor]:
        """The weights by name, on `device()` and in `precision()`, fetched if need be and then kept."""
        if self not in _loaded:
            with _loading:
                if self not in _loaded:
                    with self._opened(progress) as folder:
                        from safetensors.torch import load_file

                        weights = load_file(folder / _WEIGHTS).items()
                        _loaded[self] = {name: each.to(device(), precision()) for name, each in weights}
        return _loaded[self]

    def read(self, progress: Progress = silent) -> Any:
        """A new transformers module, on `device()` and in float32."""
        with self._opened(progress) as folder, _loading, _quiet():
            import transformers

            module = getattr(transformers, self.architecture).from_pretrained(
                folder, local_files_only=True, use_safetensors=True, trust_remote_code=False
            )
        return module.eval().requires_grad_(False).to(device())

    @contextmanager
    def _opened(self, progress: Progress) -> Iterator[Path]:
        """The folder, once its weights are known to be ours. Whatever fails in the block gets a message."""
        folder = self.fetch(progress)
        try:
            with (folder / _WEIGHTS).open("rb") as weights:
                if hashlib.file_digest(weights, "sha256").hexdigest() != self.sha256:
                    raise ValueError(f"{_WEIGHTS} is damaged or holds other weights")
            yield folder
        except ImportError as error:
            raise ScenebrushError(f"Cannot load {self.title}: {error}. {MISSING_EXTRA}") from error
        except Exception as error:  # a damaged configuration fails in many ways
            raise ScenebrushError(
                f"Cannot load {self.title} from {folder}: {error}. "
                f"Delete {_CONFIG} and {_WEIGHTS} there to download them again."
            ) from error

    def _chosen(self) -> Path | None:
        folder = chosen_folder()
        return folder if folder is None or folder.name == self.name else folder / self.name

    def _in_hub_cache(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.repository, _WEIGHTS, revision=self.revision)
        return Path(found).parent if isinstance(found, str) else None

    def _folder(self) -> Path | None:
        """Where the files are, if they are whole."""
        folder = self._chosen() or self._in_hub_cache()
        if folder is None:
            return None
        try:
            whole = (folder / _CONFIG).is_file() and (folder / _WEIGHTS).stat().st_size == self.download_bytes
        except OSError:
            return None
        return folder if whole else None

    def _download(self, progress: Progress) -> None:
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        stage, total = f"Downloading {self.title} ({self.download_size})", self.download_bytes

        class Bar(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(initial=options.get("initial", 0), file=io.StringIO(), disable=False)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                progress(stage, min(int(self.n), total), total)

        progress(stage, 0, total)
        chosen = self._chosen()
        if chosen and (chosen / _WEIGHTS).exists() and (chosen / _WEIGHTS).stat().st_size != total:
            raise FileExistsError(f"{chosen / _WEIGHTS} is damaged or holds other weights; move it away.")
        damaged = not chosen and self._in_hub_cache() is not None
        for file in (_CONFIG, _WEIGHTS):
            if not (chosen and (chosen / file).exists()):
                hf_hub_download(
                    self.repository,
                    file,
                    revision=self.revision,
                    local_dir=chosen,
                    force_download=damaged,
                    tqdm_class=Bar,
                )
        progress(stage, total, total)

    def _not_fetched(self, reason: str) -> ScenebrushError:
        place = self._chosen() or f"a folder called {self.name}, and name its parent in {FOLDER_VARIABLE}"
        return ScenebrushError(
            f"Cannot download {self.title} ({self.download_size}). Connect to the internet and try again, or "
            f"copy {_CONFIG} and {_WEIGHTS} from https://huggingface.co/{self.repository} into {place}. "
            f"The cause: {reason}"
        )


DINO = Network(
    "DINOv2 small",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "Dinov2Model",
    88_249_960,
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
SAM = Network(
    "SAM 2.1 tiny",
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    "Sam2Model",
    155_908_064,
    "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
)
_loaded: dict[Network, Any] = {}


@cache
def device() -> torch.device:
    import torch

    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def precision() -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    import torch

    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


@contextmanager
def running() -> Iterator[None]:
    """Run networks in here: with no gradients, and on no more threads than `set_threads` allows."""
    import torch

    from scenebrush.parallel import threads_here

    threads = min(threads_here(), _most_threads())
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)
    with torch.inference_mode():
        yield


def as_input(image: Image) -> torch.Tensor:
    """What both networks take: (1, 3, H, W), normalised, on `device()` and in `precision()`."""
    import torch

    pixels = torch.from_numpy(image.astype("float32")).to(device())
    pixels.sub_(pixels.new_tensor(_MEAN)).div_(pixels.new_tensor(_DEVIATION))
    return pixels.to(precision())[None].permute(0, 3, 1, 2)


@cache
def _most_threads() -> int:
    """Torch's own choice, which counts real cores and honours OMP_NUM_THREADS."""
    import torch

    return torch.get_num_threads()


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading draws a bar, and warns that SAM's weights for video go unused."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
