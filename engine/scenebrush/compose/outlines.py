"""Making rough labels good enough to cut along."""

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask
from scenebrush.compose.blending import continued, in_floats
from scenebrush.compose.regions import parts, union
from scenebrush.datasets import ClassList
from scenebrush.distances import depth_in
from scenebrush.edits.fields import ramp
from scenebrush.edits.light import Space
from scenebrush.edits.recipe import Target
from scenebrush.edits.scene import Scene
from scenebrush.edits.softening import soft_region
from scenebrush.images import Photo
from scenebrush.scaling import resize_image, resize_mask, size_of, size_within

_ROUGHNESS = 0.03  # how far labels may be from the true border, as a share of the long side
_SKY_COLOUR = 0.06
_TRIMMING_PIXELS = 100_000
_MATTE_CLASSES = ClassList.named(["rest", "sky", "object", "vegetation"])


def matte(image: Image, area: Flags, sky: Flags | None = None) -> Floats:
    """The share of each pixel that belongs to `area`. With `sky`, it is foliage that sky shows through."""
    name = "object" if sky is None else "vegetation"
    labels = np.where(area, np.uint8(_MATTE_CLASSES.id_of(name)), np.uint8(0) if sky is None else sky)
    scene = Scene(Photo(image), Space(), labels, _MATTE_CLASSES, {})
    share = in_floats(soft_region(scene, Target(classes=(name,))))
    attached = union((part for part in parts(share > 0.5, 1e-4) if area[part].mean() > 0.5), area.shape)
    return share * ramp(depth_in(~attached), 4, 2)


def closed(labels: Mask, image: Image, is_sky: Flags, is_thing: Flags) -> Mask:
    """Unlabelled rims round things and along the skyline are shared out along the photo's edges."""
    blank, radius = labels == UNLABELLED, _ROUGHNESS * max(labels.shape)
    markers = np.pad(np.where(blank, 0, labels.astype(np.int32) + 1), 1)
    flooded = cv2.watershed(np.pad(image, ((1, 1), (1, 1), (0, 0)), "edge"), markers)[1:-1, 1:-1]
    flooded = np.where(flooded > 0, flooded, cv2.dilate(flooded.astype(np.int16), np.ones((3, 3), np.uint8)))
    rims = (depth_in(depth_in(blank) < radius) > 1.5 * radius) & is_thing[(flooded - 1).astype(np.uint8)]
    numbers, from_sky = cv2.connectedComponents(blank.astype(np.uint8))[1], depth_in(~is_sky[labels])
    skyline = np.isin(numbers, np.unique(numbers[from_sky < 2])) & (from_sky < 3 * radius)
    return np.where(blank & (rims | skyline) & (flooded > 0), flooded - 1, labels).astype(np.uint8)


def with_all_sky(labels: Mask, image: Image, is_sky: Flags) -> Mask:
    """The sky spreads over what has its colour beside it, which would be a halo against another sky."""
    sky = is_sky[labels]
    if not (core := depth_in(sky) > _ROUGHNESS * max(labels.shape)).any():
        return labels
    colours = in_floats(image)
    alike = np.abs(colours - continued(colours, core)).max(axis=2) < _SKY_COLOUR
    near = depth_in(~sky) < 2 * _ROUGHNESS * max(labels.shape)
    numbers = cv2.connectedComponents((sky | (alike & near)).astype(np.uint8), connectivity=4)[1]
    return np.where(np.isin(numbers, np.unique(numbers[sky])) & ~sky, labels[sky][0], labels)


def trimmed(image: Image, area: Flags) -> Flags:
    """Without the background that a loose outline takes in (GrabCut). The spine of every limb stays."""
    reach = round(_ROUGHNESS * max(area.shape))
    whole = Box.whole(area.shape)
    near = (Box.around(area) or whole).grown(reach).clipped(whole).slices
    size = size_within(_TRIMMING_PIXELS, area[near].shape)
    small = resize_mask(area[near].astype(np.uint8), size) > 0
    if min(small.sum(), (~small).sum()) < 50:
        return area
    depth = depth_in(small)
    thickness = cv2.dilate(depth, np.ones((9, 9), np.uint8))
    core = small & ((depth > reach * size[0] / len(area[near])) | (depth >= 0.9 * thickness))
    marks = np.select([core, small], [cv2.GC_FGD, cv2.GC_PR_FGD], cv2.GC_BGD).astype(np.uint8)
    cv2.setRNGSeed(0)
    models = np.zeros((2, 1, 65))
    cv2.grabCut(
        resize_image(image[near], size), marks, (0, 0, 0, 0), models[0], models[1], 2, cv2.GC_INIT_WITH_MASK
    )
    result = area.copy()
    result[near] &= resize_mask((marks == cv2.GC_PR_BGD).astype(np.uint8), size_of(area[near])) == 0
    return result
