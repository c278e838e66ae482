"""A user who always clicks deepest inside the largest mistake, and gives its true class."""

import cv2
import numpy as np

from scenebrush import UNLABELLED, Box
from scenebrush.arrays import Mask


def next_click(labels: Mask, truth: Mask) -> tuple[int, int, int] | None:
    """(x, y, class) deepest inside the wrongly labelled area of any one true class, if there is any."""
    wrong = (labels != truth) & (truth != UNLABELLED)
    best, click = 0.0, None
    for label in np.flatnonzero(np.bincount(truth[wrong])).tolist():
        area = wrong & (truth == label)
        box = Box.around(area)
        depth = cv2.distanceTransform(
            np.pad(area[box.slices], 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
        )
        _, deepest, _, (x, y) = cv2.minMaxLoc(depth)
        if deepest > best:
            best, click = deepest, (box.left + x - 1, box.top + y - 1, label)
    return click


def accuracy(labels: Mask, truth: Mask) -> float:
    return float((labels == truth)[truth != UNLABELLED].mean())


def object_iou(labels: Mask, truth: Mask) -> float:
    found, real = (labels == 1) & (truth != UNLABELLED), truth == 1
    return np.count_nonzero(found & real) / np.count_nonzero(found | real)
