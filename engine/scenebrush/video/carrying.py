"""One frame's labels as a potential on another frame."""

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Floats, Image, Mask
from scenebrush.datasets import ClassList
from scenebrush.scaling import resize_image, resize_mask, size_within


def carried_scores(
    previous_image: Image, previous_labels: Mask, image: Image, classes: ClassList
) -> Floats | None:
    size = size_within(480 * 360, image.shape)
    a, b = (cv2.cvtColor(resize_image(each, size), cv2.COLOR_RGB2GRAY) for each in (image, previous_image))
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(a, b, None)
    flow += np.indices(size)[::-1].transpose(1, 2, 0)
    moved = cv2.remap(
        resize_mask(previous_labels, size), flow, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )[..., None]
    return np.where((moved == np.arange(len(classes))) | (moved == UNLABELLED), 0, -6).astype(np.float32)
