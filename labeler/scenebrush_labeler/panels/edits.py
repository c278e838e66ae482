"""The photo's edits in order, and the settings of the selected one."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QMenu, QPushButton, QScrollArea

from scenebrush.edits import Target
from scenebrush_labeler.panels.edit_sliders import EditSliders
from scenebrush_labeler.panels.parts import (
    ROW_HEIGHT,
    Panel,
    action_button,
    for_mouse,
    menu_text,
    prepare_list,
    side_by_side,
    swatch,
    text_label,
)
from scenebrush_labeler.state.session import Session

EMPTY = (
    "Click the sky, a person or any other region of the photo, and choose what to do to it.\n\n"
    "If a region has the wrong outline, fix it with Correct or Brush; the edits follow.\n\n"
    "Your original is never changed."
)
LIST_ROWS = 3


class EditsPanel(Panel):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__("Edits")
        self._session = session
        self._rows: list[tuple[str, bool]] | None = None
        self.list = QListWidget()
        prepare_list(self.list, "Edits")
        self.list.setMinimumHeight(LIST_ROWS * ROW_HEIGHT)
        self.list.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._advice = text_label(EMPTY, wrap=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.targets = QMenu(self)
        applies = for_mouse(QPushButton("Applies to"), "Applies to")
        applies.setMenu(self.targets)
        arrange = (
            action_button(actions[name], text=False) for name in ("edit_up", "edit_down", "delete_edit")
        )
        self._buttons = side_by_side(applies, *arrange)
        self._erase = action_button(actions["erase_now"])
        self.sliders = EditSliders(session.editing)
        self._scroller = for_mouse(QScrollArea(widgetResizable=True), "Settings")
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setWidget(self.sliders)
        for widget, stretch in ((self._advice, 1), (self.list, 2), (self._buttons, 0), (self._erase, 0)):
            self.column.addWidget(widget, stretch)
        self.column.addWidget(self._scroller, 3)
        self.column.addWidget(
            side_by_side(*(action_button(actions[name]) for name in ("before", "export_photo")))
        )
        self.list.currentRowChanged.connect(session.editing.select)
        self.list.itemChanged.connect(self._ticked)
        self.targets.aboutToShow.connect(self._list_targets)
        for signal in (session.editing.changed, session.previews.arrived, session.classes_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        session, editing = self._session, self._session.editing
        rows = [
            (edit.title(session.classes) + " (not found)" * (place in session.previews.missing), edit.enabled)
            for place, edit in enumerate(editing.recipe.edits)
        ]
        self.list.blockSignals(True)
        if rows != self._rows:
            self._fill(rows)
        self.list.setCurrentRow(editing.index)
        self.list.blockSignals(False)
        self._erase.setVisible(editing.awaits_erasing)

    def _fill(self, rows: list[tuple[str, bool]]) -> None:
        """Items are kept, as one may be in the middle of being clicked."""
        self._rows = rows
        while self.list.count() > len(rows):
            self.list.takeItem(len(rows))
        while self.list.count() < len(rows):
            QListWidgetItem(self.list).setSizeHint(QSize(0, ROW_HEIGHT))
        for place, (title, enabled) in enumerate(rows):
            self.list.item(place).setText(title)
            self.list.item(place).setCheckState(Qt.CheckState.Checked if enabled else Qt.CheckState.Unchecked)
        self._advice.setVisible(not rows)
        for widget in (self.list, self._buttons, self._scroller):
            widget.setVisible(bool(rows))

    def _ticked(self, item: QListWidgetItem) -> None:
        self._session.editing.select(self.list.row(item))
        self._session.editing.toggle()

    def _list_targets(self) -> None:
        classes, edit = self._session.classes, self._session.editing.selected
        assert edit
        target = edit.target
        chosen = set(target.ids(classes))
        self.targets.clear()

        def offer(text: str, checked: bool, new: Target | None) -> QAction:
            action = self.targets.addAction(menu_text(text))
            action.setCheckable(True)
            action.setChecked(checked)
            action.setEnabled(new is not None)
            if new:
                action.triggered.connect(partial(self._retarget, new))
            return action

        if target.point:
            offer("Only this object", True, target.changed(point=None))
        offer("Everything else instead", target.inverted, target.changed(inverted=not target.inverted))
        self.targets.addSeparator()
        for label, each in enumerate(classes):
            ids = sorted(chosen ^ {label})
            new = Target.of(classes, ids, inverted=target.inverted, strokes=target.strokes) if ids else None
            action = offer(each.name, label in chosen, new)
            if label not in chosen:
                action.setIcon(swatch(each.colour))

    def _retarget(self, target: Target, *_: object) -> None:
        self._session.editing.retarget(target)
