"""Training the head on a set of views."""

from collections.abc import Sequence

import numpy as np

from scenebrush.arrays import Floats
from scenebrush.boosting.head import BATCH, Head, HeadFit
from scenebrush.models.planes import grid_size
from scenebrush.pretrained import dino
from scenebrush.progress import Progress
from scenebrush.training.descent import descend
from scenebrush.training.examples import choose_examples
from scenebrush.training.presets import Preset
from scenebrush.training.sources import class_areas
from scenebrush.training.views import Variation, View

_CELL = 4
_MOST_PER_VIEW = 2000
_FEWEST_STEPS = 50
_ENOUGH_PHOTOS = 15


def fit_head(
    views: Sequence[View], class_weights: Floats, preset: Preset, rng: np.random.Generator, progress: Progress
) -> tuple[Head, Head]:
    """The head of all the views, and one that never saw those that are held out."""
    count = min(preset.head_steps * BATCH, _MOST_PER_VIEW * len(views))
    examples = choose_examples(views, _CELL, count, class_weights, rng)
    features, quarters = [], []
    for index, view in enumerate(views):
        assert view.patches is not None
        part, (rows, columns) = examples.of(index), grid_size(view.textons, _CELL)
        ys = (2 * examples.ys[part] + 1) * view.patches.shape[0] // rows  # in quarters of patches
        xs = (2 * examples.xs[part] + 1) * view.patches.shape[1] // columns
        flat = list(view.patches.reshape(-1, view.patches.shape[2]))
        features += [flat[at] for at in (ys // 2 * view.patches.shape[1] + xs // 2).tolist()]
        quarters.append(ys % 2 * 2 + xs % 2)
    trust = np.ones(dino.LENGTH, np.float32)
    trust[: -dino.WIDTH] = _trust_in_early_layers(views, len(class_weights))
    fit = HeadFit(
        features, np.concatenate(quarters), examples.targets, examples.offsets, examples.weights, trust
    )
    steps = int(np.clip(3 * len(examples) // BATCH, _FEWEST_STEPS, preset.head_steps))
    return descend(
        lambda rows, own_rng: fit.steps(rows, steps, preset.head_units, own_rng),
        steps,
        examples.held_out,
        rng,
        "Weighing features",
        progress,
    )


def _trust_in_early_layers(views: Sequence[View], classes: int) -> float:
    """They tell one cow from another, which misleads until a class has been seen in several photos."""
    photos = np.sum(
        [class_areas(view.mask, classes) > 0 for view in views if view.variation == Variation()], axis=0
    )
    return float(np.clip((np.median(photos[photos > 0]) / _ENOUGH_PHOTOS) ** 2, 0.15, 1))
