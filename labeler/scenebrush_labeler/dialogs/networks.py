"""Turning on the pretrained networks. Nothing is downloaded before the user has seen how much."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from scenebrush.pretrained.networks import Network, chosen_folder, use_folder
from scenebrush_labeler.workers.assistant import Assistant

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow

DOWNLOAD, CHOOSE = "Download", "Use another folder…"


def toggle(window: MainWindow) -> None:
    pretrained = window.session.pretrained
    if pretrained.on or _obtain(window):
        pretrained.switch(not pretrained.on)


def _obtain(window: MainWindow) -> bool:
    chore, worker = window.session.chore, window.session.workers.assistant
    while missing := chore.in_worker("Looking for the networks", worker, Assistant.missing_networks):
        answer = _ask(window, missing)
        if answer == DOWNLOAD:
            return bool(chore.in_worker("Downloading", worker, Assistant.fetch_networks))
        if answer != CHOOSE:
            return False
        if folder := QFileDialog.getExistingDirectory(window, "The folder that holds the networks, or will"):
            use_folder(Path(folder))
            window.preferences.setValue("networks", folder)
    return missing is not None


def _ask(window: MainWindow, missing: list[Network]) -> str:
    megabytes = sum(network.download_bytes for network in missing) / 1e6
    parts = " and ".join(f"{network.title} ({network.download_size})" for network in missing)
    text = (
        "Pretrained networks recognise more with less teaching, and select an object in a click or two. "
        "They run on this computer, and your photos stay here.\n\n"
        f"This downloads {megabytes:.0f} MB from huggingface.co, once: {parts}. "
        f"They are kept in {chosen_folder() or 'the Hugging Face cache'}."
    )
    box = QMessageBox(QMessageBox.Icon.Question, "Pretrained networks", text, parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answers = {
        box.addButton(f"{DOWNLOAD} {megabytes:.0f} MB", QMessageBox.ButtonRole.AcceptRole): DOWNLOAD,
        box.addButton(CHOOSE, QMessageBox.ButtonRole.ActionRole): CHOOSE,
    }
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return next((answer for button, answer in answers.items() if button is box.clickedButton()), "")
