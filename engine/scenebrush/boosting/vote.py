"""The vote: every texton under a few fixed windows speaks for the classes, through linear weights.

Many weak votes recognise a scene better than the few strong filters that boosting would pick.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Floats, Ints
from scenebrush.boosting.losses import resolved, softmax
from scenebrush.parallel import each, kernel
from scenebrush.scaling import resize_scores
from scenebrush.textons.descriptors import STRIDE
from scenebrush.textons.dictionary import TextonMaps
from scenebrush.textons.histograms import CELL, integral_histogram, root_shares

_FAR = 10_000
_NEAR = [(0, 0, 1, 1), (-3, 0, 4, 1), (-1, -1, 2, 2), (-3, -3, 4, 4), (-7, -7, 8, 8)]
_SCENE = [(-_FAR, -_FAR, 0, _FAR), (1, -_FAR, _FAR, _FAR), (-_FAR, -_FAR, _FAR, _FAR)]
WINDOWS = np.array(_NEAR + _SCENE)
"""Top, left, bottom and right, in cells: the cell, a column and three squares; then all that is above, all
that is below, and the whole photo."""

_LEVELS = 255  # training keeps the responses as bytes
BATCH = 128
_DROP = 0.5
_DROP_SCENE = 0.5
_DROP_RUNS = 4  # a channel's textons are dropped in this many runs, so their number is a multiple of it
_RATE = 60.0
_DECAY = 0.01
_MOMENTUM = 0.9


@dataclass(frozen=True)
class Vote:
    windows: Ints
    weights: Floats
    """(channels, windows, textons, classes)."""
    biases: Floats
    """(windows, classes)."""

    def scores(self, textons: TextonMaps) -> Floats:
        """(rows, columns, classes), one row a cell. Wide windows change slowly, so they are interpolated."""
        rows, columns = (side * STRIDE // CELL for side in textons.shape[1:])
        lattices = [
            np.meshgrid(_lattice(rows, top, bottom), _lattice(columns, left, right), indexing="ij")
            for top, left, bottom, right in self.windows.tolist()
        ]

        def of_channel(channel: int) -> list[Floats]:
            integral = integral_histogram(textons[channel], self.weights.shape[2])
            return [
                root_shares(integral, window, ys.ravel(), xs.ravel()) @ weights
                for window, (ys, xs), weights in zip(
                    self.windows, lattices, self.weights[channel], strict=True
                )
            ]

        scores = np.tile(self.biases.sum(axis=0), (rows, columns, 1))
        for (ys, _), *votes in zip(lattices, *each(of_channel, range(len(textons))), strict=True):
            scores += resize_scores(np.sum(votes, axis=0).reshape(*ys.shape, -1), (rows, columns))
        return scores

    def weighted(self, near: float, scene: float) -> "Vote":
        """The vote with its near windows and its windows on the whole scene multiplied apart."""
        factors = np.repeat(np.array([near, scene], np.float32), [len(_NEAR), len(_SCENE)])
        return Vote(self.windows, self.weights * factors[:, None, None], self.biases * factors[:, None])

    @classmethod
    def mean(cls, votes: Sequence["Vote"]) -> "Vote":
        weights, biases = [vote.weights for vote in votes], [vote.biases for vote in votes]
        return cls(votes[0].windows, np.mean(weights, axis=0), np.mean(biases, axis=0))


def responses(textons: TextonMaps, size: int, ys: Ints, xs: Ints) -> NDArray[np.uint8]:
    """What `VoteFit` learns from at the given cells, (n, channels, windows, textons)."""
    found = np.empty((len(ys), len(textons), len(WINDOWS), size), np.uint8)
    for channel, map_ in enumerate(textons):
        integral = integral_histogram(map_, size)
        for index, window in enumerate(WINDOWS):
            found[:, channel, index] = root_shares(integral, window, ys, xs) * _LEVELS + 0.5
    return found


class VoteFit:
    """Multinomial logistic regression by stochastic gradient descent, with dropout."""

    def __init__(self, found: NDArray[np.uint8], targets: Floats, offsets: Floats, weights: Floats) -> None:
        """`targets` are class probabilities, and `offsets` the scores that the vote is added to."""
        self._layout = found.shape[1:]
        self._found = found.reshape(len(found), -1)
        self._targets, self._offsets, self._weights = targets, offsets, weights
        # A part at a time, which stays in the processor's cache.
        parts = np.hsplit(self._found[:: max(1, len(found) // 800)], found.shape[1] * found.shape[2])
        self._mean, variance = np.hstack(each(_moments, parts))
        # Halfway to standardising: rare textons count for more, but their noise is not blown up.
        scale = (np.sqrt(variance) + 0.01 * _LEVELS) ** -0.5
        self._scale = (scale / np.sqrt((variance * scale**2).mean() + 0.1)).astype(np.float32)

    def steps(self, rows: Ints, count: int, rng: np.random.Generator) -> Iterator[Vote | None]:
        """Learn from the examples in `rows`: yields None after each of `count` steps, then the vote."""
        features, classes = self._found.shape[1], self._targets.shape[1]
        channels, windows, _ = self._layout
        weights, velocity = np.zeros((2, classes, features), np.float32)
        bias = np.zeros(classes, np.float32)
        batch = np.empty((BATCH, features), np.float32)
        order = np.resize(rng.permutation(rows), (count, BATCH))
        for step, picked in enumerate(order):
            kept = rng.random((BATCH, channels, windows, _DROP_RUNS), np.float32) >= _DROP
            # The near windows must also manage alone, for photos whose scene says little.
            kept[rng.random(BATCH) < _DROP_SCENE, :, len(_NEAR) :] = False
            _load(self._found, picked, self._mean, self._scale / (1 - _DROP), kept.reshape(BATCH, -1), batch)
            probabilities = softmax(batch @ weights.T + bias + self._offsets[picked])
            error = probabilities - resolved(self._targets[picked], probabilities)
            error *= self._weights[picked, None] / BATCH
            rate = _RATE / features * (1 - step / count) * min(1, (step + 1) / 20)
            _descend(weights.ravel(), velocity.ravel(), (error.T @ batch).ravel(), rate)
            bias -= 30 * rate * error.sum(axis=0)
            yield None
        weights *= self._scale
        biases = -(weights * self._mean).reshape(classes, *self._layout).sum(axis=(1, 3)).T
        biases[0] += bias
        yield Vote(WINDOWS, np.ascontiguousarray(weights.T * _LEVELS).reshape(*self._layout, classes), biases)


def _moments(found: NDArray[np.uint8]) -> Floats:
    """The mean and the variance of each column."""
    values = found.astype(np.float32)
    return np.array([values.mean(axis=0), values.var(axis=0)])


def _lattice(cells: int, start: int, stop: int) -> Ints:
    """The cells along one axis at which a window from `start` to `stop` is evaluated."""
    count = 1 if start <= -cells and stop >= cells else -(-cells // min(max((stop - start) // 3, 1), 3))
    return ((np.arange(count) + 0.5) * cells / count).astype(np.int64)


@kernel
def _load(
    found: NDArray[np.uint8],
    picked: Ints,
    mean: Floats,
    scale: Floats,
    kept: NDArray[np.bool_],
    batch: Floats,
) -> None:
    length = found.shape[1] // kept.shape[1]
    for i in range(len(picked)):
        source, target = found[picked[i]], batch[i]
        for run in range(kept.shape[1]):
            keep = np.float32(kept[i, run])
            for j in range(run * length, (run + 1) * length):
                at = np.uint64(j)
                target[at] = (np.float32(source[at]) - mean[at]) * scale[at] * keep


@kernel
def _descend(weights: Floats, velocity: Floats, gradient: Floats, rate: float) -> None:
    for i in range(len(weights)):
        velocity[i] = np.float32(_MOMENTUM) * velocity[i] + gradient[i] + np.float32(_DECAY) * weights[i]
        weights[i] -= np.float32(rate) * velocity[i]
