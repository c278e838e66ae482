"""The project's model: live learning, thorough training, and whether it is up to date."""

from collections.abc import Callable
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from scenebrush.errors import Cancelled
from scenebrush.projects import Project, masks_digest
from scenebrush_labeler.locations import PRETRAINED_STARTER, STARTER_KEY, STARTER_MODEL, STARTERS
from scenebrush_labeler.state.autosave import Autosave
from scenebrush_labeler.state.background import ignore
from scenebrush_labeler.state.history import new_version
from scenebrush_labeler.state.workers import Worker
from scenebrush_labeler.workers.model_file import CURRENT, TRAINED, ModelFile
from scenebrush_labeler.workers.process import Report
from scenebrush_labeler.workers.trainer import Trainer


class Job(Enum):
    LEARN = "Learning from your labels…"
    TRAIN = "Training thoroughly…"
    SUGGEST = "Looking for the most useful photo…"
    SORT = "Sorting the photos…"
    MEASURE = "Measuring quality…"
    LABEL = "Labelling all photos…"
    TAG = "Suggesting tags…"


class Learning(QObject):
    changed = Signal()
    model_changed = Signal(bool)
    """True if the user asked for the new model."""
    notice = Signal(str)
    remark = Signal(str)

    def __init__(self, worker: Worker, autosave: Autosave) -> None:
        super().__init__()
        self.live = True
        self.pretrained = False
        """Whether the starter model, and every model trained from now on, use pretrained features."""
        self.model: ModelFile | None = None
        self.job: Job | None = None
        self.report: Report | None = None
        self.obstacle = ""
        """Why live learning last failed."""
        self._worker = worker
        self._autosave = autosave
        self._project: Project | None = None
        self._start: ModelFile | None = None
        self._learned_from = self.masks = ""
        """The digest of the masks as they are now."""
        self._waiting: dict[Job, Callable[[Project], None]] = {}
        self._cancel: Callable[[], None] = ignore
        autosave.saved.connect(self.check_masks)

    @property
    def out_of_date(self) -> bool:
        return self.model is not None and self.masks != self._learned_from

    @property
    def is_starter(self) -> bool:
        return self.model is not None and self.model.path in STARTERS

    @property
    def features(self) -> str:
        return "pretrained" if self.pretrained else "textons"

    @property
    def is_long_job(self) -> bool:
        return any(self.wants(job) for job in Job if job is not Job.LEARN)

    def wants(self, job: Job) -> bool:
        return job is self.job or job in self._waiting

    def open(self, project: Project | None) -> None:
        self.cancel()
        self._project, self.obstacle = project, ""
        self.model = self._start = None
        if project:
            self._find_models(project)
            self._learned_from = self.masks = project.learned_from
            self.check_masks()
        self.changed.emit()

    def set_pretrained(self, pretrained: bool) -> None:
        self.pretrained = pretrained
        if self._project:
            self._find_models(self._project)
            self.model_changed.emit(True)
            if self.model != self._start and self._project.has_store:
                self.learn()
        self.changed.emit()

    def set_live(self, live: bool) -> None:
        self.live = live
        if not live:
            self._waiting.pop(Job.LEARN, None)
        elif self.masks != self._learned_from:
            self.learn()
        self.changed.emit()

    def learn(self) -> None:
        if self.live:
            self._want(Job.LEARN, self._learn)

    def train(self) -> None:
        self._want(Job.TRAIN, self._train)

    def ask(
        self, job: Job, done: Callable[[Any], object], call: Callable[[Project], tuple[Any, ...]]
    ) -> None:
        """Queue a job. When its turn comes, `call` gives the `Trainer`'s method and its arguments."""
        self._want(job, lambda project: self._submit(project, done, *call(project)))

    def model_loaded(self) -> None:
        """Take up the model that has been put in the store. It counts as up to date."""
        assert self._project
        self._start = _model_file(self._project.store / TRAINED)
        self._learned(self._project, self.masks)
        self.changed.emit()

    def cancel(self) -> None:
        self._waiting.clear()
        self._cancel()
        self.changed.emit()

    def _find_models(self, project: Project) -> None:
        from_starter = any(each.key.startswith(STARTER_KEY) for each in project.classes)
        starter = PRETRAINED_STARTER if self.pretrained else STARTER_MODEL
        self._start = _model_file(project.stored(TRAINED)) or _model_file(starter if from_starter else None)
        self.model = _model_file(project.stored(CURRENT)) or self._start

    def _want(self, job: Job, start: Callable[[Project], None]) -> None:
        self._waiting[job] = start
        self._autosave.after_saving(self._next)
        self.changed.emit()

    def _next(self) -> None:
        if self._waiting and self._autosave.unsaved and not self._autosave.error:
            self._autosave.after_saving(self._next)  # or the job would miss a later stroke that it stands for
        elif self.job is None and self._waiting and self._project:
            self.job = next(iter(self._waiting))
            self._waiting.pop(self.job)(self._project)
        self.changed.emit()

    def _learn(self, project: Project) -> None:
        learned = partial(self._learned, project)
        self._submit(
            project, learned, Trainer.learn, project.dataset, self._start, project.store, self.features
        )

    def _train(self, project: Project) -> None:
        def trained(masks: str) -> None:
            self._start = _model_file(project.store / TRAINED)
            self._learned(project, masks)
            self.remark.emit("Thorough training is done.")

        self._submit(project, trained, Trainer.train, project.dataset, project.store, self.features)

    def _submit(self, project: Project, done: Callable[[Any], object], *job: Any) -> None:
        def end(callback: Callable[[Any], object], result: Any) -> None:
            if project is self._project:
                callback(result)
            self.job = self.report = None
            self._autosave.after_saving(self._next)
            self.changed.emit()

        self._cancel = self._worker.submit(
            *job, done=partial(end, done), failed=partial(end, self._failed), progress=self._reported
        )

    def _learned(self, project: Project, masks: str) -> None:
        self.model, self.obstacle = _model_file(project.store / CURRENT), ""
        self._learned_from = project.learned_from = masks
        self._autosave.request(project.save_settings)
        self.model_changed.emit(self.job is not Job.LEARN)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            return
        if self.job is Job.LEARN:
            self.obstacle = str(error)
        else:
            self.notice.emit(str(error))

    def _reported(self, report: Report) -> None:
        self.report = report
        self.changed.emit()

    def check_masks(self) -> None:
        project = self._project

        def checked(masks: str) -> None:
            if project is self._project:
                self.masks = masks
                self._learned_from = self._learned_from or masks
                self.changed.emit()

        if project:
            self._autosave.disk.run(partial(masks_digest, project.dataset), checked, ignore)


def _model_file(path: Path | None) -> ModelFile | None:
    return ModelFile(path, new_version()) if path and path.exists() else None
