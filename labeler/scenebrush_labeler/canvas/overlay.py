"""The labels of one screen area, in colour. The truth is solid, a selection faint, a prediction hatched."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import UNLABELLED, Box, Flags, Mask, blank_mask, put
from scenebrush.datasets import ClassList
from scenebrush.evidence import FREE, OUTLINED
from scenebrush.projects import IGNORED, Work
from scenebrush_labeler.canvas.render import sample
from scenebrush_labeler.canvas.viewport import Viewport
from scenebrush_labeler.state.layers import Look, ids_with
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.stroke import Stroke

PREDICTED, HATCH, ACCEPTED, PAINTED, BORDER, VOID, VOID_HATCH = range(7)
STRENGTHS = np.array([0.7, 2.1, 1.45, 2.8, 5, 2.5, 2.5])
HATCH_SPACING = 9
DOUBT_COLOUR = (255, 0, 200)


class Overlay:
    def __init__(self, classes: ClassList, look: Look) -> None:
        self._look = look
        table = np.zeros((len(STRENGTHS), 256, 4))
        table[..., :3] = classes.palette()
        if not look.outlines_only:
            table[BORDER] = (table[BORDER] + 255) / 2  # pale, or green on grass would have no edge
        table[VOID], table[VOID_HATCH], table[..., 3] = 30, 255, 255
        table *= (1 - (1 - look.opacity) ** STRENGTHS)[:, None, None]
        table[:VOID, [UNLABELLED, *ids_with(look.hidden, classes)]] = 0
        if look.outlines_only:
            table[:BORDER] = 0
        self._colours = _packed(table)
        self._doubt = _packed(np.linspace(0, 0.8, 256)[:, None] * (*DOUBT_COLOUR, 255))

    def labels(
        self, photo: OpenPhoto, stroke: Stroke | None, viewport: Viewport, area: Box, ratio: float
    ) -> NDArray:
        """Premultiplied RGBA, with a line where the label changes. Ids are sampled, never blended."""
        rows, columns = viewport.pixels_under(area.grown(1))
        base, strokes, labels, ignored = (
            blank_mask((len(rows), len(columns))) if name in photo.blank else sample(layer, rows, columns)
            for name, layer in photo.work.layers.items()
            if name != "held"
        )
        evidence = photo.work.evidence
        held = sample(evidence.held, rows, columns) if evidence.clicks else None
        painted, void = strokes != UNLABELLED, ignored == IGNORED
        truth = painted | (base != UNLABELLED)
        if not self._look.truth:
            put(labels, UNLABELLED, truth)
            void[:] = False
        if not self._look.prediction:
            put(labels, UNLABELLED, ~truth if held is None else ~truth & (held == FREE))
        if stroke:
            under = sample(stroke.where, rows, columns)
            if stroke.label is None:
                void |= under
            else:
                put(labels, stroke.label, under)
                painted, truth, void = painted | under, truth | under, void & ~under
        hatch = _hatch(area.grown(1), ratio)
        kinds = hatch if held is None else hatch * (held == FREE)
        kinds = np.maximum(kinds, truth.view(np.uint8) * np.uint8(ACCEPTED)) + painted.view(np.uint8)
        inner, kinds, border = labels[1:-1, 1:-1], kinds[1:-1, 1:-1], _borders(labels)
        if held is not None and not evidence.finished:
            border |= _borders(held == OUTLINED)
        kinds = np.maximum(kinds, border.view(np.uint8) * np.uint8(BORDER))
        if void.any():
            put(kinds, hatch[1:-1, 1:-1] + VOID, void[1:-1, 1:-1])
        return self._colours.take(kinds.astype(np.uint16) << 8 | inner)

    def uncertainty(self, work: Work, entropy: Mask, viewport: Viewport, area: Box) -> NDArray:
        """Premultiplied RGBA: the more the model doubts, the stronger. The truth is not in doubt."""
        rows, columns = viewport.pixels_under(area)
        y, x = (
            ((along + 0.5) * cells / side - 0.5).astype(np.float32)
            for along, cells, side in zip((rows, columns), entropy.shape, work.shape, strict=True)
        )
        xs, ys = np.meshgrid(x, y)
        doubt = np.asarray(cv2.remap(entropy, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
        for layer in (work.evidence.base, work.evidence.strokes, work.ignored):
            doubt *= sample(layer, rows, columns) == UNLABELLED
        return self._doubt.take(doubt.view(np.uint8))


def _borders(values: NDArray) -> Flags:
    """Where a pixel differs from a neighbour, for all but the outermost."""
    inner = values[1:-1, 1:-1]
    border = (inner != values[:-2, 1:-1]) | (inner != values[2:, 1:-1])
    return border | (inner != values[1:-1, :-2]) | (inner != values[1:-1, 2:])


def _hatch(area: Box, ratio: float) -> Mask:
    """1 on thin diagonal lines, which depend only on the position on screen."""
    width = max(round(ratio), 1)
    diagonals = np.arange(area.top + area.left, area.bottom + area.right - 1) // width % HATCH_SPACING == 0
    return np.lib.stride_tricks.sliding_window_view(diagonals.view(np.uint8), area.shape[1])


def _packed(table: NDArray) -> NDArray[np.uint32]:
    return table.round().astype(np.uint8).view(np.uint32).ravel()
