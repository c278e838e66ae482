"""Kill the window at random moments of a scripted painting run, and see what is lost.

    python benchmarks/crashes.py [--kills 100] [--seed 0] [--megapixels 0.5]

The script paints, erases, undoes, accepts, changes photo, and deletes and restores a class, which renumbers
every mask. It logs each state of the truth. After each kill every photo must open in a logged state; the loss
is the age of the oldest change that did not reach the disk. It exits with 1 if that is over a second.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import PIL.Image

import scenebrush
from scenebrush_labeler.locations import SAMPLES

CLASSES = ["spare", "a", "b", "c"]
PHOTOS = 3
LONGEST_RUN_S = 3.0
STEP_MS = 60


def checksum(truth, classes: scenebrush.ClassList) -> int:
    """By class name, so that renumbering does not change it."""
    return zlib.crc32(scenebrush.ClassList.named(CLASSES).ids_of(classes)[truth].tobytes())


def paint(folder: Path, seed: int) -> None:
    from PySide6.QtCore import QPoint, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from scenebrush_labeler.state.workers import Workers
    from scenebrush_labeler.window import MainWindow

    application, rng = QApplication(), random.Random(seed)
    window = MainWindow(Workers())
    session, canvas, left = window.session, window.canvas, Qt.MouseButton.LeftButton

    def log(photo) -> None:
        print(
            time.monotonic(),
            photo.path.name,
            checksum(photo.work.evidence.truth(), session.classes),
            flush=True,
        )

    def stroke(tool: str) -> None:
        window.commands[tool].trigger()
        session.choose(session.classes.id_of(rng.choice(CLASSES[1:])))
        start, end = (canvas.rect().center() + QPoint(*rng.choices(range(-150, 150), k=2)) for _ in range(2))
        QTest.mousePress(canvas, left, pos=start)
        QTest.mouseMove(canvas, end)
        QTest.mouseRelease(canvas, left, pos=end)

    def renumber() -> None:
        if "spare" not in session.classes.names:
            session.class_editor.add("spare")
        session.choose(session.classes.id_of("spare"))
        session.class_editor.delete()
        session.class_editor.undo()

    steps = {
        lambda: stroke("brush"): 20,
        lambda: stroke("eraser"): 4,
        session.undo: 4,
        session.accept: 2,
        lambda: session.library.select(rng.randrange(PHOTOS)): 3,
        renumber: 1,
    }

    def step() -> None:
        if session.photo:
            rng.choices(list(steps), list(steps.values()))[0]()
        QTimer.singleShot(STEP_MS, step)

    session.library.edited.connect(log)
    window.open(folder)
    window.showNormal()
    step()
    application.exec()


def on_disk(folder: Path) -> dict[str, int]:
    project = scenebrush.Project.open(folder)
    project.lock()
    project.unlock()
    for model in project.store.glob("*.model"):
        scenebrush.Model.load(model)
    truths = {}
    for photo in project.dataset.photos:
        work = project.load(photo, scenebrush.read_image(photo).shape[:2])
        truths[photo.name] = checksum(work.evidence.truth(), project.classes)
    return truths


def loss(before: int, changes: list[tuple[float, int]], found: int, killed: float) -> float:
    """Seconds of work lost on one photo. Infinite if what was found is no state that it ever had."""
    states = [before, *(state for _, state in changes)]
    if found not in states:
        return float("inf")
    saved = len(states) - 1 - states[::-1].index(found)
    return killed - changes[saved][0] if saved < len(changes) else 0.0


def run(scratch: Path, kills: int, megapixels: float, rng: random.Random) -> list[float]:
    folder = scratch / "photos"
    folder.mkdir()
    for photo in sorted((SAMPLES / "images").iterdir())[:PHOTOS]:
        height = round((megapixels * 1e6 / 1.5) ** 0.5)
        PIL.Image.open(photo).resize((height * 3 // 2, height)).save(folder / photo.name)
    scenebrush.ClassList.named(CLASSES).write(folder / "classes.txt")
    variables = {"XDG_DATA_HOME": str(scratch), "TMPDIR": str(scratch), "QT_QPA_PLATFORM": "offscreen"}
    before, losses = on_disk(folder), []
    for number in range(1, kills + 1):
        command = [sys.executable, __file__, "--paint", str(folder), "--seed", str(rng.getrandbits(32))]
        with subprocess.Popen(
            command, env=os.environ | variables, stdout=subprocess.PIPE, text=True
        ) as window:
            lines = [window.stdout.readline()]
            time.sleep(rng.uniform(0, LONGEST_RUN_S))
            if window.poll() is not None:
                sys.exit("The window stopped by itself.")
            window.kill()
            killed = time.monotonic()
            rows = [line.split() for line in lines + window.stdout.readlines() if line.endswith("\n")]
        found = on_disk(folder)
        changes = {name: [(float(at), int(state)) for at, of, state in rows if of == name] for name in found}
        losses.append(max(loss(before[name], changes[name], found[name], killed) for name in found))
        print(f"Kill {number}: {len(rows)} changes, {losses[-1]:.2f} s lost", file=sys.stderr, flush=True)
        before = found
    return losses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--megapixels", type=float, default=0.5)
    parser.add_argument("--paint", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.paint:
        paint(options.paint, options.seed)
        return
    with tempfile.TemporaryDirectory() as scratch:
        losses = sorted(run(Path(scratch), options.kills, options.megapixels, random.Random(options.seed)))
    print(f"{len(losses)} kills, and the project opened after each.")
    print(f"Work lost: median {losses[len(losses) // 2]:.2f} s, most {losses[-1]:.2f} s.")
    sys.exit(losses[-1] > 1)


if __name__ == "__main__":
    main()
