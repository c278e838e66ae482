"""The main window: it places the parts, and opens and closes projects."""

from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QVBoxLayout, QWidget

from scenebrush.errors import ScenebrushError
from scenebrush.projects import Project, data_folder
from scenebrush_labeler import dialogs
from scenebrush_labeler.actions import Actions
from scenebrush_labeler.canvas.canvas import Canvas
from scenebrush_labeler.canvas.controls import Controls
from scenebrush_labeler.locations import writable_samples
from scenebrush_labeler.panels.classes import ClassesPanel
from scenebrush_labeler.panels.model import ModelPanel
from scenebrush_labeler.panels.notice import Notice
from scenebrush_labeler.panels.photos import PhotosPanel
from scenebrush_labeler.panels.status import StatusLine
from scenebrush_labeler.panels.toolbar import ToolBar
from scenebrush_labeler.state.library import read_project
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.state.workers import Workers
from scenebrush_labeler.tools.toolbox import Toolbox

PANEL_WIDTHS = (200, 950, 216)


class MainWindow(QMainWindow):
    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self.setWindowTitle("Scenebrush")
        self.setAcceptDrops(True)
        self.session = session = Session(workers)
        self.toolbox = Toolbox(session)
        self.canvas = Canvas(session, self.toolbox)
        self.commands = Actions(self)
        self.notice = Notice(self.canvas)
        self.status = StatusLine(session, self.toolbox)
        self.photos_panel = PhotosPanel(session)
        self.classes_panel = ClassesPanel(session, self.commands)
        self.model_panel = ModelPanel(session.learning, self.commands)
        self._settings = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)
        self._arrange()

        Controls(self.canvas, session, self.toolbox).hovered.connect(self.status.show_pixel)
        self.canvas.view_changed.connect(lambda: self.status.show_zoom(self.canvas.viewport.scale))
        session.notice.connect(self.notice.tell)
        session.library.selected.connect(self._show_selection)
        for signal in (
            session.labels_changed,
            session.classes_changed,
            session.library.selected,
            session.library.photo_changed,
            session.learning.changed,
            self.toolbox.changed,
        ):
            signal.connect(self._refresh_commands)
        self.canvas.setFocus()

    def open(self, path: Path) -> None:
        """Open a photo or folder in the background. If that fails, the open project stays."""
        if self._finish():
            loader = self.session.library.loader
            loader.run(lambda: read_project(path), self._take, lambda error: self.notice.tell(str(error)))

    def open_samples(self) -> None:
        try:
            self.open(writable_samples())
        except ScenebrushError as error:
            self.notice.tell(str(error))

    def open_last(self) -> None:
        """Open the last project, or the samples if there is none."""
        last = str(self._settings.value("project", ""))
        if last and Path(last).exists():
            self.open(Path(last))
        else:
            self.open_samples()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._finish():
            self._settings.sync()
            self.session.close()
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def _arrange(self) -> None:
        side = QWidget()
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.classes_panel, 1)
        column.addWidget(self.model_panel)
        splitter = QSplitter(Qt.Orientation.Horizontal, handleWidth=1)
        for widget in (self.photos_panel, self.canvas, side):
            splitter.addWidget(widget)
        splitter.setStretchFactor(1, 1)
        splitter.setCollapsible(1, False)
        splitter.setSizes(list(PANEL_WIDTHS))
        self.setCentralWidget(splitter)
        self.addToolBar(ToolBar(self.commands, self.toolbox, self.canvas))
        self.setStatusBar(self.status)
        self.resize(sum(PANEL_WIDTHS), 740)

    def _take(self, project: Project) -> None:
        if self._finish():
            self.session.open(project, Path(str(self._settings.value("photo", ""))))

    def _finish(self) -> bool:
        """Save everything. False if that failed and the user wants to stay."""
        while not self.session.finish():
            answer = dialogs.ask_about_unsaved(self, self.session.autosave.error)
            if answer == QMessageBox.StandardButton.Cancel:
                return False
            if answer == QMessageBox.StandardButton.Discard:
                self.session.autosave.discard()
        return True

    def _show_selection(self) -> None:
        library = self.session.library
        assert library.project
        photo, source = library.photos[library.index], library.project.source
        self.notice.hide()
        self.setWindowTitle(" - ".join(dict.fromkeys([photo.name, source.name, "Scenebrush"])))
        self._settings.setValue("project", str(source))
        self._settings.setValue("photo", str(photo))

    def _refresh_commands(self) -> None:
        self.commands.refresh()
