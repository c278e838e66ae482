"""The one table of actions, from which menus, buttons, keys and tooltips are made."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import qtawesome
from PySide6.QtGui import QAction, QKeySequence

from scenebrush_labeler import dialogs
from scenebrush_labeler.canvas.controls import ZOOM_STEP
from scenebrush_labeler.panels.classes import CLASS_KEYS
from scenebrush_labeler.tools.brush import Brush, Eraser
from scenebrush_labeler.tools.correct import Correct
from scenebrush_labeler.tools.tool import Tool

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow


class Spec(NamedTuple):
    text: str
    icon: str
    keys: str
    """Alternatives, separated by spaces."""
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    tip: str = ""


def action_table(window: MainWindow) -> dict[str, dict[str, Spec]]:
    """The actions of each menu, by name."""
    session, toolbox, canvas = window.session, window.toolbox, window.canvas
    library, learning = session.library, session.learning

    def has_photo() -> bool:
        return session.photo is not None

    def tool(kind: type[Tool], text: str, icon: str, key: str, tip: str) -> Spec:
        return Spec(
            text,
            icon,
            key,
            partial(toolbox.choose, kind),
            checked=lambda: type(toolbox.tool) is kind,
            tip=tip,
        )

    # fmt: off
    return {
        "&File": {
            "open_folder": Spec("Open folder…", "folder-open-outline", "Ctrl+O",
                partial(dialogs.open_folder, window)),
            "open_photo": Spec("Open photo…", "image-outline", "Ctrl+Shift+O",
                partial(dialogs.open_photo, window)),
            "open_samples": Spec("Open the samples", "image-multiple-outline", "", window.open_samples),
            "save": Spec("Save now", "content-save-outline", "Ctrl+S", session.save_now, has_photo),
            "quit": Spec("Quit", "exit-to-app", "Ctrl+Q", window.close),
        },
        "&Edit": {
            "undo": Spec("Undo", "undo", "Ctrl+Z", session.undo,
                lambda: session.photo and session.photo.history.done),
            "redo": Spec("Redo", "redo", "Ctrl+Shift+Z Ctrl+Y", session.redo,
                lambda: session.photo and session.photo.history.undone),
            "accept": Spec("Accept and go on", "check-bold", "Enter Return", session.accept, has_photo,
                tip="Keep the labels on screen as this photo's truth, and go to the next"),
            "add_class": Spec("Add class…", "plus", "N", partial(dialogs.add_class, window),
                lambda: session.project),
            "find_class": Spec("Find class…", "magnify", "/", partial(dialogs.find_class, window),
                lambda: session.classes),
            "clear_classes": Spec("Start with no classes", "playlist-remove", "", session.clear_classes,
                lambda: session.project and session.project.is_new),
        },
        "&Tools": {
            "correct": tool(Correct, "Correct", "cursor-default-click-outline", "C",
                "Fix a whole region with one click"),
            "brush": tool(Brush, "Brush", "brush", "B", "Paint labels for the model to learn from"),
            "eraser": tool(Eraser, "Eraser", "eraser", "E", "Erase strokes, clicks and accepted labels"),
            "smaller": Spec("Smaller brush", "circle-small", "[", partial(toolbox.step_size, -1)),
            "larger": Spec("Larger brush", "circle", "]", partial(toolbox.step_size, 1)),
        },
        "&View": {
            "previous": Spec("Previous photo", "chevron-left", "A PgUp",
                lambda: library.select(library.index - 1), lambda: library.index > 0),
            "next": Spec("Next photo", "chevron-right", "D PgDown",
                lambda: library.select(library.index + 1), lambda: library.index + 1 < len(library.photos)),
            "zoom_in": Spec("Zoom in", "magnify-plus-outline", "Ctrl++ Ctrl+=",
                partial(canvas.zoom, ZOOM_STEP), has_photo),
            "zoom_out": Spec("Zoom out", "magnify-minus-outline", "Ctrl+-",
                partial(canvas.zoom, 1 / ZOOM_STEP), has_photo),
            "fit": Spec("Fit the photo", "fit-to-screen-outline", "Ctrl+F", canvas.fit, has_photo),
        },
        "&Model": {
            "live": Spec("Learn while I paint", "", "L", lambda: learning.set_live(not learning.live),
                checked=lambda: learning.live, tip="Update the model after each stroke or accepted photo"),
            "train": Spec("Train thoroughly", "school-outline", "Ctrl+T", session.train,
                lambda: session.classes and not learning.is_long_job,
                tip="Train a new model on all of this project's labels"),
            "cancel": Spec("Cancel", "close", "", learning.cancel, lambda: learning.is_long_job),
            "predict": Spec("Predict again", "refresh", "R", session.predict_again,
                lambda: session.photo and learning.model),
            "suggest_region": Spec("Most uncertain region", "target", "U", session.suggest_region,
                lambda: session.photo and session.classes),
            "suggest_photo": Spec("Most useful photo", "lightbulb-on-outline", "Shift+U",
                session.suggest_photo, lambda: learning.model and not learning.is_long_job,
                tip="Go to the unlabelled photo that the model has most to learn from"),
        },
    }
    # fmt: on


class Actions(dict[str, QAction]):
    """Fills the window's menu bar, and keeps each action enabled and checked as the table says."""

    def __init__(self, window: MainWindow) -> None:
        self._specs: dict[str, Spec] = {}
        for title, specs in action_table(window).items():
            self._specs |= specs
            self.update({name: self._make(window, spec) for name, spec in specs.items()})
            window.menuBar().addMenu(title).addActions([self[name] for name in specs])
        for label, key in enumerate(CLASS_KEYS):
            choose = partial(window.session.choose, label)
            window.addAction(self._make(window, Spec(f"Class {key}", "", key, choose)))
        self["accept"].setAutoRepeat(False)  # a held key must not accept photos unseen
        self.refresh()

    def refresh(self) -> None:
        for name, spec in self._specs.items():
            self[name].setEnabled(bool(spec.enabled()))
            if spec.checked:
                self[name].setChecked(spec.checked())

    def _make(self, window: MainWindow, spec: Spec) -> QAction:
        action = QAction(spec.text, window, checkable=spec.checked is not None)
        keys = [QKeySequence(key) for key in spec.keys.split()]
        action.setShortcuts(keys)
        key_name = f" ({keys[0].toString(QKeySequence.SequenceFormat.NativeText)})" if keys else ""
        action.setToolTip((spec.tip or spec.text.rstrip("…")) + key_name)
        if spec.icon:
            action.setIcon(qtawesome.icon(f"mdi6.{spec.icon}"))
        action.triggered.connect(lambda: spec.run())
        return action
