"""Enlarging labels so that their borders follow the edges of the full-size photo."""

import numpy as np

from scenebrush.arrays import Floats, Image, Mask
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import resize_image, resize_mask, size_of

_SPREAD = 1.0  # of the weights by distance, in coarse pixels
_LIKENESS = (1 / (1 + np.arange(766) / 24) ** 3).astype(np.float32)  # by summed difference in R, G and B


def enlarge_labels(labels: Mask, image: Image) -> Mask:
    """`labels` at the size of `image`, doubled step by step.

    In each step a pixel near a border takes the label of the coarse pixels round it that it looks most
    like (joint bilateral upsampling), so the work follows the length of the borders.
    """
    if size_of(labels) == size_of(image):
        return labels.copy()
    if labels.shape[0] >= image.shape[0] and labels.shape[1] >= image.shape[1]:
        return resize_mask(labels, size_of(image))
    if image.shape[0] >= 3 * labels.shape[0] and image.shape[1] >= 3 * labels.shape[1]:
        coarse = resize_image(image, (image.shape[0] // 2, image.shape[1] // 2))
        labels = enlarge_labels(labels, coarse)
    else:
        coarse = resize_image(image, size_of(labels))
    fine, image = resize_mask(labels, size_of(image)), np.ascontiguousarray(image)
    in_parts(lambda start, stop: _vote(labels, coarse, image, _LIKENESS, fine, start, stop), len(fine))
    return fine


@kernel
def _vote(
    labels: Mask, coarse: Image, image: Image, likeness: Floats, fine: Mask, start: int, stop: int
) -> None:
    height, width = labels.shape
    centres = (np.arange(fine.shape[1]) + 0.5) * (width / fine.shape[1]) - 0.5
    lefts = np.floor(centres).astype(np.int64) - 1
    across = np.exp(-0.5 * ((lefts[:, None] + np.arange(4) - centres[:, None]) / _SPREAD) ** 2)
    mixed = np.empty(width + 1, np.uint8)
    column_mixed = np.empty(width, np.uint8)
    votes = np.zeros(256, np.float64)
    rows, last_top = np.zeros(4, np.int64), -9
    for y in range(start, stop):
        centre = (y + 0.5) * (height / fine.shape[0]) - 0.5
        top = int(np.floor(centre)) - 1
        down = np.exp(-0.5 * ((top + np.arange(4) - centre) / _SPREAD) ** 2)
        if top != last_top:
            last_top = top
            for i in range(4):
                rows[i] = min(max(top + i, 0), height - 1)
            a, b, c, d = labels[rows[0]], labels[rows[1]], labels[rows[2]], labels[rows[3]]
            for x in range(width):
                column_mixed[x] = (a[x] != b[x]) | (b[x] != c[x]) | (c[x] != d[x])
            for left in range(-2, width - 1):
                differs = 0
                for j in range(4):
                    x = min(max(left + j, 0), width - 1)
                    differs |= column_mixed[x] | (a[x] != a[max(left, 0)])
                mixed[left + 2] = differs
        for x in range(fine.shape[1]):
            if not mixed[lefts[x] + 2]:
                continue
            best = fine[y, x]
            for i in range(4):
                for j in range(4):
                    column = min(max(lefts[x] + j, 0), width - 1)
                    difference = np.int32(0)
                    for k in range(3):
                        difference += abs(np.int32(image[y, x, k]) - np.int32(coarse[rows[i], column, k]))
                    label = labels[rows[i], column]
                    votes[label] += down[i] * across[x, j] * likeness[difference]
                    if votes[label] > votes[best]:
                        best = label
            fine[y, x] = best
            for i in range(4):
                for j in range(4):
                    votes[labels[rows[i], min(max(lefts[x] + j, 0), width - 1)]] = 0
