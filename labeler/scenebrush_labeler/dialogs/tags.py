"""Asking for a photo's tag."""

from PySide6.QtWidgets import QInputDialog, QWidget

from scenebrush_labeler.state.session import Session
from scenebrush_labeler.state.tags import set_tag, tag_names

QUESTION = "A place, or any other kind of scene. Leave it empty for none:"


def ask(parent: QWidget, session: Session) -> None:
    choices = list(
        dict.fromkeys([session.library.tag_of(session.library.index)[0], *tag_names(session.project)])
    )
    tag, accepted = QInputDialog.getItem(parent, "Tag this photo", QUESTION, choices)
    if accepted:
        set_tag(session, tag)
