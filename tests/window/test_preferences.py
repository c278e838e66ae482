"""Keys, themes, layout and the other things that are the user's and not the project's."""

import shlex
import sys
from collections import Counter

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QSlider, QSplitter

from scenebrush_labeler.desktop import install_entry
from scenebrush_labeler.dialogs.keys import KeysDialog
from scenebrush_labeler.tools.brush import Brush


def test_a_key_can_be_taken_from_another_action_and_is_remembered(paused, folder):
    paused.run("keys")
    dialog = paused.window.findChild(KeysDialog)
    dialog.tree.setCurrentItem(dialog.items["brush"])
    dialog.editor.setKeySequence(QKeySequence("D"))
    dialog.editor.editingFinished.emit()
    assert "Next photo" in dialog.message.text() and dialog.items["next"].text(1) == "PgDown"
    dialog.reject()
    paused.start(folder)
    paused.key("d")
    commands = paused.window.commands
    assert type(paused.window.toolbox.tool) is Brush and "(D)" in commands["brush"].toolTip()
    commands.reset_keys()
    keys = Counter(key for name in commands for key in commands.key_names(name))
    assert commands.key_names("brush") == ["B"] and max(keys.values()) == 1


def test_theme_layout_and_recent_projects_are_remembered_and_the_hint_shows_once(
    user, folder, tmp_path, make_folder
):
    user.start(folder)
    assert user.window.hint.isVisible()
    user.run("dark_theme")
    icon = user.window.commands["brush"].icon().pixmap(32).toImage()
    assert max(icon.pixelColor(at, 31 - at).lightness() for at in range(32)) > 200
    user.window.centralWidget().moveSplitter(0, 1)
    other = make_folder(tmp_path / "other")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(other)])
    plain = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *plain))
    user.wait()
    user.start()
    window = user.window
    assert window.palette().window().color().lightness() < 100 and not window.hint.isVisible()
    assert window.findChild(QSplitter).sizes()[0] == 0 and user.session.project.source == other
    window.recent.aboutToShow.emit()
    window.recent.actions()[1].trigger()
    user.wait()
    assert user.session.project.source == folder


def test_every_control_has_a_name_for_a_screen_reader(paused):
    kinds = (QAbstractButton, QAbstractItemView, QComboBox, QSlider)
    shown = [each for kind in kinds for each in paused.window.findChildren(kind) if each.isVisible()]
    unnamed = [each for each in shown if not (each.accessibleName() or getattr(each, "text", str)())]
    assert len(shown) > 20 and not unnamed


def test_the_desktop_entry_starts_this_python(tmp_path):
    fields = dict(line.split("=", 1) for line in install_entry().read_text().splitlines()[1:])
    assert shlex.split(fields["Exec"]) == [sys.executable, "-m", "scenebrush_labeler", "%f"]
    assert list((tmp_path / "user data/icons").rglob(f"{fields['Icon']}.svg"))
