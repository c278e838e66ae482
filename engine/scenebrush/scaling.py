"""Moving images, masks and scores between sizes. Sizes are (height, width)."""

from math import sqrt
from typing import TypeVar

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Floats, Mask
from scenebrush.parallel import kernel

Size = tuple[int, int]
Pixels = TypeVar("Pixels", bound=np.ndarray)

_CHANNELS_AT_ONCE = 128  # OpenCV's limit


def size_of(array: np.ndarray) -> Size:
    return array.shape[0], array.shape[1]


def size_with(pixels: float, shape: tuple[int, ...], multiple: int = 1) -> Size:
    """The size of about `pixels` pixels that has the proportions of `shape`, in whole `multiple`s."""
    cells = max(1.0, pixels / multiple**2)
    height = min(max(sqrt(cells * shape[0] / shape[1]), 1), cells)
    return round(height) * multiple, round(cells / height) * multiple


def size_within(pixels: float, shape: tuple[int, ...]) -> Size:
    """The size of `shape`, shrunk if it has more than `pixels` pixels."""
    return (shape[0], shape[1]) if shape[0] * shape[1] <= pixels else size_with(pixels, shape)


def resize_image(image: Pixels, size: Size) -> Pixels:
    """Average when shrinking a lot, interpolate otherwise. An image of that size is returned as it is."""
    while image.shape[0] >= 4 * size[0] and image.shape[1] >= 4 * size[1]:
        image = halve(image)
    if size_of(image) == size:
        return image
    method = cv2.INTER_AREA if size[0] * size[1] < 0.64 * image.shape[0] * image.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(image, size[::-1], interpolation=method)  # type: ignore[return-value]


def resize_scores(scores: Floats, size: Size) -> Floats:
    """Bilinear, for (h, w, n) with any n."""
    if size_of(scores) == size:
        return scores
    parts = [
        cv2.resize(scores[..., start : start + _CHANNELS_AT_ONCE], size[::-1]).reshape(*size, -1)
        for start in range(0, scores.shape[2], _CHANNELS_AT_ONCE)
    ]
    return np.asarray(parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2), np.float32)


def resize_mask(mask: Mask, size: Size) -> Mask:
    """The label at the centre of each new pixel. Always a copy."""
    return np.asarray(cv2.resize(mask, size[::-1], interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)


def resize_strokes(mask: Mask, size: Size) -> Mask:
    """Like `resize_mask`, but a stroke thinner than a new pixel survives: over unlabelled pixels always, and
    over other labels if its class would otherwise be lost."""
    resized = resize_mask(mask, size)
    if (mask.shape[0] > size[0] or mask.shape[1] > size[1]) and (box := labelled_box(mask)):
        _rescue(np.ascontiguousarray(mask[box.slices]), box.top, box.left, *size_of(mask), resized)
    return resized


def labelled_box(mask: Mask) -> Box | None:
    """Round all that is not 255, if there is any. Work on strokes need look nowhere else."""
    rows = mask.min(axis=1, initial=UNLABELLED) != UNLABELLED
    return Box.spanning(rows, mask.min(axis=0) != UNLABELLED) if rows.any() else None


def halve(image: Pixels) -> Pixels:
    """OpenCV averages many times faster by exactly two. An odd last row or column is dropped."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    even = image[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


@kernel
def _rescue(patch: Mask, top: int, left: int, height: int, width: int, resized: Mask) -> None:
    """`patch` lies at (`left`, `top`) of a mask of `height` and `width`."""
    lost = np.ones(UNLABELLED + 1, np.bool_)
    for label in resized.ravel():
        lost[label] = False
    columns = (2 * np.arange(left, left + patch.shape[1]) + 1) * resized.shape[1] // (2 * width)
    for y in range(len(patch)):
        row, least = resized[(2 * (top + y) + 1) * resized.shape[0] // (2 * height)], np.uint8(UNLABELLED)
        for x in range(patch.shape[1]):
            least = min(least, patch[y, x])
        for x in range(patch.shape[1] if least != UNLABELLED else 0):
            label = patch[y, x]
            if label != UNLABELLED and (lost[label] or row[columns[x]] == UNLABELLED):
                row[columns[x]] = label
