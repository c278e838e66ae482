"""Light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "light", "dark")
_Role = QPalette.ColorRole
_COLOURS = {
    "light": ("#f0f0f1", "#ffffff", "#f5f6f7", "#1c1d20", "#74777d"),
    "dark": ("#33363b", "#24262a", "#2b2d32", "#e6e7e9", "#92969d"),
}


def apply_theme(theme: str) -> None:
    """The palettes are our own, as Qt can switch the system's on only some desktops."""
    if theme not in _COLOURS:
        theme = "dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    window, base, alternate, ink, faint = map(QColor, _COLOURS[theme])
    palette = QPalette(window, window)
    colours = {_Role.Base: base, _Role.AlternateBase: alternate, _Role.PlaceholderText: faint}
    for role, colour in (
        colours | {_Role.Highlight: QColor("#2a78c2"), _Role.HighlightedText: QColor("white")}
    ).items():
        palette.setColor(role, colour)
    palette.setColor(_Role.Light, window.lighter(115))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(role, ink)
        palette.setColor(QPalette.ColorGroup.Disabled, role, faint.lighter(135 if theme == "light" else 80))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
