"""The colour space in which distances are as they look."""

import cv2
import numpy as np

from scenebrush.arrays import Floats, Image


def to_lab(image: Image) -> Floats:
    """CIELab, (H, W, 3): lightness 0 to 100, and the two colour axes within about 110 of 0."""
    return np.asarray(cv2.cvtColor(image * np.float32(1 / 255), cv2.COLOR_RGB2Lab), np.float32)
