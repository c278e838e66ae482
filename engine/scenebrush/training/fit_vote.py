"""Training the vote on a set of views."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from scenebrush.arrays import Floats
from scenebrush.boosting.vote import BATCH, WINDOWS, Vote, VoteFit, responses
from scenebrush.parallel import each, imap
from scenebrush.progress import Progress, counted
from scenebrush.textons.histograms import CELL
from scenebrush.training.examples import choose_examples
from scenebrush.training.presets import Preset
from scenebrush.training.views import View

_MOST_PER_VIEW = 150
_FEWEST_STEPS = 50
_STEPS_AT_ONCE = 25


def fit_vote(
    views: Sequence[View], class_weights: Floats, preset: Preset, rng: np.random.Generator, progress: Progress
) -> tuple[Vote, Vote]:
    """The vote of all the views, and one that never saw those that are held out."""
    count = min(preset.vote_examples, _MOST_PER_VIEW * len(views))
    examples = choose_examples(views, CELL, count, class_weights, rng)
    found = np.empty((len(examples), len(views[0].textons), len(WINDOWS), preset.textons), np.uint8)

    def measure(index: int) -> None:
        part = examples.of(index)
        found[part] = responses(views[index].textons, preset.textons, examples.ys[part], examples.xs[part])

    list(counted(imap(measure, range(len(views))), "Counting textons", len(views), progress))
    fit = VoteFit(found, examples.targets, examples.offsets, examples.weights)
    subsets = [np.arange(len(examples))]
    if examples.held_out.any():
        subsets.append(np.flatnonzero(~examples.held_out))
    steps = max(_FEWEST_STEPS, preset.vote_passes * len(examples) // BATCH)
    runs = [fit.steps(rows, steps, own) for rows, own in zip(subsets, rng.spawn(len(subsets)), strict=True)]
    turns = range(0, steps + 1, _STEPS_AT_ONCE)
    for _ in counted(turns, "Weighing textons", len(turns), progress):
        last = each(lambda run: list(islice(run, _STEPS_AT_ONCE))[-1], runs)
    assert last[0] and last[-1]
    return last[0], last[-1]
