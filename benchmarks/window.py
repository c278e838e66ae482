"""How quickly the real window answers, on a large photo in a large folder.

    python benchmarks/window.py [--megapixels 24] [--photos 13000]

It needs a display (or `xvfb-run`). The photo is an enlarged sample; the others are links to it.
"""

import argparse
import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path


def make_folder(folder: Path, megapixels: float, photos: int) -> None:
    import PIL.Image

    from scenebrush_labeler.locations import SAMPLES

    folder.mkdir()
    height = round(math.sqrt(megapixels * 1e6 / 1.5))
    first = folder / "00000.jpg"
    PIL.Image.open(SAMPLES / "images/castle-on-river.jpg").resize((height * 3 // 2, height)).save(
        first, quality=92
    )
    for index in range(1, photos):
        (folder / f"{index:05}.jpg").hardlink_to(first)


def report(what: str, seconds: list[float], percentile: int = 100) -> None:
    value = sorted(seconds)[math.ceil(len(seconds) * percentile / 100) - 1]
    print(f"{what:<58}{1000 * value:8.0f} ms", flush=True)


def measure(folder: Path, started: float) -> None:
    from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from scenebrush_labeler.state.workers import Workers
    from scenebrush_labeler.tools.brush import Brush
    from scenebrush_labeler.window import MainWindow

    application, workers = QApplication(), Workers()
    window = MainWindow(workers)
    session, canvas, left = window.session, window.canvas, Qt.MouseButton.LeftButton
    window.open(folder)
    window.show()

    def timed(action: Callable[[], object], busy: Callable[[], object] = lambda: False) -> float:
        """Seconds from `action` until it has taken effect and the view is repainted."""
        start = time.perf_counter()
        action()
        while busy():
            application.processEvents()
            time.sleep(0.001)
        application.processEvents()
        return time.perf_counter() - start

    def wait(busy: Callable[[], object]) -> None:
        timed(lambda: None, busy)

    def labelling() -> bool:
        return session.library.loading or session.corrector.busy

    def spot(step: int) -> QPoint:
        return canvas.rect().center() + QPoint(
            round(300 * math.sin(step / 9)), round(200 * math.sin(step / 5))
        )

    def frames(when: str) -> None:
        window.toolbox.choose(Brush)
        QTest.mousePress(canvas, left, pos=spot(0))
        brush = [timed(lambda step=step: QTest.mouseMove(canvas, spot(step))) for step in range(1, 60)]
        QTest.mouseRelease(canvas, left, pos=spot(59))
        zoom = [timed(lambda: canvas.zoom(1.06)) for _ in range(40)]
        pan = [timed(lambda: canvas.pan(QPointF(9, 4))) for _ in range(40)]
        canvas.fit()
        for name, seconds in (("Brush", brush), ("Zoom", zoom), ("Pan", pan)):
            report(f"{name}, 95th-percentile frame{when}", seconds, 95)

    wait(lambda: session.photo is None)
    report("Start to first photo shown", [time.time() - started])
    ticks: list[float] = []
    clock = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()
    wait(labelling)
    report("Start to its prediction", [time.time() - started])

    clicks = []
    for step in range(7):
        session.choose(step)
        clicks.append(timed(lambda step=step: QTest.mouseClick(canvas, left, pos=spot(8 * step)), labelling))
    report("Click to repainted view, median", clicks, 50)

    session.learning.set_live(False)
    frames("")
    session.train()
    wait(lambda: session.learning.is_long_job and not session.learning.report)
    frames(", while training")
    session.learning.cancel()
    wait(lambda: labelling() or session.learning.job)

    report("Accept to next photo shown", [timed(session.accept, lambda: session.library.loading)])
    wait(labelling)
    report("Next photo with its prediction", [timed(window.commands["next"].trigger, labelling)])
    report("Longest stall of the event loop", [later - tick for tick, later in itertools.pairwise(ticks)])
    window.close()
    workers.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megapixels", type=float, default=24)
    parser.add_argument("--photos", type=int, default=13_000)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(Path(options.measure[0]), float(options.measure[1]))
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "photos")
        make_folder(folder, options.megapixels, max(options.photos, 3))
        command = [sys.executable, __file__, "--measure", str(folder), str(time.time())]
        subprocess.run(command, env=os.environ | {"XDG_DATA_HOME": scratch}, check=True)


if __name__ == "__main__":
    main()
