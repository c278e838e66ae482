"""Boosting in blocks: a few trees are grown on a weighted sample, then applied to every example."""

from dataclasses import dataclass

import numpy as np

from scenebrush.arrays import Floats, Ints
from scenebrush.boosting.filters import Filters
from scenebrush.boosting.lanes import padded
from scenebrush.boosting.losses import exponential, multinomial
from scenebrush.boosting.splits import Bytes, add_leaves, best_splits, leaf_values, sum_by_leaf
from scenebrush.boosting.trees import Trees
from scenebrush.parallel import each, in_parts, kernel

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Growth:
    """How trees are grown."""

    depth: int
    shared: bool
    """JointBoost: stumps whose step a set of classes shares, under the exponential loss."""
    rate: float
    damping: float
    """Added to each leaf's curvature, as a share of all the examples' weight."""
    block: int
    """Trees grown on one sample."""
    sample: int
    tried: int
    """Filters drawn for a block."""
    shortlist: int
    """The best of them, which every level of every tree tries."""
    wildcards: int = 0
    """Others that a level tries, drawn afresh: a filter may pay only in combination."""


@dataclass(frozen=True)
class Pool:
    """Candidate filters, and their binned response at every example, (filters, examples)."""

    filters: Filters
    thresholds: Floats
    bins: Bytes


class Booster:
    def __init__(self, targets: Floats, scores: Floats, weights: Floats, growth: Growth) -> None:
        """`targets` are class probabilities and `scores` the start."""
        self.weights = weights
        """May change between blocks. Examples of weight 0 are only scored."""
        self._targets, self._growth = targets, growth
        self._classes = targets.shape[1]
        self._scores = padded(scores)
        self._loss = exponential if growth.shared else multinomial
        self._damping = growth.damping * float(weights.sum())

    @property
    def scores(self) -> Floats:
        return self._scores[:, : self._classes]

    def grow_block(self, pool: Pool, rng: np.random.Generator) -> Trees:
        growth = self._growth
        rows, weights = self._draw(rng)
        tried = np.sort(rng.permutation(len(pool.filters))[: growth.tried])
        bins = np.empty((len(tried), len(rows)), np.uint8)
        in_parts(
            lambda start, stop: _gather(pool.bins, tried[start:stop], rows, bins[start:stop]), len(tried)
        )
        scores, targets = self._scores[rows], self._targets[rows]
        moments = padded(np.zeros((len(rows), 2 * self._classes), np.float32))
        questions = np.empty((2, growth.block, growth.depth), np.int64)
        leaves = np.empty((growth.block, 2**growth.depth, self._classes), np.float32)
        shortlist = None
        for tree in range(growth.block):
            self._weigh(scores, targets, weights, moments)
            reached = np.zeros(len(rows), np.uint8)
            if shortlist is None:
                gains, _ = self._search(bins, np.arange(len(bins)), moments, reached, 0)
                shortlist = np.argsort(-gains, kind="stable")[: growth.shortlist]
            for level in range(growth.depth):
                candidates = np.append(shortlist, rng.integers(len(bins), size=growth.wildcards))
                gains, cuts = self._search(bins, candidates, moments, reached, level)
                best = gains.argmax()
                questions[:, tree, level] = tried[candidates[best]], cuts[best]
                reached |= (bins[candidates[best]] > int(cuts[best])).view(np.uint8) << level
            totals = sum_by_leaf(moments, reached, 2**growth.depth)
            leaves[tree] = growth.rate * leaf_values(totals, self._classes, self._damping, growth.shared)
            add_leaves(scores, reached, padded(leaves[tree]))
        asked, cuts = questions
        self._apply(pool.bins, asked, cuts, padded(leaves))
        return Trees(pool.filters[asked], pool.thresholds[asked, cuts], leaves)

    def _draw(self, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """A sample that favours the examples that are still wrong, and weights that make up for that."""

        def pull(start: int) -> Floats:
            part = slice(start, start + _ROWS_AT_ONCE)
            return np.einsum("ij->i", np.abs(self._loss(self.scores[part], self._targets[part])[0]))

        pulls = np.concatenate(each(pull, range(0, len(self._targets), _ROWS_AT_ONCE)), dtype=np.float64)
        pulls = (pulls + 0.1 * pulls.mean() + 1e-9) * self.weights
        chances = np.minimum(pulls * (self._growth.sample / pulls.sum()), 1)
        rows = np.flatnonzero(rng.random(len(chances)) < chances)
        return rows, (self.weights[rows] / chances[rows]).astype(np.float32)

    def _weigh(self, scores: Floats, targets: Floats, weights: Floats, moments: Floats) -> None:
        classes = self._classes
        slopes, curvatures = self._loss(np.ascontiguousarray(scores[:, :classes]), targets)
        np.multiply(slopes, weights[:, None], out=moments[:, :classes])
        np.multiply(curvatures, weights[:, None], out=moments[:, classes : 2 * classes])

    def _search(
        self, bins: Bytes, candidates: Ints, moments: Floats, reached: Bytes, level: int
    ) -> tuple[Floats, Ints]:
        totals = sum_by_leaf(moments, reached, 2**level)
        settings = self._classes, self._damping, self._growth.shared
        parts = in_parts(
            lambda start, stop: best_splits(
                bins, candidates[start:stop], moments, reached, totals, *settings
            ),
            len(candidates),
        )
        return np.concatenate([gains for gains, _ in parts]), np.concatenate([cuts for _, cuts in parts])

    def _apply(self, bins: Bytes, asked: Ints, cuts: Ints, leaves: Floats) -> None:
        def apply(start: int) -> None:
            part = slice(start, start + _ROWS_AT_ONCE)
            answers = (bins[:, part][asked] > cuts[..., None].astype(np.uint8)).view(np.uint8)
            reached = (answers << np.arange(asked.shape[1], dtype=np.uint8)[:, None]).sum(1, np.uint8)
            for tree in range(len(leaves)):
                add_leaves(self._scores[part], reached[tree], leaves[tree])

        each(apply, range(0, len(self._targets), _ROWS_AT_ONCE))


@kernel
def _gather(bins: Bytes, filters: Ints, rows: Ints, gathered: Bytes) -> None:
    for f in range(len(filters)):
        source, target = bins[filters[f]], gathered[f]
        for i in range(len(rows)):
            target[i] = source[np.uint64(rows[i])]
