"""Distances within a region, and from it."""

import cv2
import numpy as np

from scenebrush.arrays import Flags, Floats


def depth_in(region: Flags) -> Floats:
    """How far each pixel is from the nearest one outside the region."""
    return np.minimum(cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 5), np.float32(1e6))


def within(region: Flags, distance: float) -> Flags:
    """The pixels that are no further than `distance` from the region."""
    return depth_in(~region) <= distance if region.any() else region
