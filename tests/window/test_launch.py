"""The application as a process of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about Linux displays and processes")
LAUNCH = """
from scenebrush import ScenebrushError
from scenebrush_labeler.launch import open_window
try:
    open_window(None)
except ScenebrushError as error:
    raise SystemExit(str(error))
"""


def run(code, tmp_path, **variables):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {
        "HOME": str(tmp_path),
        "XDG_DATA_HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
    } | variables
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)


@linux_only
@pytest.mark.parametrize(
    ("variables", "words"),
    [({}, ["no display"]), ({"QT_QPA_PLATFORM": "none"}, ["PLATFORM=none", "apt install"])],
)
def test_without_a_display_it_says_what_to_do(tmp_path, variables, words):
    result = run(LAUNCH, tmp_path, **variables)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert any(each in result.stderr for each in words)


@linux_only
def test_a_missing_system_library_is_named(tmp_path):
    (tmp_path / "PySide6").mkdir()
    (tmp_path / "PySide6/__init__.py").write_text(
        "raise ImportError('libEGL.so.1: cannot open shared object')"
    )
    result = run(LAUNCH, tmp_path, PYTHONPATH=str(tmp_path), QT_QPA_PLATFORM="offscreen")
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "libEGL.so.1" in result.stderr and "apt install libegl1" in result.stderr


@linux_only
def test_the_window_loads_no_kernels_and_its_workers_die_with_it(tmp_path, folder):
    """The workers inherit the output pipes, so `run` returns only when they have gone too."""
    code = f"""
        import os, signal, sys
        from pathlib import Path
        from PySide6.QtWidgets import QApplication
        from scenebrush_labeler.label_edits import Assign
        from scenebrush_labeler.state.workers import Workers
        from scenebrush_labeler.window import MainWindow

        def die(*_):
            print(sorted({{"numba", "maxflow", "sklearn", "torch"}} & set(sys.modules)), flush=True)
            os.kill(os.getpid(), signal.SIGKILL)

        application = QApplication()
        window = MainWindow(Workers())
        window.session.library.photo_changed.connect(lambda: window.session.edit(Assign(85, 35, 2)))
        window.session.corrector.settled.connect(lambda *_: window.session.class_editor.add("new"))
        window.session.corrector.settled.connect(die)
        window.open(Path({str(folder)!r}))
        window.show()
        application.exec()
    """
    result = run(code, tmp_path, QT_QPA_PLATFORM="offscreen")
    assert result.stdout.strip() == "[]"
    assert not list(Path(tmp_path).glob("scenebrush-*"))
