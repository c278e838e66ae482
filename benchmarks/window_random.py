"""Random actions in the real window, while it trains and saves.

    python benchmarks/window_random.py [--steps 10000] [--seed 0] [--run-length 1000]

It needs a display (or `xvfb-run`, or QT_QPA_PLATFORM=offscreen). It fails on a traceback or warning from any
process or slot, on work that never ends, and if a photo, or the project, reopens other than it was shown.
Meanwhile photos are renamed, swapped and replaced and classes.txt is reordered, with the window open or
closed. It knows photos by their pixels, and fails if a label is shown or exported on another, or as another
class.
A seed fixes the dice; when the workers answer still depends on the machine.
"""

import argparse
import os
import random
import sys
import tempfile
import time
import traceback
import zlib
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import PIL.Image
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider
from shiboken6 import isValid

from scenebrush import ClassList, Dataset, read_image
from scenebrush.arrays import UNLABELLED, blank_mask
from scenebrush.edits import ExportOptions
from scenebrush.projects import CLASS_LAYERS, Kind
from scenebrush_labeler.locations import SAMPLES
from scenebrush_labeler.state import photo_exports, transfers
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.queue import Order
from scenebrush_labeler.state.tags import set_tag
from window import Driver

PHOTOS, LONG_SIDE = 8, 160
PATIENCE_S = 240
Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier
COMMANDS = {
    "correct correct brush smart_brush spreading_brush eraser ignore fill polygon lasso picker": 8,
    "edit_mode label_mode select select split touch_up": 4,
    "undo undo undo redo redo": 12,
    "accept next previous next_unfinished flag": 6,
    "smaller larger only_unlabelled fill_rest lock_class hide_class predict suggest_region save": 4,
    "erase_now edit_up edit_down delete_edit before": 3,
    "zoom_in zoom_out fit fit actual_size truth prediction uncertainty outlines_only reset_view": 3,
    "delete_class undo_classes undo_classes redo_classes": 0.5,
    "live cancel cancel train measure suggest_photo suggest_tags sequence search_map": 0.7,
}
"""Names in the table of actions, and how often one of them is run."""


def make_folder(folder: Path) -> Path:
    folder.mkdir()
    for sample in sorted((SAMPLES / "images").iterdir())[:PHOTOS]:
        image = PIL.Image.open(sample)
        image.thumbnail((LONG_SIDE, LONG_SIDE))
        image.save(folder / f"{sample.stem}.png")
    return folder


def identity(image: np.ndarray) -> int:
    return zlib.crc32(image.tobytes())


def by_name(mask: np.ndarray, classes: ClassList) -> bytes:
    """The same for masks of the same names, whatever their ids."""
    table = np.array([zlib.crc32(name.encode()) for name in classes.names] + [0] * (256 - len(classes)))
    return table[mask].tobytes()


def contents(photo: OpenPhoto) -> dict[str, object]:
    work, classes = photo.work, photo.project.classes
    layers = {
        name: by_name(layer, classes) if name in CLASS_LAYERS else layer.tobytes()
        for name, layer in work.layers.items()
    }
    return layers | {
        "truth": by_name(work.evidence.truth(), classes),
        "clicks": [click._replace(label=classes[click.label].name) for click in work.evidence.clicks],
        "finished": work.evidence.finished,
        "review": work.review,
        "recipe": work.recipe and work.recipe.to_bytes(),
    }


def require_same(what: str, shown: dict[str, object], reopened: dict[str, object]) -> None:
    if differing := [name for name in shown if shown[name] != reopened[name]]:
        raise AssertionError(f"{what} came back with other {', '.join(map(str, differing))}.")


def require_truth_shown(photo: OpenPhoto) -> None:
    truth = photo.work.evidence.truth()
    if ((truth != UNLABELLED) & (truth != photo.work.labels)).any():
        raise AssertionError("The labels on screen contradict the truth.")


