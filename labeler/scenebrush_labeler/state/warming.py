"""Compiles what training and edit mode need while nothing more urgent does."""

from PySide6.QtCore import QObject

from scenebrush.edits import EFFECTS
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.assistant import Assistant
from scenebrush_labeler.workers.trainer import Trainer


class Warming(QObject):
    """Clicks come first, then training, then effects. Entering edit mode does not wait for the others."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._effects = sorted(EFFECTS, key=lambda name: bool(EFFECTS[name].kinds))
        """Those that are still to do. The ones for any class come first, and compile what all need."""
        self._workers = session.workers
        self._begun = False
        session.corrector.ready.connect(self._warm_trainer)
        session.editing.mode_changed.connect(self._begin_effects)

    def _warm_trainer(self) -> None:
        self._workers.trainer.submit(Trainer.warm_up, done=lambda _: self._begin_effects())

    def _begin_effects(self) -> None:
        if not self._begun:
            self._begun = True
            self._next_effect()

    def _next_effect(self, _: object = None) -> None:
        """One at a time, so that the assistant's other jobs come in between."""
        if self._effects:
            self._workers.assistant.submit(Assistant.rehearse, self._effects.pop(0), done=self._next_effect)
