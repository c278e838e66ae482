"""How long a large project takes to open, when every photo has a mask that must be matched to it.

    python benchmarks/opening.py [--photos 13000]

It needs a display (or `xvfb-run`, or QT_QPA_PLATFORM=offscreen). The photos are small, and all differ.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def make_project(folder: Path, photos: int) -> None:
    import numpy as np
    import PIL.Image

    from scenebrush import Project

    folder.mkdir()
    (folder / "classes.txt").write_text("sky\ngrass\n")
    for number in range(photos):
        pixels = np.random.default_rng(number).integers(0, 256, (120, 160, 3), np.uint8)
        PIL.Image.fromarray(pixels).save(folder / f"{number:05}.jpg", quality=90)
    project = Project.open(folder)
    project.lock()
    project.save_settings()
    for photo in project.dataset.photos:
        project.dataset.write_mask(photo, np.indices((120, 160), np.uint8)[0] // 60)
    project.unlock()


def open_window(folder: Path, started: float) -> None:
    from window import Driver

    driver = Driver(folder)
    shown = time.time() - started
    driver.wait(lambda: not driver.session.library.labelled)
    print(f"First photo after {shown:.2f} s; every photo's state after {time.time() - started:.2f} s")
    driver.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=13_000)
    parser.add_argument("--open", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.open:
        open_window(Path(options.open[0]), float(options.open[1]))
        return
    with tempfile.TemporaryDirectory() as scratch:
        make_project(folder := Path(scratch, "photos"), options.photos)
        for _ in range(3):
            command = [sys.executable, __file__, "--open", folder, str(time.time())]
            subprocess.run(command, env=os.environ | {"XDG_DATA_HOME": scratch}, check=True)


if __name__ == "__main__":
    main()
