"""Scores from a confusion matrix. Pixels that the truth leaves unlabelled never count."""

from dataclasses import dataclass

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Ints, Mask

BORDER_WIDTH = 4
_AT_ONCE = 1 << 19  # pixels: counting widens each to eight bytes


@dataclass(frozen=True)
class Confusion:
    counts: Ints
    """Pixels by true class (rows) and given class (columns). One more column holds any other label."""

    @classmethod
    def between(cls, truth: Mask, labels: Mask, classes: int) -> "Confusion":
        counts, truth, labels = np.zeros((256, 256), np.int64), truth.ravel(), labels.ravel()
        for start in range(0, truth.size, _AT_ONCE):
            true, given = (mask[start : start + _AT_ONCE] for mask in (truth, labels))
            pairs = true.astype(np.uint16) * 256 + np.minimum(given, classes)
            counts += np.bincount(pairs, minlength=counts.size).reshape(counts.shape)
        return cls(counts[:classes, : classes + 1].copy())

    @classmethod
    def empty(cls, classes: int) -> "Confusion":
        return cls(np.zeros((classes, classes + 1), np.int64))

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(self.counts + other.counts)

    def without_last(self) -> "Confusion":
        """The last class counts as any other label."""
        return Confusion(np.column_stack([self.counts[:-1, :-2], self.counts[:-1, -2:].sum(axis=1)]))

    @property
    def pixels(self) -> Ints:
        """Of each true class."""
        return self.counts.sum(axis=1)

    @property
    def accuracy(self) -> float:
        """The share of pixels that are right; NaN if there are none."""
        return float(self.counts.trace() / self.pixels.sum()) if self.pixels.any() else np.nan

    @property
    def recalls(self) -> np.ndarray:
        """NaN for a class that the truth does not have."""
        return self._over(self.pixels)

    @property
    def ious(self) -> np.ndarray:
        return self._over(self.pixels + self.counts.sum(axis=0)[:-1] - self.counts.diagonal())

    @property
    def class_average(self) -> float:
        return float(np.nanmean(self.recalls))

    @property
    def mean_iou(self) -> float:
        return float(np.nanmean(self.ious))

    def _over(self, totals: Ints) -> np.ndarray:
        return np.where(self.pixels > 0, self.counts.diagonal() / np.maximum(totals, 1), np.nan)


def near_borders(truth: Mask, width: int = BORDER_WIDTH) -> Flags:
    """The labelled pixels within `width` pixels, across or down, of a change of label."""
    square = np.ones((2 * width + 1, 2 * width + 1), np.uint8)
    return (cv2.dilate(truth, square) != cv2.erode(truth, square)) & (truth != UNLABELLED)
