"""What the dialogs with several fields share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from scenebrush_labeler.panels.parts import named, side_by_side

if TYPE_CHECKING:
    from scenebrush.formats import Report

LINES_SHOWN = 8


class PathField(QLineEdit):
    @property
    def path(self) -> Path | None:
        return Path(self.text().strip()).expanduser().absolute() if self.text().strip() else None


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(620)
        self.rows = QFormLayout()
        self._required: list[QLineEdit] = []
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addLayout(self.rows)
        column.addWidget(buttons)

    def add_path(
        self, name: str, path: Path | None, folder: bool = True, file: bool = False, optional: str = ""
    ) -> PathField:
        """`optional` says what happens if it is left empty."""
        field = named(PathField(str(path or ""), placeholderText=optional), name)
        choosers = {
            "Folder…": folder and (lambda: QFileDialog.getExistingDirectory(self, name, field.text())),
            "File…": file and (lambda: QFileDialog.getOpenFileName(self, name, field.text())[0]),
        }
        buttons = []
        for text, choose in choosers.items():
            if choose:
                buttons.append(QPushButton(text, autoDefault=False))
                buttons[-1].clicked.connect(lambda *_, choose=choose: field.setText(choose() or field.text()))
        self.rows.addRow(name, side_by_side(field, *buttons))
        if not optional:
            self._require(field)
        return field

    def add_text(self, name: str, text: str) -> QLineEdit:
        field = named(QLineEdit(text), name)
        self.rows.addRow(name, field)
        self._require(field)
        return field

    def _require(self, field: QLineEdit) -> None:
        self._required.append(field)
        self._required[0].setFocus()
        field.textChanged.connect(self._check)
        self._check()

    def _check(self) -> None:
        self._go.setEnabled(all(field.text().strip() for field in self._required))


def show_report(parent: QWidget, title: str, report: Report) -> None:
    show_lines(parent, title, report.summary().splitlines(), len(report.problems))


def show_lines(parent: QWidget, title: str, lines: list[str], failures: int) -> None:
    icon = QMessageBox.Icon.Warning if failures else QMessageBox.Icon.Information
    failed = [f"{failures:,} could not be done."] if failures else []
    box = QMessageBox(icon, title, "\n\n".join([lines[0], *failed, *lines[1:LINES_SHOWN]]), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    if len(lines) > LINES_SHOWN:
        box.setDetailedText("\n".join(lines))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def free_sibling(folder: Path, suffix: str) -> Path:
    """A name beside `folder` that nothing has yet."""
    path, number = folder.parent / f"{folder.stem}-{suffix}", 1
    while path.exists():
        number += 1
        path = folder.parent / f"{folder.stem}-{suffix}-{number}"
    return path
