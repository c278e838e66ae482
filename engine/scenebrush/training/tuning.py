"""Choosing the weights of the classifiers, the classes and the CRF on held-out photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from scipy.optimize import minimize

from scenebrush.arrays import UNLABELLED, Floats, Mask
from scenebrush.boosting.losses import softmax
from scenebrush.crf.inference import CrfWeights, infer
from scenebrush.crf.potentials import location_scores
from scenebrush.evaluation.metrics import Confusion
from scenebrush.models.model import crf_view
from scenebrush.parallel import each
from scenebrush.progress import Progress, counted
from scenebrush.scaling import resize_mask, resize_scores, size_of
from scenebrush.training.presets import Preset
from scenebrush.training.views import View

_MOST_PHOTOS = 72
_MOST_VALUES = 40_000_000  # in all the score maps held at once
_CELLS_PER_PHOTO = 1500
_PRESET_PHOTOS = 5  # the preset's own weights count as much as this many held-out photos
_CHANCE = 0.08  # the gain in merit that luck can bring on one photo; it falls with the root of their number


@dataclass(frozen=True)
class Tuning:
    mixture: tuple[float, ...]
    """The weight of each expert."""
    tilt: float
    """Each class's score gains its log frequency times this."""
    crf: CrfWeights


def tune(
    views: Sequence[View],
    ask_experts: Callable[[View], Sequence[Floats]],
    frequencies: Floats,
    locations: Floats,
    preset: Preset,
    progress: Progress,
) -> Tuning:
    """The experts, of which the trees are last, have not seen `views`: the photos with no variation."""
    classes = len(frequencies)
    most = np.clip(_MOST_VALUES // (views[0].labels(preset.layout.cell).size * classes), 4, _MOST_PHOTOS)
    views = [views[index] for index in np.unique(np.linspace(0, len(views) - 1, most).astype(int))]
    experts = each(ask_experts, views)
    truths = [view.labels(preset.layout.cell) for view in views]
    samples = each(lambda job: _sample(*job), zip(experts, truths, strict=True))
    sampled, labels = (
        np.hstack([scores for scores, _ in samples]),
        np.concatenate([own for _, own in samples]),
    )
    if not len(labels):
        return Tuning(preset.mixture, 0, preset.crf)
    fitted = _fit_mixture(sampled, labels, frequencies**-preset.rarity, preset.mixture)
    trust = len(views) / (len(views) + _PRESET_PHOTOS)
    mixture = (trust * fitted + (1 - trust) * np.array(preset.mixture)).astype(np.float32)
    mixed, prior = np.tensordot(mixture, sampled, 1), np.log(frequencies)

    def tilt_merit(tilt: float) -> float:
        confusion = Confusion.between(labels, (mixed + tilt * prior).argmax(axis=1), classes)
        return _merit(confusion) - 5 * _CHANCE / len(views) ** 0.5 * tilt**2

    tilt = max(np.linspace(-0.6, 0.6, 13).tolist(), key=tilt_merit)
    if not preset.crf_tuned:
        return Tuning(tuple(mixture.tolist()), tilt, preset.crf)
    for *coarse, scores in experts:
        scores *= mixture[-1]
        weighted = reduce(add, (weight * own for weight, own in zip(mixture, coarse, strict=False)))
        scores += resize_scores(weighted + tilt * prior, size_of(scores))
    crf = _choose_crf(
        views, [scores for *_, scores in experts], location_scores(locations), preset.crf, progress
    )
    return Tuning(tuple(mixture.tolist()), tilt, crf)


def _sample(experts: Sequence[Floats], truth: Mask) -> tuple[Floats, Mask]:
    """Each expert's scores, (experts, cells, classes), at some labelled cells, and the labels there."""
    cells = np.flatnonzero(truth != UNLABELLED)
    cells = cells[:: (len(cells) // _CELLS_PER_PHOTO) | 1]
    scores = [resize_scores(expert, size_of(truth)).reshape(truth.size, -1)[cells] for expert in experts]
    return np.array(scores), truth.ravel()[cells]


def _fit_mixture(scores: Floats, labels: Mask, class_weights: Floats, start: Sequence[float]) -> np.ndarray:
    """The weights under which the labels are likeliest. That also calibrates the probabilities."""
    weights = class_weights[labels] / class_weights[labels].sum()
    at_truth = np.arange(len(labels)), labels

    def loss(mixture: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(np.tensordot(mixture.astype(np.float32), scores, 1))
        value = -float(weights @ np.log(probabilities[at_truth]))
        probabilities[at_truth] -= 1
        return value, np.tensordot(scores, probabilities * weights[:, None], 2).astype(np.float64)

    return minimize(loss, start, jac=True, bounds=[(0, 2)] * len(start), options={"maxiter": 12}).x


def _choose_crf(
    views: Sequence[View], scores: Sequence[Floats], location: Floats, start: CrfWeights, progress: Progress
) -> CrfWeights:
    labs = each(lambda view: crf_view(view.original, view.mask.size), views)

    def merit(weights: CrfWeights) -> float:
        def judge(index: int) -> Confusion:
            total = scores[index] + weights.location * resize_scores(location, size_of(scores[index]))
            labels = infer(total, labs[index], weights)
            return Confusion.between(resize_mask(views[index].mask, size_of(labels)), labels, total.shape[2])

        return _merit(reduce(add, each(judge, range(len(views)))))

    trials = [
        lambda crf: replace(crf, contrast=start.contrast * 3, bias=start.bias * 3),
        lambda crf: replace(crf, contrast=start.contrast / 3, bias=start.bias / 3),
        lambda crf: replace(crf, colour=0),
        lambda crf: replace(crf, location=0),
    ]
    best, best_merit = start, merit(start)
    for trial in counted(trials, "Tuning", len(trials), progress):
        if (tried := merit(trial(best))) > best_merit + _CHANCE / len(views) ** 0.5:
            best, best_merit = trial(best), tried
    return best


def _merit(confusion: Confusion) -> float:
    return confusion.accuracy + confusion.class_average + confusion.mean_iou
