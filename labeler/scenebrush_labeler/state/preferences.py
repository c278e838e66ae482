"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from scenebrush_labeler.locations import preferences_file

RECENT = 8


class Preferences(QSettings):
    def __init__(self) -> None:
        super().__init__(str(preferences_file()), QSettings.Format.IniFormat)

    def text(self, name: str, default: str = "") -> str:
        return str(self.value(name, default))

    def layout(self, name: str) -> QByteArray:
        value = self.value(f"layout/{name}")
        return value if isinstance(value, QByteArray) else QByteArray()

    @property
    def recent(self) -> list[Path]:
        """The projects that were opened, the last one first."""
        return [Path(text) for place in range(RECENT) if (text := self.text(f"recent/{place}"))]

    def add_recent(self, project: Path) -> None:
        for place, path in enumerate(list(dict.fromkeys([project, *self.recent]))[:RECENT]):
            self.setValue(f"recent/{place}", str(path))
