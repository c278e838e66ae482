"""Tags for whole photos: the user's, and those that are suggested from them."""

from dataclasses import dataclass

from scenebrush.projects import Project
from scenebrush_labeler.state.learning import Job
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.trainer import Trainer


@dataclass(eq=False)
class Tagging:
    """One step of undo. It holds the tags that the project does not have now."""

    session: Session
    project: Project
    photo_name: str
    tags: dict[str, str]
    suggested: dict[str, str]

    def swap(self) -> None:
        project = self.project
        self.tags, project.tags = project.tags, self.tags
        self.suggested, project.suggested_tags = project.suggested_tags, self.suggested
        _changed(self.session, project)
        tag = project.tags.get(self.photo_name)
        self.session.remark.emit(f"{self.photo_name} has {f'the tag “{tag}”' if tag else 'no tag'}.")

    def undo(self) -> None:
        self.swap()
        self.session.recent.taken_back(self)

    def redo(self) -> None:
        self.swap()
        self.session.recent.made_again(self)


def tag_names(project: Project | None) -> list[str]:
    return sorted({*project.tags.values()}) if project else []


def set_tag(session: Session, tag: str) -> None:
    """An empty tag removes the photo's."""
    project, library = session.project, session.library
    if project and session.lock():
        name, tag = project.dataset.name_of(library.photos[library.index]), tag.strip()
        tags = {photo: each for photo, each in (project.tags | {name: tag}).items() if each}
        in_use = set(tags.values())
        suggested = {
            photo: each for photo, each in project.suggested_tags.items() if photo != name and each in in_use
        }
        if (tags, suggested) != (project.tags, project.suggested_tags):
            tagging = Tagging(session, project, name, tags, suggested)
            tagging.swap()
            session.recent.note(tagging)


def suggest_tags(session: Session) -> None:
    project, learning = session.project, session.learning
    if len(tag_names(project)) < 2:
        session.notice.emit("Give at least two different tags first, each to one photo or a few.")
        return

    def done(result: tuple[dict[str, str], list[str]]) -> None:
        assert project
        suggested, problems = result
        in_use = tag_names(project)
        project.suggested_tags = {
            photo: tag for photo, tag in suggested.items() if photo not in project.tags and tag in in_use
        }
        _changed(session, project)
        session.remark.emit(f"Suggested tags for {len(project.suggested_tags):,} photos.")
        if problems:
            session.notice.emit(f"{len(problems):,} photos could not be tagged. The first: {problems[0]}")

    def call(project: Project) -> tuple[object, ...]:
        return Trainer.suggest_tags, project.dataset, project.tags, project.sequence, learning.features

    if session.lock():
        learning.ask(Job.TAG, done, call)


def _changed(session: Session, project: Project) -> None:
    session.autosave.request(project.save_settings)
    session.library.tags_changed.emit()
