"""Drives an installed Scenebrush as on its first start: see a segmentation, click, paint, learn."""

import sys
import time
from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import scenebrush
from scenebrush_labeler.launch import show_window
from scenebrush_labeler.state.workers import Workers
from scenebrush_labeler.window import MainWindow

SKY, WATER, BUILDING = 0, 2, 5
DOME, STROKE, BELOW_STROKE = (207, 135), ((20, 30), (300, 30)), (100, 60)
"""Places in berlin-cathedral.jpg."""


def wait_until(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 240
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"Waited in vain for {what}.")
        QApplication.processEvents()
        time.sleep(0.01)
    print(f"Saw {what}.")


def drive(window: MainWindow) -> None:
    session, canvas = window.session, window.canvas

    def at(pixel: tuple[int, int]) -> QPoint:
        return canvas.to_widget(*pixel).toPoint()

    def shown(x: int, y: int) -> int:
        return session.photo.work.labels[y, x]

    wait_until("a segmented photo", lambda: session.photo and shown(*BELOW_STROKE) == SKY)
    assert shown(*DOME) != BUILDING
    QTest.keyClick(canvas, str(BUILDING + 1))
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=at(DOME))
    wait_until("the click spread", lambda: shown(DOME[0] + 10, DOME[1] + 5) == BUILDING)

    image = scenebrush.read_image(session.photo.path)

    def learned() -> int:
        return scenebrush.Model.load(session.learning.model.path).label(image)[STROKE[0][1], 150]

    assert learned() == SKY
    QTest.keyClicks(canvas, f"{WATER + 1}b")
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=at(STROKE[0]))
    QTest.mouseMove(canvas, at(STROKE[1]))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=at(STROKE[1]))
    wait_until("the model learn the stroke", lambda: not session.learning.job and learned() == WATER)


def main() -> None:
    assert "site-packages" in scenebrush.__file__
    application, workers = QApplication([]), Workers()
    try:
        window = show_window(None, workers)
        window.activateWindow()  # keys need it, and a bare X server has no window manager to do it
        assert QTest.qWaitForWindowActive(window)
        drive(window)
        window.close()
    finally:
        workers.close()
        application.quit()


if __name__ == "__main__":
    main()
