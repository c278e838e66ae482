"""The table of actions made into menus, keys and tooltips."""

from collections.abc import Callable
from typing import NamedTuple

import qtawesome
from PySide6.QtGui import QAction, QKeySequence, QPalette
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from scenebrush_labeler.state.preferences import Preferences


class Spec(NamedTuple):
    text: str
    icon: str
    keys: str
    """Alternatives, separated by spaces."""
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], object] | None = None
    tip: str = ""
    repeats: bool = False
    """Whether holding the key does it again and again."""


Group = dict[str, Spec]
Table = dict[str, list[Group]]
"""For each menu, its groups of actions by name. A menu whose title has no `&` is only for its keys."""


class Commands(dict[str, QAction]):
    """Fills the window's menu bar, and keeps each action enabled and checked as the table says."""

    def __init__(self, window: QMainWindow, table: Table, preferences: Preferences) -> None:
        self.menus: dict[str, QMenu] = {}
        self.sections = {
            title: [name for group in groups for name in group] for title, groups in table.items()
        }
        self._specs = {
            name: spec for groups in table.values() for group in groups for name, spec in group.items()
        }
        self._preferences = preferences
        self.update({name: _action(window, spec) for name, spec in self._specs.items()})
        window.addActions(list(self.values()))
        for action in filter(QAction.isCheckable, self.values()):
            action.triggered.connect(lambda: self.refresh())  # Qt has toggled it, whatever came of that
        for title, groups in table.items():
            if "&" in title:
                menu = self.menus[title] = window.menuBar().addMenu(title)
                for group in groups:
                    menu.addSeparator()
                    menu.addActions([self[name] for name in group])
        self._bind_all()
        self.refresh()

    def refresh(self) -> None:
        for name, spec in self._specs.items():
            self[name].setEnabled(bool(spec.enabled()))
            if spec.checked:
                self[name].setChecked(bool(spec.checked()))

    def draw_icons(self) -> None:
        """In the colours of the present theme, which are named because qtawesome caches by its arguments."""
        ink, faint = (
            QApplication.palette().color(group, QPalette.ColorRole.ButtonText).name()
            for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Disabled)
        )
        for name, spec in self._specs.items():
            if spec.icon:
                self[name].setIcon(qtawesome.icon(f"mdi6.{spec.icon}", color=ink, color_disabled=faint))

    def key_names(self, name: str) -> list[str]:
        return [key.toString(QKeySequence.SequenceFormat.NativeText) for key in self[name].shortcuts()]

    def rebind(self, name: str, key: QKeySequence) -> QAction | None:
        """Make `key`, which may be empty, an action's only one. Returns the action that lost it, if any."""
        loser = next((other for other in self if other != name and key in self[other].shortcuts()), None)
        if loser:
            kept = [each.toString() for each in self[loser].shortcuts() if each != key]
            self._preferences.setValue(f"keys/{loser}", " ".join(kept))
        self._preferences.setValue(f"keys/{name}", key.toString())
        self._bind_all()
        return self[loser] if loser else None

    def reset_keys(self) -> None:
        self._preferences.remove("keys")
        self._bind_all()

    def _bind_all(self) -> None:
        for name, spec in self._specs.items():
            keys = self._preferences.text(f"keys/{name}", spec.keys).split()
            self[name].setShortcuts([QKeySequence(key) for key in keys])
            key = f" ({self.key_names(name)[0]})" if keys else ""
            self[name].setToolTip(f"{spec.text.rstrip('…')}{key}" + (f"\n{spec.tip}" if spec.tip else ""))


def _action(window: QMainWindow, spec: Spec) -> QAction:
    action = QAction(spec.text, window, checkable=spec.checked is not None, autoRepeat=spec.repeats)
    action.triggered.connect(lambda: spec.run())
    return action