class RandomUser(Driver):
    def __init__(self, folder: Path, errors: Path) -> None:
        self.longest_stall, self.compared, self.exported, self.disturbed = (0.0, ""), 0, 0, 0
        self.recent: deque[str] = deque(["start"], maxlen=30)
        self._errors, self._other, self._folder = errors, folder, folder
        self._shown: dict[int, dict[str, object]] = {}
        self._edited: set[int] = set()
        """With `_shown`, by `identity`."""
        self._keys: set[tuple[str, str]] = set()
        self._tick: float | None = None
        self._followed = 0
        (folder / "classes.txt").write_text("only\n")
        super().__init__(folder)
        self._clock = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._ticked)
        self._clock.start()

    def run(self, folder: Path, seed: int, steps: int) -> None:
        self.dice, self._folder = random.Random(seed), folder
        self._shown, self._edited, self._taken_out = {}, set(), []
        self._open(folder)
        self.wait(lambda: self.session.corrector.warming_up)
        actions: dict[Callable[[], object], float] = {
            partial(self.command, names.split()): weight for names, weight in COMMANDS.items()
        }
        actions |= {self.drag_about: 28, self.choose_class: 5, self.use_menu: 6, self.move_slider: 5}
        actions |= {self.use_list: 2, self.press_key: 1, self.use_strip: 2, self.tag: 1}
        actions |= {self.change_class: 1, self.catch_up: 4, self.reopen: 0.3, self.open_again: 0.4}
        actions |= {self.export_and_import: 0.3, self.export_photo: 0.3}
        actions |= {self.disturb: 1, self.disturb_closed: 0.4, self.check_export: 0.6}
        for action in self.dice.choices(list(actions), list(actions.values()), k=steps):
            self.recent.append(getattr(action, "__name__", "command"))
            action()
            self.pause(self.dice.choice((0, 0, 0.002, 0.02)))
        self.reopen()
        self.check_export()

    def start(self, folder: Path) -> None:
        super().start(folder)
        self.session.library.edited.connect(self._note)
        self.session.library.photo_changed.connect(self._compare)
        self.session.classes_changed.connect(self._forget_if_classes_changed)
        self._compare()

    def wait(self, busy: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        super().wait(lambda: self._check_errors() or (busy() and time.monotonic() < deadline))
        if time.monotonic() >= deadline:
            raise AssertionError("Some work never ended.")

    def pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() < end)

    def command(self, names: list[str]) -> None:
        self.recent[-1] = self.dice.choice(names)
        self.window.commands[self.recent[-1]].trigger()

    def drag_about(self) -> None:
        """A click, box or stroke with the tool in hand. Now and then a key is pressed in the middle of it."""
        dice = self.dice
        button = dice.choices((Button.LeftButton, Button.RightButton, Button.MiddleButton), (16, 4, 1))[0]
        held = (Modifier.NoModifier, Modifier.ControlModifier, Modifier.ShiftModifier, Modifier.AltModifier)
        modifier = dice.choices(held, (16, 2, 1, 1))[0]
        points = [self._somewhere() for _ in range(dice.choice((1, 1, 2, 4)))]
        if self.session.photo and (clicks := self.session.photo.work.evidence.clicks) and dice.random() < 0.4:
            x, y, *_ = dice.choice(clicks)
            points[0] = self.canvas.to_widget(x + 0.5, y + 0.5)
        self._mouse(QEvent.Type.MouseButtonPress, points[0], button, modifier)
        for point in points[1:]:
            self._mouse(QEvent.Type.MouseMove, point, button, modifier)
        self._interrupt()
        self._mouse(QEvent.Type.MouseButtonRelease, points[-1], button, modifier)
        self.window.region_menu.hide()

    def choose_class(self) -> None:
        self.window.classes_panel.list.setCurrentRow(self.dice.randrange(max(len(self.session.classes), 1)))

    def use_menu(self) -> None:
        """Anything in a region's menu that opens no dialog, in edit mode."""
        if not self.session.editing.on:
            return
        self.window.commands["select"].trigger()
        point, menu = self._somewhere(), self.window.region_menu
        self._mouse(QEvent.Type.MouseMove, point, Button.NoButton)
        for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            self._mouse(kind, point, Button.LeftButton)
        self.pause(0)
        action = self._choice_in(menu) if menu.isVisible() else None
        menu.hide()
        if action:
            action.trigger()

    def move_slider(self) -> None:
        if sliders := [each for each in self.window.findChildren(QSlider) if each.isVisible()]:
            slider = self.dice.choice(sliders)
            slider.setSliderDown(True)
            for position in self.dice.choices(range(slider.minimum(), slider.maximum() + 1), k=3):
                if isValid(slider):  # another photo or edit brings its own sliders
                    slider.setSliderPosition(position)
                self.pause(0)
            self._interrupt()
            if isValid(slider):
                slider.setSliderDown(False)

    def use_list(self) -> None:
        panel = self.window.edits_panel
        if panel.list.isVisible():
            item = panel.list.item(self.dice.randrange(panel.list.count()))
            panel.list.setCurrentItem(item)
            if self.dice.random() < 0.5:
                item.setCheckState(self.dice.choice((Qt.CheckState.Checked, Qt.CheckState.Unchecked)))
            else:
                panel.targets.aboutToShow.emit()
                self._choice_in(panel.targets).trigger()

    def press_key(self) -> None:
        QTest.keyClick(self.canvas, self.dice.choice((Qt.Key.Key_Escape, Qt.Key.Key_Tab, Qt.Key.Key_Space)))

    def use_strip(self) -> None:
        panel, dice = self.window.photos_panel, self.dice
        if dice.random() < 0.1:
            panel.order.textActivated.emit(dice.choice(list(Order)))
        elif dice.random() < 0.5:
            panel.filter.textActivated.emit(
                panel.filter.itemText(dice.choice((0, dice.randrange(panel.filter.count()))))
            )
        elif rows := self.session.queue.rows:
            panel.list.pressed.emit(panel.list.model().index(dice.randrange(len(rows))))

    def tag(self) -> None:
        set_tag(self.session, self.dice.choice(("town", "coast", "<b>森 & ", "")))

    def change_class(self) -> None:
        """What the dialogs of the Classes menu do with an answer."""
        session, editor, dice = self.session, self.session.class_editor, self.dice
        name = dice.choice(("sky", "person", "grass", "cow", "天 & <i>", f"class {dice.randrange(99)}"))
        changes = [partial(editor.add, name)] * 2
        if session.classes:
            changes += [partial(editor.rename, name), partial(editor.set_kind, dice.choice([*Kind, None]))]
            changes += [partial(editor.recolour, tuple(dice.randbytes(3)))]
        if others := [label for label in range(len(session.classes)) if label != session.label]:
            changes += [partial(editor.merge_into, dice.choice(others))]
        dice.choice(changes)()

    def export_and_import(self) -> None:
        """The project's own labels, merged back into it, must change no photo's work."""
        session, folder = self.session, Path(tempfile.mkdtemp(dir=self._folder.parent))
        self.catch_up()
        if transfers.export_labels(session, folder, predict=False, format="coco"):
            transfers.import_labels(session, folder, self._folder)
            self._open(self._folder)

    def export_photo(self) -> None:
        if self.window.commands["export_photo"].isEnabled():
            photo_exports.export_photo(self.session, self._folder.parent / "edited", "copy", ExportOptions())

    def catch_up(self) -> None:
        """Let the corrections and previews finish, though not the training."""
        session = self.session
        self._settle(lambda: session.library.loading or session.corrector.busy or session.previews.busy)
        if photo := session.photo:
            if photo.history.pending:
                raise AssertionError("A correction was left waiting.")
            require_truth_shown(photo)

    def open_again(self) -> None:
        """File > Open recent, perhaps by way of a project with other classes."""
        if self.dice.random() < 0.5:
            self._open(self._other)
        self._open(self._folder)

    def disturb(self) -> None:
        """What a file manager or a text editor does to the folder."""
        dice, legend = self.dice, self._folder / "classes.txt"
        first, second = dice.sample(Dataset.open(self._folder).photos, 2)
        spare = self._folder.parent / f"{self._folder.name}-{self.disturbed}.png"
        self.recent[-1] += ": " + (
            kind := dice.choice(("rename", "swap", "replace", "bring back", "reorder"))
        )
        self.disturbed += 1
        if kind == "rename":
            target = self._folder / dice.choice(("", "trip", "images")) / f"{self.disturbed}.png"
            target.parent.mkdir(exist_ok=True)
            first.rename(target)
        elif kind == "swap":
            for old, new in ((first, spare), (second, first), (spare, second)):
                old.rename(new)
        elif kind == "reorder" and legend.exists() and not self.session.chore.running:
            classes = list(ClassList.read(legend))
            ClassList(dice.sample(classes, len(classes))).write(legend)
        elif kind != "reorder":
            comes_back = kind == "bring back" and self._taken_out
            image = read_image(first)
            first.rename(spare)
            if comes_back:
                self._taken_out.pop(0).rename(first)
            else:
                PIL.Image.fromarray(np.roll(image[::-1, ::-1], dice.randrange(9, 99), axis=1)).save(first)
            self._taken_out.append(spare)

    def disturb_closed(self) -> None:
        self.reopen(disturbances=self.dice.randrange(1, 4))

    def check_export(self) -> None:
        """Each exported mask must be the truth that was last shown for that picture."""
        session, folder = self.session, Path(tempfile.mkdtemp(dir=self._folder.parent))
        self.catch_up()
        if transfers.export_labels(session, folder, predict=False, format="masks"):
            exported = Dataset.open(folder)
            for photo in exported.photos:
                picture, mask = identity(read_image(photo)), exported.read_mask(photo)
                if picture not in self._edited:
                    raise AssertionError(f"{photo.name} was exported with another photo's labels.")
                if picture in self._shown and not session.corrector.has_corrections:
                    self.exported += 1
                    require_same(photo.name, {"truth": by_name(mask, exported.classes)}, self._shown[picture])

    def reopen(self, disturbances: int = 0) -> None:
        """Close the window with no warning, and compare all that a new one shows."""
        self._follow_folder()
        self.window.close()
        settings = self._settings()
        before = self._marks_by_picture()
        for _ in range(disturbances):
            self.disturb()
        self.window.deleteLater()
        self._clock.stop()
        self._tick = None
        self.start(self._folder)
        self._clock.start()
        self._follow_folder()
        require_same("The project", settings, self._settings())
        marks = self._marks_by_picture()
        require_same("The flags and tags", {key: before[key] for key in marks.keys() & before}, marks)
        library, dataset = self.session.library, Dataset.open(self._folder)
        for index in self.dice.sample(range(PHOTOS), PHOTOS):
            library.select(index)
            self.wait(lambda: library.loading)
            mask = dataset.read_mask(library.photo.path)
            truth = blank_mask(library.photo.shape) if mask is None else mask
            if not np.array_equal(truth, library.photo.work.evidence.truth()):
                raise AssertionError(f"The mask of {library.photo.path.name} is not its truth.")

    def _open(self, folder: Path) -> None:
        project = self.session.project
        self.window.open(folder)
        self.wait(lambda: self.session.library.loader.jobs)
        if self.session.project is project:
            raise AssertionError(f"{folder.name} did not open: {self.window.notice.label.text()}")

    def _settings(self) -> dict[str, object]:
        project = self.session.project
        names = ("kinds", "merged", "sequence")
        return {name: getattr(project, name) for name in names} | {"classes": set(project.classes)}

    def _marks_by_picture(self) -> dict[int, object]:
        project = self.session.project
        names = {
            identity(read_image(photo)): project.dataset.name_of(photo) for photo in project.dataset.photos
        }
        return {picture: (name in project.flagged, project.tags.get(name)) for picture, name in names.items()}

    def _follow_folder(self) -> None:
        """Open the project again if it was disturbed, and let it catch up."""
        if self._followed != self.disturbed:
            self._followed = self.disturbed
            self._open(self._folder)
        library = self.session.library
        self._settle(lambda: library.scanner.jobs or library.loader.jobs or self.session.chore.running)

    def _settle(self, busy: Callable[[], object]) -> None:
        """The last events of a wait may bring new work."""
        self.wait(busy)
        while busy():
            self.wait(busy)

    def _note(self, photo: OpenPhoto) -> None:
        require_truth_shown(photo)
        self._edited.add(picture := identity(photo.pyramid[0]))
        self._shown[picture] = contents(photo)

    def _compare(self) -> None:
        photo = self.session.photo
        if photo is None or photo.project.source != self._folder:
            return
        if photo.problem:
            raise AssertionError(photo.problem)
        require_truth_shown(photo)
        picture = identity(photo.pyramid[0])
        if picture in self._shown:
            self.compared += 1
            require_same(photo.path.name, self._shown[picture], contents(photo))
        elif picture in self._edited:
            self._shown[picture] = contents(photo)
        elif photo.touched or photo.work.evidence.truth().min() != UNLABELLED:
            raise AssertionError(f"{photo.path.name} shows another photo's work.")

    def _forget_if_classes_changed(self) -> None:
        if self.session.project.source == self._other:
            return
        keys, self._keys = self._keys, {(each.key, each.name) for each in self.session.classes}
        if keys != self._keys or self.session.class_editor.undone:
            self._shown.clear()

    def _interrupt(self) -> None:
        if self.dice.random() < 0.05:
            self.recent.append("during that")
            self.command(self.dice.choice(list(COMMANDS)).split())
            self.pause(0.002)

    def _choice_in(self, menu):
        usable = [
            each for each in menu.actions() if each.isEnabled() and each.text() and not each.isSeparator()
        ]
        action = self.dice.choice([each for each in usable if each.menu() or not each.text().endswith("…")])
        self.recent.append(action.text())
        return self._choice_in(action.menu()) if action.menu() and action.menu().actions() else action

    def _somewhere(self) -> QPointF:
        """Mostly on the photo."""
        height, width = self.canvas.viewport.shape
        return self.canvas.to_widget(*(side * self.dice.uniform(-0.05, 1.05) for side in (width, height)))

    def _mouse(self, kind: QEvent.Type, at: QPointF, button: Button, modifier=Modifier.NoModifier) -> None:
        held = Button.NoButton if kind == QEvent.Type.MouseButtonRelease else button
        QApplication.sendEvent(self.canvas, QMouseEvent(kind, at, at, button, held, modifier))

    def _ticked(self) -> None:
        last, self._tick = self._tick, time.perf_counter()
        if last:
            self.longest_stall = max(self.longest_stall, (self._tick - last, self.recent[-1]))

    def _check_errors(self) -> None:
        if any(sign in self._errors.read_bytes() for sign in (b"Traceback", b"Warning: ")):
            raise AssertionError("A process or a slot reported a fault.")


