"""Training the vote on a set of views."""

from collections.abc import Sequence

import numpy as np

from scenebrush.arrays import Floats
from scenebrush.boosting.vote import BATCH, WINDOWS, Vote, VoteFit, responses
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted
from scenebrush.textons.histograms import CELL
from scenebrush.training.descent import descend
from scenebrush.training.examples import choose_examples
from scenebrush.training.presets import Preset
from scenebrush.training.views import View

_MOST_PER_VIEW = 150
_FEWEST_STEPS = 50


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
    steps = max(_FEWEST_STEPS, preset.vote_passes * len(examples) // BATCH)
    return descend(
        lambda rows, own_rng: fit.steps(rows, steps, own_rng),
        steps,
        examples.held_out,
        rng,
        "Weighing textons",
        progress,
    )
