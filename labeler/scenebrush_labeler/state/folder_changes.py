"""Catching up with photos that were renamed or replaced, and with a reordered list of classes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from scenebrush.projects import Project, Work
from scenebrush.projects.catching_up import bind, catch_up, edited_alone, is_behind, unbound
from scenebrush.projects.set_aside import load_set_aside
from scenebrush_labeler.label_edits import Restore
from scenebrush_labeler.state.background import ignore
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.session import Session

NAMES_SHOWN = 5


class FolderChanges(QObject):
    def __init__(self, session: Session, tell: Callable[..., None]) -> None:
        """`tell` shows a message, and optionally a button with what it does."""
        super().__init__()
        self._session = session
        self._tell = tell
        self._checked: Project | None = None
        session.library.scanned.connect(self._check)
        session.library.photo_changed.connect(self._offer_labels)

    def _check(self) -> None:
        """Once for each project that is opened."""
        library, project = self._session.library, self._session.project
        if project and project is not self._checked:
            self._checked = project
            library.scanner.run(partial(_survey, project), partial(self._surveyed, project), self._gave_up)

    def _surveyed(self, project: Project, found: tuple[bool, bool, list[str]]) -> None:
        session, (behind, writes, changed) = self._session, found
        if project is not session.project:
            return
        if behind and (writes or session.library.trusts_names) and not session.chore.running:
            label = session.label
            if session.put_away():
                if writes and session.lock():
                    session.chore.on_thread(
                        "Following the photos", session.autosave.disk, lambda _: catch_up(project)
                    )
                session.label = label
                session.take_out(keep_history=False)
        session.library.trusts_names = False
        if project.has_store:
            session.library.scanner.run(partial(unbound, project), partial(self._bind_next, project), ignore)
        if changed and not (session.photo and session.photo.has_set_aside):
            more = f" and {len(changed) - NAMES_SHOWN:,} more" * (len(changed) > NAMES_SHOWN)
            self._tell(
                f"Turned or replaced after being labelled: {', '.join(changed[:NAMES_SHOWN])}{more}. "
                "Those labels are set aside. Go to each photo to take them back."
            )

    def _bind_next(self, project: Project, photos: list[Path], *_: object) -> None:
        """One at a time, so that saves come in between. A damaged file is named when its photo is shown."""
        if photos and project is self._session.project:
            photo, go_on = photos.pop(), partial(self._bind_next, project, photos)
            self._session.autosave.disk.run(partial(bind, project, photo), go_on, go_on)

    def _gave_up(self, error: Exception) -> None:
        self._session.library.trusts_names = False

    def _offer_labels(self) -> None:
        photo = self._session.photo
        if photo and photo.has_set_aside and not photo.touched:
            text = (
                f"{photo.path.name} was turned or replaced after it was labelled. Those labels are set aside."
            )
            self._tell(text, "Show them on this photo", partial(self._load, photo))

    def _load(self, photo: OpenPhoto) -> None:
        def loaded(work: Work) -> None:
            self._session.edit(Restore(work), photo=photo)
            self._session.remark.emit("Enter keeps these labels, and Undo sets them aside again.")

        load = partial(load_set_aside, photo.project, photo.path, photo.shape)
        self._session.autosave.disk.run(load, loaded, self._session.tell_error)


def _survey(project: Project) -> tuple[bool, bool, list[str]]:
    """Whether its files are behind; whether they may be moved unasked; the photos that have changed."""
    changed = {*project.dataset.matches().changed, *project.work_matches().changed}
    behind = is_behind(project)
    writes = behind and (project.has_store or bool(edited_alone(project)))
    return behind, writes, sorted(map(project.dataset.name_of, changed))