def tell_unless_offscreen(kind: object, context: object, message: str) -> None:
    if not message.startswith("This plugin does not support"):
        print(f"Qt Warning: {message}", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--run-length", type=int, default=1000, help="steps until a new project and seed")
    options, failures = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as name:
        scratch, started = Path(name).resolve(), time.monotonic()
        os.environ |= {"XDG_DATA_HOME": name, "SCENEBRUSH_CACHE": str(scratch / "cache")}
        errors = scratch / "errors"
        with errors.open("ab") as file:
            os.dup2(file.fileno(), sys.stderr.fileno())  # the workers inherit it
        qInstallMessageHandler(tell_unless_offscreen)
        user = RandomUser(make_folder(scratch / "first"), errors)
        for seed, done in enumerate(range(0, options.steps, options.run_length), options.seed):
            try:
                user.run(
                    make_folder(scratch / str(seed)), seed, min(options.run_length, options.steps - done)
                )
            except Exception:
                failures += 1
                print(f"Seed {seed} failed after: {', '.join(user.recent)}")
                print(errors.read_text()[:8000], traceback.format_exc(), flush=True)
                errors.write_bytes(b"")
        user.close()
    stall, action = user.longest_stall
    print(
        "| Steps | Folder changes | Failed runs | Photos compared on reopening | Masks compared on export "
        "| Longest stall | Time |\n|---|---|---|---|---|---|---|"
    )
    print(
        f"| {options.steps:,} | {user.disturbed} | {failures} | {user.compared:,} | {user.exported:,} "
        f"| {1000 * stall:.0f} ms ({action}) | {time.monotonic() - started:.0f} s |"
    )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
