"""One frame's labels as a potential on another frame."""

from collections.abc import Sized

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Floats, Image, Mask, checked_image
from scenebrush.datasets.mask_file import values_in
from scenebrush.errors import ScenebrushError
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import resize_mask, size_of
from scenebrush.video.motion import Motion, flow_view

_PIXELS = 480 * 360
_STRENGTH = 12
"""What it costs to go against labels that were followed for certain: more than a model's usual margin."""
_LEAST_TRUST = 0.15
"""What is new in a frame most likely continues what is beside it."""
_REACH, _SPREAD = 2, 1.3  # of the vote, in pixels
_ALIKE_LEVELS = 2.5
_PATCH = 2


def carried_scores(
    previous_image: Image, previous_labels: Mask, image: Image, classes: Sized
) -> Floats | None:
    """The previous frame's labels, moved to `image`, as log scores for `segment(..., carried=)`.

    They are (h, w, classes), and equal where the previous frame had no label. After a scene cut, or with no
    labels, there is nothing to carry and the result is None.
    """
    previous_image, image = checked_image(previous_image), checked_image(image)
    present = labels_in(previous_labels, previous_image, classes)
    if not present or Motion(flow_view(previous_image, shape=image.shape), flow_view(image)).is_cut:
        return None
    before, now = flow_view(previous_image, _PIXELS, image.shape), flow_view(image, _PIXELS)
    motion, size = Motion(before, now, fine=True), size_of(now)
    labels, sources = resize_mask(previous_labels, size), motion.sources(size)
    looks = _surroundings(before), _surroundings(now)
    scores = np.zeros((*size, len(classes)), np.float32)
    in_parts(lambda start, stop: _vote(labels, *looks, sources, scores, start, stop), len(scores))
    scores *= _STRENGTH * np.maximum(motion.trust_on(size), _LEAST_TRUST)
    return scores


def labels_in(labels: Mask, image: Image, classes: Sized) -> set[int]:
    """Those of a previous frame's mask, which is checked."""
    size = size_of(image)
    if not isinstance(labels, np.ndarray) or labels.dtype != np.uint8 or labels.shape != size:
        raise ScenebrushError(f"The previous frame's labels must be uint8, of its shape {size}.")
    present = set(values_in(labels)) - {UNLABELLED}
    if present and max(present) >= len(classes):
        raise ScenebrushError(f"The previous frame has the label {max(present)}, which is not a class.")
    return present


def _surroundings(image: Image) -> np.ndarray:
    """Each pixel's colour and the mean colours on its four sides, (h, w, 15)."""
    near, far = _PATCH, 2 * _PATCH
    soft = np.pad(cv2.blur(image, (3, 3)), ((near, near), (near, near), (0, 0)), "edge")
    inner = slice(near, -near)
    return np.dstack([image, soft[:-far, inner], soft[far:, inner], soft[inner, :-far], soft[inner, far:]])


@kernel
def _vote(
    labels: Mask, before: Image, now: Image, sources: Floats, scores: Floats, start: int, stop: int
) -> None:
    """Pixels round where each one came from vote for their labels, the more the more they look like it.

    That mends flow which is a pixel or two out. A score is a class's share of the votes less the winner's.
    """
    height, width, depth = now.shape
    votes = np.zeros(UNLABELLED + 1, np.float32)
    for y in range(start, stop):
        for x in range(width):
            from_x, from_y = (
                min(max(sources[y, x, 0], 0), width - 1),
                min(max(sources[y, x, 1], 0), height - 1),
            )
            row, column = int(from_y + 0.5), int(from_x + 0.5)
            top, bottom = max(row - _REACH, 0), min(row + _REACH + 1, height)
            left, right = max(column - _REACH, 0), min(column + _REACH + 1, width)
            best, mixed = labels[row, column], False
            for i in range(top, bottom):
                for j in range(left, right):
                    mixed |= labels[i, j] != best
            if not mixed:
                if best != UNLABELLED:
                    scores[y, x] = -1
                    scores[y, x, best] = 0
                continue
            votes[:], total = 0, 0.0
            for i in range(top, bottom):
                for j in range(left, right):
                    difference = np.int32(0)
                    for k in range(depth):
                        difference += abs(np.int32(now[y, x, k]) - np.int32(before[i, j, k]))
                    nearness = np.exp(-((i - from_y) ** 2 + (j - from_x) ** 2) / (2 * _SPREAD**2))
                    weight = nearness / (1 + (difference / (depth * _ALIKE_LEVELS)) ** 2) ** 2
                    votes[labels[i, j]] += weight
                    total += weight
                    if votes[labels[i, j]] > votes[best]:
                        best = labels[i, j]
            if best != UNLABELLED:
                for label in range(scores.shape[2]):
                    scores[y, x, label] = (votes[label] - votes[best]) / total
