"""Where to work next, and what the model can say about the project as a whole."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from scenebrush.arrays import Box
from scenebrush_labeler.state.learning import Job
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.queue import Order
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.trainer import Quality, Trainer


class Advisor(QObject):
    doubt_found = Signal(object)
    measured = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.quality: Quality | None = None
        self._session = session
        session.project_changed.connect(self._measured)

    def suggest_region(self) -> None:
        session = self._session

        def found(photo: OpenPhoto, box: Box | None) -> None:
            if box is None:
                session.remark.emit("No part of this photo stands out as uncertain.")
            elif photo is session.photo:
                self.doubt_found.emit(box)

        if session.photo:
            session.corrector.find_doubt(session.photo, found)

    def suggest_photo(self) -> None:
        session, library = self._session, self._session.library

        def found(path: Path) -> None:
            session.remark.emit(f"The model has most to learn from {path.name}.")
            library.select(library.photos.index(path))

        if photos := list(filter(library.is_untouched, library.photos)):
            learning = session.learning
            learning.ask(Job.SUGGEST, found, lambda _: (Trainer.most_useful_photo, learning.model, photos))
        else:
            session.remark.emit("Every photo has labels.")

    def next_unfinished(self) -> None:
        if (index := self._session.queue.next_unfinished()) is None:
            self._session.remark.emit("No other photo in the list is unfinished.")
        else:
            self._session.library.select(index)

    def toggle_flag(self) -> None:
        session, library, project = self._session, self._session.library, self._session.project
        if project and session.lock():
            project.flagged ^= {project.dataset.name_of(library.photos[library.index])}
            session.autosave.request(project.save_settings)
        library.reviews_changed.emit()

    def sort(self, order: Order) -> None:
        learning, queue = self._session.learning, self._session.queue
        if order is Order.NAME:
            queue.sort(order, {})
        elif learning.model is None:
            self._session.remark.emit(
                "That order needs a model. Paint a stroke of each class, or Train thoroughly."
            )
        else:
            method: Callable[..., dict[Path, float]]
            method = Trainer.uncertainties if order is Order.UNCERTAINTY else Trainer.disagreements
            learning.ask(
                Job.SORT,
                lambda scores: queue.sort(order, scores),
                lambda project: (method, learning.model, project.dataset),
            )

    def measure(self) -> None:
        learning = self._session.learning
        learning.ask(
            Job.MEASURE, self._measured, lambda project: (Trainer.measure, project.dataset, learning.features)
        )

    def label_all(self, folder: Path) -> None:
        session, learning = self._session, self._session.learning

        def done(result: tuple[int, list[str]]) -> None:
            written, problems = result
            failed = f" {len(problems):,} failed. The first: {problems[0]}" if problems else ""
            session.notice.emit(f"Wrote the model's labels for {written:,} photos to {folder}.{failed}")

        learning.ask(
            Job.LABEL, done, lambda project: (Trainer.label_all, learning.model, project.source, folder)
        )

    def _measured(self, quality: Quality | None = None) -> None:
        self.quality = quality
        self.measured.emit()
