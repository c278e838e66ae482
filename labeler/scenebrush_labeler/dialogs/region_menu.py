"""The menu of what can be done to the region under the cursor."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from scenebrush.arrays import UNLABELLED
from scenebrush.edits import Effect, Target, menu
from scenebrush.projects import Kind
from scenebrush_labeler.dialogs.files import choose_photo
from scenebrush_labeler.label_edits import Assign
from scenebrush_labeler.panels.parts import menu_text, swatch
from scenebrush_labeler.state.editing import ERASE
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.regions import TouchUp
from scenebrush_labeler.tools.toolbox import Toolbox


class RegionMenu(QMenu):
    def __init__(self, parent: QWidget, session: Session, toolbox: Toolbox) -> None:
        super().__init__(parent)
        self._session = session
        self._toolbox = toolbox
        self.aboutToHide.connect(self._let_go)

    def open_at(self, x: int, y: int, position: QPoint) -> None:
        selection, classes = self._session.selection, self._session.classes
        self.clear()
        for old in self.findChildren(QMenu):
            old.deleteLater()
        label = selection.label_at(x, y)
        if label != UNLABELLED:
            self._add_targets(x, y, selection.kind_of(label))
            self.addSeparator()
            self._add_kinds(label)
        really = self.addMenu("This is…" if label == UNLABELLED else "This is really…")
        for other, each in enumerate(classes):
            if other != label:
                action = really.addAction(swatch(each.colour), menu_text(each.name))
                action.triggered.connect(partial(self._correct, Assign(x, y, other)))
        selection.held = True
        self.popup(position)

    def _add_targets(self, x: int, y: int, kind: Kind | None) -> None:
        selection, classes = self._session.selection, self._session.classes
        likeliest = selection.target_at(x, y)
        assert likeliest
        selection.show(likeliest)
        heading = self.addAction(menu_text(likeliest.title(classes)))
        font = heading.font()
        font.setBold(True)
        heading.setFont(font)
        heading.setEnabled(False)
        self._add_effects(self, likeliest, kind)
        self.addSeparator()
        others = {
            "Only this object": (selection.object_at(x, y), kind),
            f"All {selection.classes_at(x, y).title(classes)}": (selection.classes_at(x, y), kind),
            "Everything else": (likeliest.changed(inverted=True), None),
        }
        for title, (target, its_kind) in others.items():
            if target != likeliest:
                submenu = self.addMenu(menu_text(title))
                submenu.aboutToShow.connect(partial(selection.show, target))
                self._add_effects(submenu, target, its_kind)

    def _add_effects(self, holder: QMenu, target: Target, kind: Kind | None) -> None:
        for own in (True, False):
            holder.addSeparator()
            for effect in menu(kind):
                if bool(effect.kinds) == own:
                    action = holder.addAction(effect.title + "…" * effect.needs_photo)
                    action.hovered.connect(partial(self._session.selection.show, target))
                    action.triggered.connect(partial(self._add_edit, effect, target))

    def _add_kinds(self, label: int) -> None:
        kinds = self.addMenu(menu_text(f"Treat “{self._session.classes[label].name}” as"))
        for kind in Kind:
            action = kinds.addAction(kind)
            action.setCheckable(True)
            action.setChecked(kind is self._session.selection.kind_of(label))
            action.triggered.connect(partial(self._set_kind, label, kind))

    def _add_edit(self, effect: Effect, target: Target, *_: object) -> None:
        photo = choose_photo(self, "The photo to take it from") if effect.needs_photo else None
        if effect.needs_photo and not photo:
            return
        self._session.editing.add(effect.name, target, str(photo) if photo else None)
        self._session.selection.clear()
        if effect.name == ERASE:
            self._toolbox.choose(TouchUp)

    def _correct(self, click: Assign, *_: object) -> None:
        self._session.edit(click)

    def _set_kind(self, label: int, kind: Kind, *_: object) -> None:
        self._session.choose(label)
        self._session.class_editor.set_kind(kind)

    def _let_go(self) -> None:
        self._session.selection.held = False
        self._session.selection.show(None)
