"""The main window: it places the parts, and opens and closes projects."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox, QSplitter, QWidget

from scenebrush.errors import ScenebrushError
from scenebrush.pretrained.networks import use_folder
from scenebrush.projects import Project
from scenebrush.video import is_video
from scenebrush_labeler import desktop
from scenebrush_labeler.actions.table import action_table
from scenebrush_labeler.canvas.canvas import Canvas
from scenebrush_labeler.canvas.controls import Controls
from scenebrush_labeler.commands import Commands
from scenebrush_labeler.dialogs import files, openers, videos
from scenebrush_labeler.dialogs.busy import BusyDialog
from scenebrush_labeler.dialogs.region_menu import RegionMenu
from scenebrush_labeler.locations import writable_samples
from scenebrush_labeler.panels.classes import ClassesPanel
from scenebrush_labeler.panels.edits import EditsPanel
from scenebrush_labeler.panels.layers import LayersPanel
from scenebrush_labeler.panels.model import ModelPanel
from scenebrush_labeler.panels.notice import Notice
from scenebrush_labeler.panels.parts import menu_text
from scenebrush_labeler.panels.photos import PhotosPanel
from scenebrush_labeler.panels.quality import QualityPanel
from scenebrush_labeler.panels.side import Side
from scenebrush_labeler.panels.status import StatusLine
from scenebrush_labeler.panels.toolbar import EDITING, LABELLING, ToolBar
from scenebrush_labeler.responsiveness import favour_the_event_loop
from scenebrush_labeler.state.advisor import Advisor
from scenebrush_labeler.state.background import ignore
from scenebrush_labeler.state.folder_changes import FolderChanges
from scenebrush_labeler.state.library import read_project
from scenebrush_labeler.state.preferences import Preferences
from scenebrush_labeler.state.search import Search
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.state.warming import Warming
from scenebrush_labeler.state.workers import Workers
from scenebrush_labeler.theme import THEMES, apply_theme
from scenebrush_labeler.tools.toolbox import Toolbox
from scenebrush_labeler.workers.assistant import Assistant

PANEL_WIDTHS = (204, 916, 246)
SEARCH_ROOM = 2
LABEL_FILES = (".zip", ".json", ".yaml")
HINT = (
    "Choose a class on the right and click what should have it, or paint a few strokes with B. The model "
    "labels the rest. Enter accepts the photo and goes on. To change the photo itself, choose Edit photo."
)
SEARCH_HINT = (
    "Yellow is where the current class is likeliest, also beyond the frame, as learned from your masks. "
    "View > Where to look for this class turns it off."
)


class MainWindow(QMainWindow):
    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self.setWindowTitle("Scenebrush")
        self.setAcceptDrops(True)
        self.preferences = Preferences()
        self.theme = self.preferences.text("theme", THEMES[0])
        apply_theme(self.theme)
        self.session = session = Session(workers)
        if folder := self.preferences.text("networks"):
            use_folder(folder)
        session.pretrained.switch(self.preferences.text("pretrained") == "on")
        self.advisor = Advisor(session)
        self.search = Search(session)
        self._warming = Warming(session)
        self.toolbox = Toolbox(session)
        self.canvas = Canvas(session, self.toolbox)
        self.commands = commands = Commands(self, action_table(self), self.preferences)
        commands.draw_icons()
        self.notice, self.hint = Notice(self.canvas), Notice(self.canvas, at_foot=True)
        self._folder_changes = FolderChanges(session, self.notice.tell)
        self.busy = BusyDialog(self, session.chore)
        self.status = StatusLine(session, self.toolbox)
        self.photos_panel = PhotosPanel(session, self.advisor, commands)
        self.classes_panel = ClassesPanel(session, commands, commands.menus["&Classes"])
        self.model_panel = ModelPanel(session.learning, commands)
        self.layers_panel = LayersPanel(session.layers, commands)
        self.quality_panel = QualityPanel(session, self.advisor, commands)
        self.edits_panel = EditsPanel(session, commands)
        self.region_menu = RegionMenu(self, session, self.toolbox)
        self.recent = QMenu("Open recent", self)
        commands.menus["&File"].insertMenu(commands["open_samples"], self.recent)
        self._selected: Path | None = None
        self._arrange()
        self._connect()
        self.canvas.setFocus()
        if not self.preferences.recent:
            self.show_hint()
        favour_the_event_loop()

    def open(self, path: Path, then: Callable[[], object] | None = None) -> None:
        """Open a photo, video or folder in the background. If that fails, the open project stays."""
        if path.is_file() and path.suffix.lower() in LABEL_FILES:
            openers.import_labels(self, path)
        elif is_video(path):
            QTimer.singleShot(0, self, partial(videos.open_video, self, path))  # after a drop, or the launch
        elif self._finish():
            self.session.library.loader.run(
                partial(read_project, path), partial(self._take, path, then), partial(self._refuse, path)
            )

    def open_samples(self) -> None:
        try:
            self.open(writable_samples())
        except ScenebrushError as error:
            self.notice.tell(str(error))

    def set_theme(self, theme: str) -> None:
        self.theme = theme
        self.preferences.setValue("theme", theme)
        self._repaint_theme()

    def show_hint(self) -> None:
        self.hint.tell(HINT)

    def measure(self) -> None:
        self.session.editing.set_on(False)
        self._side.tabs.setCurrentWidget(self.quality_panel)
        self.advisor.measure()

    def install_entry(self) -> None:
        try:
            self.session.remark.emit(f"Wrote {desktop.install_entry()}.")
        except ScenebrushError as error:
            self.notice.tell(str(error))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.chore.running:
            self.session.chore.cancel()
            event.ignore()
        elif self._finish():
            self.preferences.setValue("layout/window", self.saveGeometry())
            for name, splitter in self._splitters.items():
                self.preferences.setValue(f"layout/{name}", splitter.saveState())
            self.preferences.sync()
            self.session.close()
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def _arrange(self) -> None:
        tabs: list[QWidget] = [self.model_panel, self.layers_panel, self.quality_panel]
        side = self._side = Side(
            self.session.editing, self.toolbox, self.classes_panel, self.edits_panel, tabs
        )
        across = QSplitter(Qt.Orientation.Horizontal, handleWidth=1)
        for widget in (self.photos_panel, self.canvas, side):
            across.addWidget(widget)
        across.setStretchFactor(1, 1)
        across.setCollapsible(1, False)
        across.setSizes(list(PANEL_WIDTHS))
        self.setCentralWidget(across)
        self._toolbars = [ToolBar(self.commands, self.toolbox, layout) for layout in (LABELLING, EDITING)]
        for toolbar in self._toolbars:
            self.addToolBar(toolbar)
        self._toolbars[1].hide()
        self.setStatusBar(self.status)
        self._splitters = {"side": side, "across": across}
        for name, splitter in self._splitters.items():
            splitter.restoreState(self.preferences.layout(name))
        self.resize(sum(PANEL_WIDTHS), 740)
        if not self.restoreGeometry(self.preferences.layout("window")):
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _connect(self) -> None:
        session, library = self.session, self.session.library
        controls = Controls(self.canvas, session, self.toolbox)
        controls.hovered.connect(self.status.show_pixel)
        controls.escaped.connect(self.hint.hide)
        controls.escaped.connect(self.notice.hide)
        self.canvas.view_changed.connect(lambda: self.status.show_zoom(self.canvas.viewport.scale))
        self.advisor.doubt_found.connect(self.canvas.show_doubt)
        self.recent.aboutToShow.connect(self._list_recent)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._repaint_theme)
        self.search.changed.connect(lambda: self.canvas.show_search_map(self.search.map))
        self.search.toggled.connect(self._show_search)
        session.selection.menu_wanted.connect(self._open_region_menu)
        session.editing.mode_changed.connect(self._show_mode)
        session.pretrained.switched.connect(lambda on: self.preferences.setValue("pretrained", "on" * on))
        session.notice.connect(self.notice.tell)
        session.watcher.folder_changed.connect(self._open_again)
        library.selected.connect(self._show_selection)
        library.edited.connect(self.hint.hide)
        for signal in (
            session.labels_changed,
            session.classes_changed,
            session.label_changed,
            session.layers.changed,
            session.learning.changed,
            session.queue.changed,
            session.recent.changed,
            session.editing.changed,
            session.selection.changed,
            session.pretrained.changed,
            self.search.toggled,
            library.selected,
            library.photo_changed,
            library.reviews_changed,
            self.toolbox.changed,
            self.toolbox.outline_changed,
        ):
            signal.connect(self._refresh_commands)

    def _take(self, path: Path, then: Callable[[], object] | None, project: Project) -> None:
        if not self._finish():
            return
        if self.session.project and self.session.project.store == project.store and project.is_outdated:
            self.open(path, then)  # this window has saved since it was read
            return
        self.session.open(project, path.resolve() if path.is_file() else self._photo_to_resume(project))
        if project is self.session.project:
            self.preferences.add_recent(project.source)
            if then:
                then()
            elif not project.has_store:
                self._offer_import(project.source, project)

    def _photo_to_resume(self, project: Project) -> Path:
        """The one that was last on screen, also if it has just been renamed."""
        shown, last = self.session.photo, Path(self.preferences.text("photo"))
        if shown and shown.project.source == project.source and not shown.fingerprint.is_file(shown.path):
            return shown.fingerprint.find_among(project.dataset.photos) or last
        return last

    def _open_again(self) -> None:
        """For when another program has changed the folder. It waits until the user is between two actions."""
        session, tool = self.session, self.toolbox.tool
        is_busy = (
            QApplication.activeModalWidget()
            or QApplication.activePopupWidget()
            or QApplication.mouseButtons()
        )
        if is_busy or tool.stroke or tool.corners or session.chore.running or session.library.loader.jobs:
            session.watcher.ask_again()
        elif session.project:
            self.open(
                session.project.source, partial(session.remark.emit, "Another program changed the folder.")
            )

    def _refuse(self, path: Path, error: Exception) -> None:
        self.notice.tell(str(error))
        self._offer_import(path, self.session.project)

    def _offer_import(self, folder: Path, project: Project | None) -> None:
        def found(title: str) -> None:
            if title and project is self.session.project:
                text = f"{folder.name} has labels in another format: {title}."
                self.notice.tell(text, "Import them…", partial(openers.import_labels, self, folder))

        def look(_: None) -> None:
            self.session.workers.assistant.submit(Assistant.foreign_format, folder, done=found)

        self.session.library.loader.run(ignore, look, ignore)  # the first photo goes first

    def _finish(self) -> bool:
        """Save everything. False if that failed and the user wants to stay."""
        while not self.session.finish():
            answer = files.ask_about_unsaved(self, self.session.autosave.error)
            if answer == QMessageBox.StandardButton.Cancel:
                return False
            if answer == QMessageBox.StandardButton.Discard:
                self.session.autosave.discard()
        return True

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self.preferences.recent:
            action = self.recent.addAction(menu_text(str(path)))
            action.triggered.connect(lambda *_, path=path: self.open(path))

    def _show_selection(self) -> None:
        library = self.session.library
        assert library.project
        photo, source = library.photos[library.index], library.project.source
        if photo != self._selected:
            self.notice.hide()
        self._selected = photo
        self.setWindowTitle(" - ".join(dict.fromkeys([photo.name, source.name, "Scenebrush"])))
        self.preferences.setValue("photo", str(photo))

    def _show_mode(self) -> None:
        on = self.session.editing.on
        self._toolbars[not on].hide()
        self._toolbars[on].show()
        self.hint.hide()

    def _show_search(self) -> None:
        self.canvas.fit(SEARCH_ROOM if self.search.on else 1)
        if self.search.on:
            self.hint.tell(SEARCH_HINT)
        else:
            self.hint.hide()

    def _open_region_menu(self, x: int, y: int) -> None:
        self.region_menu.open_at(
            x, y, self.canvas.mapToGlobal(self.canvas.to_widget(x + 0.5, y + 0.5).toPoint())
        )

    def _repaint_theme(self) -> None:
        apply_theme(self.theme)
        self.commands.draw_icons()
        self.commands.refresh()

    def _refresh_commands(self) -> None:
        self.commands.refresh()
