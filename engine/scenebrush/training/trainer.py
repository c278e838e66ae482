"""The one trainer: textons, then the vote and the trees, then the weights that join them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenebrush.arrays import Floats, Ints
from scenebrush.boosting.trees import Trees
from scenebrush.boosting.vote import Vote
from scenebrush.datasets import ClassList, Dataset
from scenebrush.errors import ScenebrushError
from scenebrush.models.model import NEVER_SEEN, Model
from scenebrush.parallel import imap, single_blas
from scenebrush.progress import Progress, counted, silent
from scenebrush.textons.descriptors import Appearance
from scenebrush.textons.dictionary import Dictionary, textonize
from scenebrush.training.dictionaries import fit_dictionaries
from scenebrush.training.examples import frequencies_of
from scenebrush.training.fit_trees import TreeFit
from scenebrush.training.fit_vote import fit_vote
from scenebrush.training.holdout import forest_parts, hold_out
from scenebrush.training.presets import PRESETS, Preset
from scenebrush.training.sources import gather, nothing_painted
from scenebrush.training.survey import SCALES, survey
from scenebrush.training.tuning import Tuning, tune
from scenebrush.training.views import Variation, View

_MEMBER_PIXELS = 1000 * SCALES[0]
"""A member of the forest holds its photos in memory: at most this many pixels of them."""
_JUDGED_SHARE = 2 / 3
"""Of the rounds. The rest also learn from the held-out photos."""


def train(
    datasets: Dataset | Sequence[Dataset],
    preset: str | Preset = "default",
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Learn from every labelled pixel of the datasets. Classes of one name are one class.

    The same seed gives the same model on any number of threads. `progress` may raise `Cancelled`.
    """
    datasets = [datasets] if isinstance(datasets, Dataset) else list(datasets)
    if isinstance(preset, str):
        if preset not in PRESETS:
            raise ScenebrushError(f'There is no preset "{preset}". Choose from: {", ".join(PRESETS)}.')
        preset = PRESETS[preset]
    if seed < 0:
        raise ScenebrushError(f"The seed must be 0 or more, not {seed}.")
    classes, sources = gather(datasets)
    found = survey(sources, len(classes), preset.finest, progress)
    if not found.sources:
        raise nothing_painted(datasets)
    rng = np.random.default_rng(seed)
    forest = Forest(classes, found.areas.sum(axis=0), found.locations, preset, rng)
    parts = forest_parts(len(found.sources), _MEMBER_PIXELS // found.pixels)
    dictionaries: tuple[Dictionary, ...] = ()
    for number, part in enumerate(parts, 1):
        report = progress if len(parts) == 1 else _prefixed(f"Part {number} of {len(parts)}: ", progress)
        own = [found.sources[index] for index in part]
        read = imap(lambda source: (source.image(found.pixels), source.mask(found.pixels)), own)
        images, masks = zip(*counted(read, "Reading photos", len(own), report), strict=True)
        dictionaries = dictionaries or fit_dictionaries(images, preset, rng, report)
        held = hold_out(images, found.areas[part]) & (preset.tuned and number == 1)
        copies = np.clip(round(preset.views * SCALES[0] / found.pixels / len(own)), 1, preset.copies)
        jobs = [(index, Variation.draw(copy, rng)) for index in range(len(own)) for copy in range(copies)]

        def view(job: tuple[int, Variation]) -> View:
            index, variation = job
            textons = textonize(Appearance(variation.image(images[index])), dictionaries)  # noqa: B023
            return View(images[index], masks[index], variation, textons, bool(held[index]))  # noqa: B023

        forest.add_member(list(counted(imap(view, jobs), "Finding textons", len(jobs), report)), report)
    return forest.model(found.pixels, dictionaries)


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


def _prefixed(prefix: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(prefix + stage, done, total)
