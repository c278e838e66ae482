"""What boosting minimises, as the slope and curvature that a Newton step needs for each class."""

import numpy as np

from scenebrush.arrays import Floats

_FLOOR = -30.0  # keeps exponentials clear of denormal numbers, which are slow
_MORE_THAN_ONE = 1.01


def softmax(scores: Floats) -> Floats:
    """Probabilities along the last axis."""
    odds = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), _FLOOR))
    odds /= (odds @ np.ones(odds.shape[-1], np.float32))[..., None]
    return odds


def resolved(targets: Floats, probabilities: Floats) -> Floats:
    """`targets` as class probabilities.

    A row that sums to more than 1 allows several classes. They share it by their present `probabilities`,
    each weighed by its entry.
    """
    is_partial = targets @ np.ones(targets.shape[1], np.float32) > _MORE_THAN_ONE
    if not is_partial.any():
        return targets
    shares = targets * probabilities
    return np.where(is_partial[:, None], shares / shares.sum(axis=1, keepdims=True), targets)


def multinomial(scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Cross-entropy: all classes compete."""
    probabilities = softmax(scores)
    return resolved(targets, probabilities) - probabilities, probabilities * (1 - probabilities)


def exponential(scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """JointBoost's loss, each class against the rest: weights exp(-z H) for z = 1 or -1."""
    signs = 2 * targets - 1
    weights = np.exp(np.clip(-signs * scores, _FLOOR, 10))
    return signs * weights, weights
