"""How quickly the real window answers, on a large photo in a large folder.

    python benchmarks/window.py [--megapixels 24] [--photos 13000] [--visits 500]

It fills the display (or `xvfb-run`'s). The photo is an enlarged sample; the others are links to it.
Memory is that of the window and its workers, while small photos are painted and accepted.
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
from functools import partial
from pathlib import Path

import psutil

SMALL_MEGAPIXELS = 0.3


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


class Driver:
    """Works the real window with mouse events."""

    def __init__(self, folder: Path) -> None:
        from PySide6.QtWidgets import QApplication

        from scenebrush_labeler.state.workers import Workers

        self.application, self.workers = QApplication.instance() or QApplication(), Workers()
        self.start(folder)

    def start(self, folder: Path) -> None:
        from scenebrush_labeler.launch import show_window

        self.window = show_window(folder, self.workers)
        self.session, self.canvas = self.window.session, self.window.canvas
        self.window.showNormal()
        self.window.setGeometry(self.window.screen().geometry())
        self.wait(lambda: self.session.photo is None)

    def timed(self, action: Callable[[], object], busy: Callable[[], object] = lambda: False) -> float:
        """Seconds from `action` until it has taken effect and the view is repainted."""
        start = time.perf_counter()
        action()
        while busy() or self.canvas.pacer.behind:
            self.application.processEvents()
            time.sleep(0.001)
        self.application.processEvents()
        return time.perf_counter() - start

    def wait(self, busy: Callable[[], object]) -> None:
        self.timed(lambda: None, busy)

    def unlabelled(self) -> bool:
        """Whether the photo, its prediction or a correction has yet to show."""
        photo = self.session.photo
        return self.session.library.loading or not photo.predicted_by or bool(photo.history.pending)

    def working(self) -> bool:
        session = self.session
        return any((session.corrector.busy, session.library.loader.jobs, session.lookahead.busy))

    def spot(self, step: int):
        from PySide6.QtCore import QPoint

        offset = QPoint(round(300 * math.sin(step / 9)), round(200 * math.sin(step / 5)))
        return self.canvas.rect().center() + offset

    def drag(self, tool: str, steps: range) -> list[float]:
        """Returns the seconds of each frame."""
        from PySide6.QtCore import Qt
        from PySide6.QtTest import QTest

        canvas, left = self.canvas, Qt.MouseButton.LeftButton
        if not self.window.commands[tool].isChecked():
            self.window.commands[tool].trigger()
        QTest.mousePress(canvas, left, pos=self.spot(steps[0]))
        frames = [self.timed(partial(QTest.mouseMove, canvas, self.spot(step))) for step in steps[1:]]
        QTest.mouseRelease(canvas, left, pos=self.spot(steps[-1]))
        return frames

    def close(self) -> None:
        self.window.close()
        self.workers.close()


def frames(driver: Driver, when: str) -> None:
    from PySide6.QtCore import QPointF

    canvas = driver.canvas
    brush = driver.drag("brush", range(60))
    zoom = [driver.timed(lambda: canvas.zoom(1.06)) for _ in range(40)]
    pan = [driver.timed(lambda: canvas.pan(QPointF(9, 4))) for _ in range(40)]
    canvas.fit()
    for name, seconds in (("Brush", brush), ("Zoom", zoom), ("Pan", pan)):
        report(f"{name}, 95th-percentile frame{when}", seconds, 95)


def edits(driver: Driver, ticks: list[float]) -> None:
    """Three edits on the photo's largest classes, and the slider of the first, which redraws them all."""
    import numpy as np
    from PySide6.QtTest import QTest

    from scenebrush.edits import Target

    session, commands = driver.session, driver.window.commands
    present, areas = np.unique(session.photo.work.labels[::16, ::16], return_counts=True)
    largest = itertools.cycle(present[np.argsort(-areas)].tolist())
    ticks.clear()
    commands["edit_mode"].trigger()
    for effect, label in zip(("exposure", "saturation", "contrast"), largest, strict=False):
        session.editing.add(effect, Target.of(session.classes, [label]))
    session.editing.select(0)
    slider = driver.window.edits_panel.sliders.sliders["stops"]
    for when in ("", ", at 100%"):
        driver.wait(lambda: not session.previews.settled or session.autosave.unsaved)
        slider.setSliderDown(True)
        moves = [partial(slider.setSliderPosition, position) for position in range(40, 100, 2)]
        seconds = [driver.timed(move, lambda: session.previews.busy) for move in moves]
        slider.setSliderDown(False)
        report(f"Edit slider to preview, three edits, median{when}", seconds, 50)
        report(f"Edit slider to preview, 95th percentile{when}", seconds, 95)
        commands["actual_size"].trigger()
    driver.canvas.fit()
    hovers = [driver.timed(partial(QTest.mouseMove, driver.canvas, driver.spot(step))) for step in range(60)]
    report("Hover in edit mode, 95th-percentile frame", hovers, 95)
    report("Longest stall in edit mode", [later - tick for tick, later in itertools.pairwise(ticks)])
    commands["label_mode"].trigger()


