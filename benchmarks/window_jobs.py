"""Each long job of the real window, on eight tiny and on eight 48-megapixel photos.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/window_jobs.py

A time runs from the command to its result, and includes starting the worker where a job is its first.
"""

import itertools
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import PIL.Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog

from harness import table
from scenebrush import Dataset
from scenebrush.edits import Target
from scenebrush.scaling import resize_mask
from scenebrush_labeler.dialogs import exporting
from scenebrush_labeler.dialogs.collage import CollageDialog
from scenebrush_labeler.dialogs.importing import ImportDialog
from scenebrush_labeler.dialogs.photo_export import FolderExportDialog, PhotoExportDialog
from scenebrush_labeler.locations import SAMPLES
from scenebrush_labeler.state.compositions import compose
from scenebrush_labeler.state.queue import Order
from scenebrush_labeler.state.tags import set_tag
from scenebrush_labeler.workers.composer import Composer
from window import Driver

SIZES = {"tiny": (96, 64), "large": (8000, 6000)}
PHOTOS = "cows dog horses lakeside-palace mountain-meadow pagoda pyramid ruins-and-lawn"
UNLABELLED = "ruins-and-lawn"


def make_project(folder: Path, size: tuple[int, int]) -> Path:
    samples = Dataset.open(SAMPLES)
    (folder / "images").mkdir(parents=True)
    samples.classes.write(folder / "classes.txt")
    for name in PHOTOS.split():
        sample, photo = (root / f"images/{name}.jpg" for root in (SAMPLES, folder))
        PIL.Image.open(sample).resize(size).save(photo, quality=92)
        if name != UNLABELLED:
            Dataset.open(folder).write_mask(photo, resize_mask(samples.read_mask(sample), size[::-1]))
    return folder


class Jobs(Driver):
    def working(self) -> bool:
        session = self.session
        rendering = session.editing.on and session.previews.busy
        saving = session.autosave.unsaved or session.autosave.disk.jobs
        waiting = session.library.loader.jobs or session.corrector.busy or self.window.search.busy
        return bool(rendering or saving or waiting or session.learning.job or session.learning.is_long_job)

    def each(self, out: Path) -> Iterator[tuple[str, Callable[[], object]]]:
        """What stands between the jobs prepares the next, and is not timed."""
        session, window, commands = self.session, self.window, self.window.commands
        session.learning.set_live(False)
        yield "Train thoroughly", commands["train"].trigger
        yield "Measure quality", commands["measure"].trigger
        yield "Sort by likely mistakes", partial(window.advisor.sort, Order.DISAGREEMENT)
        window.advisor.sort(Order.NAME)
        yield "Most uncertain region", commands["suggest_region"].trigger
        yield "Search map", commands["search_map"].trigger
        commands["search_map"].trigger()
        for index, tag in ((5, "town"), (0, "farm")):
            session.library.select(index)
            set_tag(session, tag)
        yield "Suggest tags", commands["suggest_tags"].trigger
        yield "Export to COCO", partial(self.export, out / "coco", "coco", exporting.LABELLED)
        yield (
            "Export, completed by the model",
            partial(self.export, out / "all", "masks", exporting.PREDICTED),
        )
        yield "Export the model's labels", partial(window.advisor.label_all, out / "labels")
        yield "Collage of eight", CollageDialog(window, session).make.click
        sketch = resize_mask(session.photo.work.labels, (600, 900))
        yield "Photo from a sketch", partial(compose, session, "", Composer.synthesize, sketch, [])
        commands["edit_mode"].trigger()
        sky, animal = (
            Target.of(session.classes, [session.classes.id_of(each)]) for each in ("sky", "animal")
        )
        yield "Darken the sky, preview", partial(session.editing.add, "gradient", sky)
        yield "... and all photos, exported", FolderExportDialog(window, session).accept
        session.editing.add("erase", animal)
        yield "Erase, preview", commands["erase_now"].trigger
        yield "... exported", PhotoExportDialog(window, session).accept
        commands["label_mode"].trigger()
        yield "Merge two classes", partial(session.class_editor.merge_into, 1)
        yield "Undo that", commands["undo"].trigger
        yield "Import COCO", ImportDialog(window, out / "coco").accept

    def export(self, folder: Path, format: str, photos: str) -> None:
        dialog = exporting.ExportDialog(self.window, self.session)
        dialog.folder.setText(str(folder))
        dialog.format.setCurrentIndex(dialog.format.findData(format))
        dialog.photos.setCurrentText(photos)
        dialog.accept()

    def measured(self, out: Path) -> Iterator[tuple[str, str, str]]:
        """Each job's name, its time, and the longest stall of the window meanwhile."""
        ticks: list[float] = []
        clock = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
        clock.start()
        failures: list[str] = []
        for signal in (
            self.session.chore.failed,
            self.session.learning.notice,
            self.session.corrector.failed,
        ):
            signal.connect(failures.append)
        for name, job in self.each(out):
            self.wait(self.working)
            ticks[:] = [time.perf_counter()]
            seconds = self.timed(job, self.working)
            stall = max(b - a for a, b in itertools.pairwise([*ticks, time.perf_counter()]))
            if failures:
                raise SystemExit(f"{name}: {failures[0]}")
            for dialog in self.window.findChildren(QDialog):
                dialog.hide()
            yield name, f"{seconds:.2f} s", f"{1000 * stall:.0f} ms"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_DATA_HOME"], columns = name, []
        for size, pixels in SIZES.items():
            jobs = Jobs(make_project(Path(name, size, "photos"), pixels))
            try:
                columns.append(list(jobs.measured(Path(name, size))))
            finally:
                jobs.close()
    rows = ([*tiny[:2], *large[1:]] for tiny, large in zip(*columns, strict=True))
    table(["Job", "Eight tiny photos", "Eight of 48 MP", "Longest stall meanwhile"], rows)


if __name__ == "__main__":
    main()
