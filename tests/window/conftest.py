import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from scenebrush import Dataset
from scenebrush_labeler.launch import show_window
from scenebrush_labeler.state.workers import Workers

PATIENCE_MS = 240_000  # the first run compiles the kernels
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user data")


@pytest.fixture(scope="session")
def make_folder():
    def make(folder):
        """Three 120x80 photos: blue above, green below, and a red square from (70, 20) to (100, 50)."""
        folder.mkdir()
        for seed, name in enumerate("abc"):
            image = np.empty((80, 120, 3))
            image[:40], image[40:], image[20:50, 70:100] = (90, 140, 230), (50, 150, 60), (210, 40, 40)
            image += np.random.default_rng(seed).normal(0, 4, image.shape)
            PIL.Image.fromarray(image.clip(0, 255).astype(np.uint8)).save(folder / f"{name}.png")
        (folder / "classes.txt").write_text("blue #0000ff\ngreen #00ff00\nred #ff0000\n")
        return folder

    return make


@pytest.fixture
def folder(tmp_path, make_folder):
    return make_folder(tmp_path / "photos")


@pytest.fixture(scope="session")
def workers(qapp, tmp_path_factory):
    """Shared by the tests, since each start loads the engine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCENEBRUSH_CACHE", str(tmp_path_factory.mktemp("cache")))
        workers = Workers()
        yield workers
        workers.close()


class User:
    """Works the window with mouse and key events. Positions are pixels of the photo."""

    def __init__(self, qtbot, workers):
        self.qtbot, self.workers, self.window = qtbot, workers, None

    def start(self, path=None):
        self.quit()
        self.window = show_window(path, self.workers)
        self.session, self.canvas = self.window.session, self.window.canvas
        with self.qtbot.waitActive(self.window):
            self.window.showNormal()
        self.wait()

    def quit(self):
        if self.window:
            assert self.window.close()
            self.window.deleteLater()
            self.window = None

    @property
    def labels(self):
        return self.session.photo.work.labels.copy()

    @property
    def truth(self):
        """The current photo's mask on disk, once all is saved."""
        self.wait()
        photo = self.session.photo
        mask = Dataset.open(photo.project.source).read_mask(photo.path)
        return np.full(photo.shape, 255, np.uint8) if mask is None else mask

    @property
    def notice(self):
        return self.window.notice.label.text() if self.window.notice.isVisible() else ""

    @property
    def model_status(self):
        return self.window.model_panel.status.text()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait(self):
        """Until nothing more will happen by itself."""
        session = self.session
        self.until(
            lambda: (
                not (
                    session.library.loader.jobs
                    or session.corrector.busy
                    or session.autosave.unsaved
                    or session.autosave.disk.jobs
                    or session.learning.job
                    or session.library.scanner.jobs
                    or session.pretrained.busy
                    or (session.editing.on and not session.previews.settled)
                )
            )
        )

    def activate(self):
        """Off screen, a popup or a dialog leaves no window active."""
        self.canvas.activateWindow()
        self.until(lambda: QApplication.activeWindow() is self.canvas.window())

    def key(self, key, modifier=PLAIN):
        if QApplication.activeWindow() is not self.canvas.window():
            self.activate()
        self.qtbot.keyClick(self.canvas, key, modifier)

    def run(self, command):
        assert self.window.commands[command].isEnabled()
        self.window.commands[command].trigger()

    def colour_at(self, x, y):
        image = self.canvas.grab().toImage()
        return image.pixelColor(self.canvas.to_widget(x + 0.5, y + 0.5).toPoint()).getRgb()[:3]

    def undo(self):
        self.key("z", Qt.KeyboardModifier.ControlModifier)

    def mouse(self, kind, position, button=LEFT, modifier=PLAIN):
        held = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseButtonRelease else button
        event = QMouseEvent(kind, QPointF(position), QPointF(position), button, held, modifier)
        QApplication.sendEvent(self.canvas, event)

    def drag(self, *pixels, button=LEFT, modifier=PLAIN):
        positions = [self.canvas.to_widget(x + 0.5, y + 0.5) for x, y in pixels]
        self.mouse(QEvent.Type.MouseButtonPress, positions[0], button, modifier)
        for position in positions[1:]:
            self.mouse(QEvent.Type.MouseMove, position, button, modifier)
        self.mouse(QEvent.Type.MouseButtonRelease, positions[-1], button, modifier)

    def click(self, x, y, label=None, **how):
        if label is not None:
            self.key(str(label + 1))
        self.key("c")
        self.drag((x, y), **how)

    def paint(self, label, *pixels):
        self.key(str(label + 1))
        self.key("b")
        self.drag(*pixels)

    def paint_all_classes(self):
        self.paint(0, (10, 10), (60, 10))
        self.paint(1, (10, 65), (110, 65))
        self.paint(2, (76, 26), (94, 44))

    def box_the_square(self, label):
        self.key(str(label + 1))
        self.key("c")
        self.drag((66, 16), (80, 30), (104, 54))
        self.wait()

    def hover(self, x, y):
        self.mouse(QEvent.Type.MouseMove, self.canvas.to_widget(x + 0.5, y + 0.5), Qt.MouseButton.NoButton)

    def menu_at(self, x, y):
        self.run("select")
        self.drag((x, y))
        assert self.window.region_menu.isVisible()
        return self.window.region_menu

    def choose(self, x, y, *path):
        """From the menu of the region there."""
        menu = self.menu_at(x, y)
        for text in path:
            action = next(each for each in menu.actions() if each.text() == text)
            menu = action.menu()
        self.window.region_menu.hide()
        self.activate()
        action.trigger()
        self.wait()

    def dialog(self, kind):
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def erase(self, *pixels):
        self.key("e")
        self.drag(*pixels)


@pytest.fixture
def user(qtbot, workers):
    user = User(qtbot, workers)
    yield user
    user.quit()


@pytest.fixture
def labelled(folder):
    """Each photo has its mask, and the classes are called sky, grass and cow."""
    (folder / "classes.txt").write_text("sky #0000ff\ngrass #00ff00\ncow #ff0000\n")
    mask, dataset = np.zeros((80, 120), np.uint8), Dataset.open(folder)
    mask[40:], mask[20:50, 70:100] = 1, 2
    for photo in dataset.photos:
        dataset.write_mask(photo, mask)
    return folder


@pytest.fixture
def paused(user, folder):
    """On the first photo, with live learning off."""
    user.start(folder)
    user.key("l")
    return user


@pytest.fixture
def predicted(user, folder):
    """On an untouched photo with a prediction, and live learning off."""
    user.start(folder)
    user.paint_all_classes()
    user.wait()
    user.key("l")
    user.key("d")
    user.wait()
    return user
