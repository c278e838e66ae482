"""Boosting on a set of views."""

from collections.abc import Callable, Sequence

import numpy as np

from scenebrush.arrays import Floats
from scenebrush.boosting.booster import Booster, Pool
from scenebrush.boosting.filters import (
    choose_thresholds,
    integrate,
    random_filters,
    respond,
    spanning,
    to_bins,
)
from scenebrush.boosting.trees import Trees
from scenebrush.models.planes import PLACE_NAMES
from scenebrush.parallel import each, imap
from scenebrush.training.examples import choose_examples, choose_lines
from scenebrush.training.presets import Preset
from scenebrush.training.views import View

_MOST_PER_VIEW = 1000
_CELLS_PER_LINE = 4  # a preset's examples, for each that a separable classifier gets
_PILOT_VIEWS = 24
_PILOT_EXAMPLES = 1000
_CURVE_POINTS = 25
_WORTHWHILE = 0.002  # the gain in held-out accuracy that the last third of the rounds must have brought


class TreeFit:
    """Grows trees a block at a time. The held-out views are only scored, until they are `release`d."""

    def __init__(
        self,
        views: Sequence[View],
        class_weights: Floats,
        preset: Preset,
        rng: np.random.Generator,
        axis: int | None = None,
    ) -> None:
        """With an `axis`, the trees are separable: they classify whole columns (0) or rows (1)."""
        self._views, self._preset, self._rng, self._axis = views, preset, rng, axis
        cell, count = preset.layout.cell, min(preset.examples, _MOST_PER_VIEW * len(views))
        if axis is None:
            examples = choose_examples(views, cell, count, class_weights, rng)
        else:
            examples = choose_lines(views, cell, axis, count // _CELLS_PER_LINE, len(class_weights), rng)
            if not preset.growth.shared:  # these compete for one probability
                examples.targets[:] /= examples.targets.sum(axis=1, keepdims=True)
        self._examples = examples
        self._judged = examples.held_out
        self._booster = Booster(
            examples.targets, examples.offsets, examples.weights * ~self._judged, preset.growth
        )
        self._pool: Pool | None = None
        self._blocks: list[Trees] = []
        self.curve: list[tuple[float, float, float]] = []
        """Rounds, accuracy on the examples being learned, and accuracy on the held-out ones."""

    @property
    def rounds(self) -> int:
        return len(self._blocks) * self._preset.growth.block

    @property
    def trees(self) -> Trees:
        return Trees.joined(self._blocks)

    @property
    def levelled_off(self) -> bool:
        held_out = [point[2] for point in self.curve]
        earlier = 2 * len(held_out) // 3
        return earlier >= 4 and max(held_out[earlier:]) < max(held_out[:earlier]) + _WORTHWHILE

    def release(self) -> None:
        self._judged = np.zeros_like(self._judged)
        self._booster.weights = self._examples.weights

    def grow(self, tick: Callable[[], None]) -> None:
        """Add one block. `tick` is called often, so that the caller can cancel."""
        preset = self._preset
        blocks = preset.rounds // preset.growth.block
        if self._pool is None or len(self._blocks) % -(-blocks // preset.pools) == 0:
            self._pool = None  # frees its memory first
            self._pool = self._draw_pool(tick)
        self._blocks.append(self._booster.grow_block(self._pool, self._rng))
        if len(self._blocks) % -(-blocks // _CURVE_POINTS) == 0:
            targets, best = self._examples.targets, self._booster.scores.argmax(axis=1)
            right = targets[np.arange(len(best)), best] == targets.max(axis=1)
            learned, judged = (
                right[part].mean() if part.any() else np.nan for part in (~self._judged, self._judged)
            )
            self.curve.append((self.rounds, learned, judged))
        tick()

    def _draw_pool(self, tick: Callable[[], None]) -> Pool:
        preset, examples = self._preset, self._examples
        layout = preset.layout
        names = layout.names(preset.textons, [""] * examples.targets.shape[1])
        usable = np.flatnonzero([preset.positional or name not in PLACE_NAMES for name in names])
        filters = random_filters(
            preset.pool, len(usable), preset.reach // layout.cell, layout.kind != "textons", self._rng
        )
        filters[:, 0] = usable[filters[:, 0]]
        if self._axis is not None:
            filters = spanning(filters, self._axis)

        def measure(index: int, most: int = len(examples)) -> Floats:
            ys, xs = examples.ys[examples.of(index)], examples.xs[examples.of(index)]
            step = -(-len(ys) // most)
            integrals = integrate(self._views[index].planes(layout, preset.textons), 0)
            return respond(integrals, filters, ys[::step].copy(), xs[::step].copy())

        filled = np.flatnonzero(np.diff(examples.starts))
        pilots = self._rng.permutation(filled)[:_PILOT_VIEWS].tolist()
        thresholds = choose_thresholds(
            np.hstack(each(lambda index: measure(index, _PILOT_EXAMPLES // len(pilots)), pilots))
        )
        bins = np.empty((len(filters), len(examples)), np.uint8)
        for _ in imap(
            lambda index: to_bins(measure(index), thresholds, bins, examples.starts[index]), filled.tolist()
        ):
            tick()
        return Pool(filters, thresholds, bins)
