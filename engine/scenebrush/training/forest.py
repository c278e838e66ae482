"""Training the vote and the trees on views, and joining them into a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenebrush.arrays import Floats, Ints
from scenebrush.boosting.trees import Trees
from scenebrush.boosting.vote import Vote
from scenebrush.datasets import ClassList
from scenebrush.models.model import NEVER_SEEN, Model
from scenebrush.parallel import single_blas
from scenebrush.progress import Progress
from scenebrush.textons.dictionary import Dictionary
from scenebrush.training.examples import frequencies_of
from scenebrush.training.fit_trees import TreeFit
from scenebrush.training.fit_vote import fit_vote
from scenebrush.training.presets import Preset
from scenebrush.training.tuning import Tuning, tune
from scenebrush.training.views import Variation, View

_JUDGED_SHARE = 2 / 3
"""Of the rounds. The rest also learn from the held-out photos."""


@dataclass
class Forest:
    """Classifiers that each learn from their own views. Their scores are averaged, so they merge into one.

    The first member's held-out views decide the number of rounds and all weights.
    """

    classes: ClassList
    areas: Ints
    """Of each class, in all the data."""
    locations: Floats
    preset: Preset
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._votes: list[Vote] = []
        self._trees: list[Trees] = []
        self._curve: list[tuple[float, float, float]] = []
        self._tuning = Tuning(self.preset.mixture, 0, self.preset.crf)

    def add_member(self, views: Sequence[View], progress: Progress) -> None:
        preset, frequencies = self.preset, frequencies_of(self.areas)
        class_weights = frequencies**-preset.rarity
        judges = [view for view in views if view.held_out and view.variation == Variation()]
        rounds = len(self._trees[0]) if self._trees else preset.rounds_for(len(views))
        with single_blas():
            if preset.vote_examples:
                vote, judged_vote = fit_vote(views, class_weights, preset, self.rng, progress)
                self._votes.append(vote)
            fit = TreeFit(views, class_weights, preset, self.rng)

            def report() -> None:
                progress("Boosting", min(fit.rounds, rounds), rounds)

            if judges:
                while fit.rounds < _JUDGED_SHARE * rounds and not fit.levelled_off:
                    fit.grow(report)
                rounds = min(rounds, round(fit.rounds / _JUDGED_SHARE))
                self._tuning = tune(
                    judges, judged_vote, fit.trees, frequencies, self.locations, preset, progress
                )
                fit.release()
            while fit.rounds < rounds:
                fit.grow(report)
        self._trees.append(fit.trees)
        self._curve = self._curve or fit.curve

    def model(self, pixels: int, dictionaries: tuple[Dictionary, ...], prior: Model | None = None) -> Model:
        near, scene, boosted = self._tuning.mixture
        trees = Trees.joined(self._trees)
        known = self.areas > 0
        if prior:
            known = known | prior.knows(self.classes)
        balance = np.where(known, self._tuning.tilt * np.log(frequencies_of(self.areas)), NEVER_SEEN)
        return Model(
            classes=self.classes,
            pixels=pixels,
            dictionaries=dictionaries,
            vote=Vote.mean(self._votes).weighted(near, scene) if self._votes else None,
            layout=self.preset.layout,
            trees=replace(trees, leaves=trees.leaves * np.float32(boosted / len(self._trees))),
            balance=balance.astype(np.float32),
            locations=self.locations,
            crf=self._tuning.crf,
            curve=np.array(self._curve, np.float32).reshape(-1, 3),
            prior=prior,
        )
