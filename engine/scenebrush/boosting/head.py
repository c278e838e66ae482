"""The head: a small network from a patch's pretrained features to the classes in each quarter of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Floats, Ints
from scenebrush.boosting.losses import resolved, softmax
from scenebrush.parallel import kernel

QUARTERS = 4
BATCH = 256
_DROP = 0.3
_RATE = 1e-3
_WARM_UP = 10
_SAMPLE = 2000


@dataclass(frozen=True)
class Head:
    """Linear scores for the whole patch, plus scores for each quarter through one hidden layer."""

    first: Floats
    """(feature length + 1, classes + hidden units). The last row is the bias."""
    second: Floats
    """(hidden units, 4, classes). The quarters are in reading order."""
    weight: float = 1
    """How much its scores count beside the trees'."""

    def scores(self, patches: NDArray[np.float16]) -> Floats:
        """(2 * rows, 2 * columns, classes) from (rows, columns, feature length), before the weight."""
        rows, columns, length = patches.shape
        hidden, _, classes = self.second.shape
        both = patches.reshape(-1, length).astype(np.float32) @ self.first[:-1] + self.first[-1]
        quarters = np.maximum(both[:, classes:], 0) @ self.second.reshape(hidden, -1)
        scores = quarters.reshape(rows, columns, 2, 2, classes) + both[:, :classes].reshape(
            rows, columns, 1, 1, classes
        )
        return scores.transpose(0, 2, 1, 3, 4).reshape(2 * rows, 2 * columns, classes)

    @classmethod
    def mean(cls, heads: Sequence["Head"], weight: float) -> "Head":
        """One head whose scores are the mean of theirs. It has all their hidden units."""
        classes = heads[0].second.shape[2]
        linear = np.mean([head.first[:, :classes] for head in heads], axis=0)
        first = np.hstack([linear, *(head.first[:, classes:] for head in heads)])
        return cls(first, np.concatenate([head.second for head in heads]) / len(heads), weight)


class HeadFit:
    """Cross-entropy by Adam, with dropout on the features and on the hidden units."""

    def __init__(
        self,
        features: Sequence[NDArray[np.float16]],
        quarters: Ints,
        targets: Floats,
        offsets: Floats,
        weights: Floats,
        trust: Floats,
    ) -> None:
        """One of each for every example, but `trust`, which scales each feature once it is standardised.

        `offsets` are the scores that the head's are added to.
        """
        self._features, self._quarters = features, quarters
        self._targets, self._offsets, self._weights = targets, offsets, weights
        sample = np.array(features[:: max(1, len(features) // _SAMPLE)], np.float32)
        variance = sample.var(axis=0)
        self._mean, self._scale = (
            sample.mean(axis=0),
            trust * (variance + 0.1 * variance.mean() + 1e-3) ** -0.5,
        )

    def steps(self, rows: Ints, count: int, hidden: int, rng: np.random.Generator) -> Iterator[Head | None]:
        """Learn from the examples in `rows`: yields None after each of `count` steps, then the head."""
        length, classes = len(self._mean), self._targets.shape[1]
        first = np.zeros((3, length + 1, classes + hidden), np.float32)  # with Adam's two moments
        second = np.zeros((3, hidden, QUARTERS * classes), np.float32)
        first[0, :-1, classes:] = rng.uniform(-1, 1, (length, hidden)) / length**0.5
        kept = np.where(rng.random(2 * BATCH * length, np.float32) < _DROP, 0, 1 / (1 - _DROP)).astype(
            np.float32
        )

        def dropout(width: int) -> Floats:
            start = rng.integers(len(kept) - BATCH * width)
            return kept[start : start + BATCH * width].reshape(BATCH, width)

        batch, each = np.ones((BATCH, length + 1), np.float32), np.arange(BATCH)
        for step, picked in enumerate(np.resize(rng.permutation(rows), (count, BATCH)), 1):
            bits = np.array([self._features[row] for row in picked]).view(np.uint16)
            _load(bits, _FLOAT_OF_BITS, self._mean, self._scale, dropout(length), batch)
            both = batch @ first[0]
            gate = (both[:, classes:] > 0) * dropout(hidden)
            units, own = both[:, classes:] * gate, (each, self._quarters[picked])
            scores = both[:, :classes] + (units @ second[0]).reshape(BATCH, QUARTERS, classes)[own]
            probabilities = softmax(scores + self._offsets[picked])
            error = probabilities - resolved(self._targets[picked], probabilities)
            error *= self._weights[picked, None] / BATCH
            spread = np.zeros((BATCH, QUARTERS * classes), np.float32)
            spread.reshape(BATCH, QUARTERS, classes)[own] = error
            back = np.hstack([error, spread @ second[0].T * gate])
            rate = _RATE * (1 - (step - 1) / count) * min(1, step / _WARM_UP)
            _adam(first, batch.T @ back, rate, step)
            _adam(second, units.T @ spread, rate, step)
            yield None
        weights = first[0, :-1] * self._scale[:, None]
        yield Head(
            np.vstack([weights, first[0, -1] - self._mean @ weights]),
            second[0].reshape(hidden, QUARTERS, classes).copy(),
        )


_FLOAT_OF_BITS = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)  # numba has no float16


@kernel
def _load(
    bits: NDArray[np.uint16], floats: Floats, mean: Floats, scale: Floats, kept: Floats, batch: Floats
) -> None:
    for i in range(len(bits)):
        source, keep, target = bits[i], kept[i], batch[i]
        for j in range(len(source)):
            target[j] = (floats[source[j]] - mean[j]) * scale[j] * keep[j]


@kernel
def _adam(state: Floats, gradient: Floats, rate: float, step: int) -> None:
    """The weights into one unit share a step size. With one each, few photos teach far less."""
    weights, mean, square = state[0], state[1], state[2, 0]
    squares = np.zeros(gradient.shape[1], np.float32)
    for row in gradient:
        for j in range(len(row)):
            squares[j] += row[j] * row[j]
    square += np.float32(0.001) * (squares / len(gradient) - square)
    stride = rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
    strides = (stride / (np.sqrt(square) + 1e-8)).astype(np.float32)
    for i in range(len(gradient)):
        slopes, own, recent = gradient[i], weights[i], mean[i]
        for j in range(len(slopes)):
            # The small constant keeps idle units clear of denormal numbers, which are slow.
            recent[j] += np.float32(0.1) * (slopes[j] + np.float32(1e-15) - recent[j])
            own[j] -= strides[j] * recent[j]