def speed(folder: Path, started: float) -> None:
    from PySide6.QtCore import Qt, QTimer

    driver = Driver(folder)
    session, commands = driver.session, driver.window.commands
    report("Start to first photo shown", [time.time() - started])
    ticks: list[float] = []
    clock = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()
    driver.wait(driver.unlabelled)
    report("Start to its prediction", [time.time() - started])
    driver.wait(driver.working)

    clicks = []
    for step in range(7):
        x, y = map(int, driver.canvas.to_photo(driver.spot(8 * step).toPointF()))
        session.choose((int(session.photo.work.labels[y, x]) + 1) % len(session.classes))
        clicks.append(
            driver.timed(partial(driver.drag, "correct", range(8 * step, 8 * step + 1)), driver.unlabelled)
        )
    report("Click to repainted view, median", clicks, 50)
    report("Click to repainted view, slowest", clicks)

    session.learning.set_live(False)
    frames(driver, "")
    session.train()
    driver.wait(lambda: session.learning.is_long_job and not session.learning.report)
    frames(driver, ", while training")
    session.learning.cancel()
    driver.wait(lambda: session.learning.job)

    for command, what in (("next", "Next photo"), ("accept", "Accept, and the next photo")):
        moves = []
        for _ in range(3):
            driver.wait(driver.working)
            moves.append(driver.timed(commands[command].trigger, driver.unlabelled))
        report(f"{what} with its prediction, prefetched", moves, 50)
    driver.wait(lambda: session.autosave.unsaved)
    report("Longest stall of the event loop", [later - tick for tick, later in itertools.pairwise(ticks)])

    edits(driver, ticks)

    ticks.clear()
    for fill in (
        partial(driver.drag, "fill", range(1)),
        commands["fill_rest"].trigger,
        commands["undo"].trigger,
    ):
        session.choose((session.label + 1) % len(session.classes))
        driver.wait(lambda: len(ticks) < 2)
        driver.timed(fill, lambda: driver.unlabelled() or session.autosave.unsaved)
    report("Longest stall in filling the photo and undoing it", [b - a for a, b in itertools.pairwise(ticks)])
    driver.close()


def memory(folder: Path) -> None:
    """Live learning is on for the first 50 photos, which fills its cache, and then off, to save time."""
    driver, window = Driver(folder), psutil.Process()
    session, visits = driver.session, len(driver.session.library.photos)
    for visit in range(1, visits + 1):
        driver.wait(driver.unlabelled)
        session.learning.set_live(visit <= 50)
        session.choose(visit % len(session.classes))
        driver.drag("brush", range(visit, visit + 3))
        driver.wait(driver.unlabelled)
        session.accept()
        if visit % max(visits // 5, 1) == 0:
            own, *workers = (each.memory_info().rss / 2**20 for each in (window, *window.children()))
            print(
                f"{f'Memory after {visit} photos: window, workers':<58}{own:8.0f} MB {sum(workers):6.0f} MB"
            )
    driver.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megapixels", type=float, default=24)
    parser.add_argument("--photos", type=int, default=13_000)
    parser.add_argument("--visits", type=int, default=500, help="photos for the memory figures; 0 skips them")
    parser.add_argument("--speed", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--memory", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.speed:
        speed(Path(options.speed[0]), float(options.speed[1]))
    elif options.memory:
        memory(options.memory)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            run = partial(subprocess.run, env=os.environ | {"XDG_DATA_HOME": scratch}, check=True)
            make_folder(Path(scratch, "large"), options.megapixels, max(options.photos, 8))
            run([sys.executable, __file__, "--speed", Path(scratch, "large"), str(time.time())])
            if options.visits:
                make_folder(Path(scratch, "small"), SMALL_MEGAPIXELS, options.visits)
                run([sys.executable, __file__, "--memory", Path(scratch, "small")])


if __name__ == "__main__":
    main()
