"""Training the classifiers on views, and joining them into a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenebrush.arrays import Floats, Ints
from scenebrush.boosting.head import Head
from scenebrush.boosting.trees import Trees
from scenebrush.boosting.vote import Vote
from scenebrush.datasets import ClassList
from scenebrush.datasets.classes import NONE_OF_THESE
from scenebrush.models.model import NEVER_SEEN, Model, added
from scenebrush.parallel import each, single_blas
from scenebrush.progress import Progress
from scenebrush.textons.dictionary import Dictionary
from scenebrush.training.examples import frequencies_of
from scenebrush.training.fit_head import fit_head
from scenebrush.training.fit_trees import TreeFit
from scenebrush.training.fit_vote import fit_vote
from scenebrush.training.presets import Preset
from scenebrush.training.tuning import Tuning, tune
from scenebrush.training.views import Variation, View

_JUDGED_SHARE = 2 / 3
"""Of the rounds. The rest also learn from the held-out photos."""


@dataclass(frozen=True)
class Member:
    """Classifiers that learned from one set of views."""

    vote: Vote | None
    head: Head | None
    trees: Trees
    tuning: Tuning
    curve: list[tuple[float, float, float]]


@dataclass(frozen=True)
class Forest:
    """What its members share. Their scores are averaged, so they merge into one model.

    The first member's held-out views decide the number of rounds and all weights.
    """

    classes: ClassList
    """They may end with `NONE_OF_THESE`."""
    areas: Ints
    """Of each class, in all the data."""
    locations: Floats
    preset: Preset

    def fit_member(
        self, views: Sequence[View], rng: np.random.Generator, progress: Progress, rounds: int = 0
    ) -> Member:
        """`rounds` are the first member's, for those that follow it."""
        preset, frequencies = self.preset, frequencies_of(self.areas)
        class_weights = frequencies**-preset.rarity
        rounds = rounds or preset.rounds_for(len(views))
        vote = judged_vote = head = None
        with single_blas():
            if preset.vote_examples:
                vote, judged_vote = fit_vote(views, class_weights, preset, rng, progress)
            if preset.head_steps:
                head, judged_head = fit_head(views, class_weights, preset, rng, progress)
                views = each(lambda view: _with_beliefs(view, judged_head), views)
            axes = (0, 1) if preset.separable else (None,)
            fits = [TreeFit(views, class_weights, preset, rng, axis) for axis in axes]

            def report() -> None:
                progress("Boosting", min(sum(fit.rounds for fit in fits), rounds), rounds)

            tuning = Tuning(preset.mixture, 0, preset.crf)
            if judges := [view for view in views if view.held_out and view.variation == Variation()]:
                (fit,) = fits
                while fit.rounds < _JUDGED_SHARE * rounds and not fit.levelled_off:
                    fit.grow(report)
                rounds = min(rounds, round(fit.rounds / _JUDGED_SHARE))
                experts = self._experts(judged_vote, fit.trees)
                tuning = tune(judges, experts, frequencies, self.locations, preset, progress)
                fit.release()
            for fit in fits:
                while fit.rounds * len(fits) < rounds:
                    fit.grow(report)
        return Member(vote, head, Trees.joined([fit.trees for fit in fits]), tuning, fits[0].curve)

    def model(
        self,
        members: Sequence[Member],
        pixels: int,
        dictionaries: tuple[Dictionary, ...],
        prior: Model | None = None,
    ) -> Model:
        tuning = members[0].tuning
        *others, boosted = tuning.mixture
        votes = [member.vote for member in members if member.vote]
        heads = [member.head for member in members if member.head]
        trees = Trees.joined([member.trees for member in members])
        known = self.areas > 0
        if prior:
            known = known | prior.knows(self.classes)
        balance = np.where(known, tuning.tilt * np.log(frequencies_of(self.areas)), NEVER_SEEN)
        return Model(
            classes=ClassList(each for each in self.classes if each != NONE_OF_THESE),
            pixels=pixels,
            dictionaries=dictionaries,
            vote=Vote.mean(votes).weighted(*others) if votes else None,
            layout=self.preset.layout,
            trees=replace(trees, leaves=trees.leaves * np.float32(boosted / len(members))),
            balance=balance.astype(np.float32),
            locations=self.locations,
            crf=tuning.crf,
            curve=np.array(members[0].curve, np.float32).reshape(-1, 3),
            prior=prior,
            head=Head.mean(heads, *others) if heads else None,
            has_none=self.classes[-1] == NONE_OF_THESE,
        )

    def _experts(self, vote: Vote | None, trees: Trees) -> Callable[[View], list[Floats]]:
        """Each expert's scores for a view, in the order of the mixture."""
        votes = [vote.weighted(1, 0), vote.weighted(0, 1)] if vote else []
        return lambda view: [
            *(one.scores(view.textons) for one in votes),
            *([] if view.prior is None else [view.prior]),
            trees.scores(view.planes(self.preset.layout, self.preset.textons)).copy(),
        ]


def _with_beliefs(view: View, head: Head) -> View:
    assert view.patches is not None
    return replace(view, prior=added(head.scores(view.patches), view.prior))
