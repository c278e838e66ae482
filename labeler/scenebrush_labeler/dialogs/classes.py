"""Questions about classes. Apart from adding and finding, they are about the current one."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QInputDialog, QWidget

from scenebrush.projects import Kind
from scenebrush_labeler.state.session import Session

BY_NAME = "as its name says"


def add(parent: QWidget, session: Session) -> None:
    name, accepted = QInputDialog.getText(parent, "Add a class", "Name of the new class:")
    if accepted and name.strip():
        session.class_editor.add(name)


def find(parent: QWidget, session: Session) -> None:
    """Choose the shortest name that has the text in it, so that a whole name always finds itself."""
    text, accepted = QInputDialog.getText(parent, "Find a class", "Any part of its name:")
    if not accepted:
        return
    names = session.classes.names
    if matches := [name for name in names if text.strip().casefold() in name.casefold()]:
        session.choose(names.index(min(matches, key=len)))
    else:
        session.remark.emit(f"No class has “{text}” in its name.")


def rename(parent: QWidget, session: Session) -> None:
    old = session.classes[session.label].name
    name, accepted = QInputDialog.getText(parent, "Rename the class", "New name:", text=old)
    if accepted and name.strip() not in ("", old):
        session.class_editor.rename(name)


def recolour(parent: QWidget, session: Session) -> None:
    colour = QColorDialog.getColor(
        QColor(*session.classes[session.label].colour), parent, "Colour of the class"
    )
    if colour.isValid():
        session.class_editor.recolour((colour.red(), colour.green(), colour.blue()))


def merge(parent: QWidget, session: Session) -> None:
    names = session.classes.names
    others = names[: session.label] + names[session.label + 1 :]
    title = f"Merge “{names[session.label]}”"
    name, accepted = QInputDialog.getItem(
        parent, title, "In every photo, its pixels become:", others, 0, False
    )
    if accepted:
        session.class_editor.merge_into(names.index(name))


def set_kind(parent: QWidget, session: Session) -> None:
    assert session.project
    kinds, current = [BY_NAME, *Kind], session.classes[session.label]
    chosen = kinds.index(session.project.kinds.get(current.key, BY_NAME))
    kind, accepted = QInputDialog.getItem(parent, f"Kind of “{current.name}”", "It is:", kinds, chosen, False)
    if accepted:
        session.class_editor.set_kind(None if kind == BY_NAME else Kind(kind))
