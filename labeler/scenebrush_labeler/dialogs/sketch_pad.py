"""Photo synthesis: the paint tools on a blank sheet, in a session of its own."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMainWindow, QSplitter

from scenebrush.arrays import UNLABELLED, Box
from scenebrush.projects import Project
from scenebrush_labeler.actions.tools import digits_group, size_group, tools_group, undo_group
from scenebrush_labeler.canvas.canvas import Canvas
from scenebrush_labeler.canvas.controls import Controls
from scenebrush_labeler.commands import Commands, Spec
from scenebrush_labeler.dialogs.pins import PinDialog
from scenebrush_labeler.dialogs.results import ResultsDialog
from scenebrush_labeler.footprint import Footprint
from scenebrush_labeler.label_edits import Erase
from scenebrush_labeler.panels.classes import ClassLegend
from scenebrush_labeler.panels.gallery import to_pixmap
from scenebrush_labeler.panels.notice import Notice
from scenebrush_labeler.panels.parts import Panel, action_button, prepare_list, side_by_side, text_label
from scenebrush_labeler.panels.toolbar import ToolBar
from scenebrush_labeler.state.compositions import compose, sketch_of
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.brush import Brush
from scenebrush_labeler.tools.toolbox import Toolbox
from scenebrush_labeler.workers.composer import Composer, Pinned

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow

TOOLS = ("brush", "eraser", "fill", "polygon", "lasso")
LAYOUT = "undo redo | +brush +lasso polygon fill eraser | size | +clear gap +make"
BRUSH = 96
ADVICE = "Paint roughly where each class goes. Anything may appear where the sheet stays white."


def open_pad(window: MainWindow) -> None:
    session, project = window.session, window.session.project
    assert project
    if sketch := session.chore.on_thread(
        "Opening the sketch", session.autosave.disk, lambda _: sketch_of(project)
    ):
        SketchPad(window, sketch).show()


class SketchPad(QMainWindow):
    def __init__(self, window: MainWindow, sketch: Project) -> None:
        super().__init__(window, Qt.WindowType.Dialog)
        self.setWindowTitle("Photo from a sketch")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1100, 660)
        self._library = window.session
        self.session = session = Session(window.session.workers)
        self.toolbox = Toolbox(session)
        self.canvas = Canvas(session, self.toolbox)
        self.notice = Notice(self.canvas)
        self._pinned: list[Pinned] = []
        self.pins = QListWidget()
        self.commands = Commands(self, {"Sketch": [self._actions()]}, window.preferences)
        self.commands.draw_icons()
        self._arrange()
        Controls(self.canvas, session, self.toolbox)
        for signal in (session.notice, window.session.chore.failed):
            signal.connect(self.notice.tell)
        for signal in (session.labels_changed, self.toolbox.changed, self.toolbox.outline_changed):
            signal.connect(self._refresh)
        session.learning.set_live(False)
        session.layers.set(prediction=False, opacity=0.6)
        session.open(sketch)
        self.toolbox.choose(Brush)
        self.toolbox.set_size(BRUSH)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.finish()
        self.session.close()

    def _actions(self) -> dict[str, Spec]:
        session, toolbox = self.session, self.toolbox
        tools = {name: spec for name, spec in tools_group(toolbox).items() if name in TOOLS}
        own = {
            "close_outline": Spec(
                "Close the outline", "", "Enter Return", toolbox.enter, lambda: toolbox.tool.corners
            ),
            "clear": Spec("Clear", "delete-outline", "", self._clear),
            "pin": Spec("Pin an object…", "pin-outline", "", self._pin, tip="Use one particular object"),
            "unpin": Spec("Remove the pin", "pin-off-outline", "", self._unpin, lambda: self._pinned),
            "make": Spec("Make photos", "image-auto-adjust", "Ctrl+Return", self._make),
        }
        return undo_group(session, toolbox) | tools | size_group(toolbox) | digits_group(session) | own

    def _arrange(self) -> None:
        side = Panel("Classes")
        prepare_list(self.pins, "Pinned objects")
        self.pins.setIconSize(QSize(48, 48))
        side.column.addWidget(ClassLegend(self.session, counts=False), 2)
        side.column.addWidget(self.pins, 1)
        pin, unpin = action_button(self.commands["pin"]), action_button(self.commands["unpin"], text=False)
        side.column.addWidget(side_by_side(pin, unpin))
        across = QSplitter(handleWidth=1)
        across.addWidget(self.canvas)
        across.addWidget(side)
        across.setStretchFactor(0, 1)
        across.setSizes([880, 220])
        self.setCentralWidget(across)
        self.addToolBar(ToolBar(self.commands, self.toolbox, LAYOUT))
        self.statusBar().addWidget(text_label(f" {ADVICE}"))
        self.canvas.setFocus()
        self.pins.hide()

    def _refresh(self) -> None:
        self.commands.refresh()
        self.pins.setVisible(bool(self._pinned))

    def _clear(self) -> None:
        if photo := self.session.photo:
            painted = photo.work.evidence.truth() != UNLABELLED
            self.session.edit(Erase(Footprint.of(painted, Box.whole(photo.shape))))

    def _pin(self) -> None:
        dialog = PinDialog(self, self._library)
        dialog.accepted.connect(partial(self._take_pin, dialog))
        dialog.open()

    def _take_pin(self, dialog: PinDialog) -> None:
        assert dialog.pinned
        cutout = compose(self._library, "Cutting out the object", Composer.cutout, dialog.pinned)
        if cutout is not None:
            self._pinned.append(dialog.pinned)
            self.pins.setCurrentItem(
                QListWidgetItem(QIcon(to_pixmap(cutout)), dialog.pinned.photo.name, self.pins)
            )
            self._refresh()

    def _unpin(self) -> None:
        del self._pinned[self.pins.currentRow()]
        self.pins.takeItem(self.pins.currentRow())
        self._refresh()

    def _make(self) -> None:
        photo = self.session.photo
        self.notice.hide()
        if not photo or (sketch := photo.work.evidence.truth()).min() == UNLABELLED:
            self.notice.tell(ADVICE)
        elif made := compose(self._library, "Making photos", Composer.synthesize, sketch, self._pinned):
            dialog = ResultsDialog(self, self._library, "Synthesis")
            dialog.finished.connect(dialog.deleteLater)
            dialog.show_made(made)
            dialog.open()
