"""Putting the sky of another photo in."""

from functools import lru_cache
from math import ceil
from pathlib import Path

import cv2
import numpy as np

from scenebrush.arrays import Box, Floats
from scenebrush.edits.colour import exposed
from scenebrush.edits.fields import blurred
from scenebrush.edits.layers import Change, Layer
from scenebrush.edits.light import Space, mixed, roots
from scenebrush.images import Photo
from scenebrush.scaling import resize_image, size_within

_ROUGH = 0.06  # The range of lightness round a pixel of a thumbnail that clouds rarely reach
_LEAST_SKY = 0.15
_LONGEST_SIDE = 8000
_STRETCH = 1.5  # Clouds may be made this much taller before the sky is cropped at the sides.


def replace_sky(
    layer: Layer, photo: str, amount: float, stops: float, zoom: float, shift: float, horizon: float
) -> Change:
    """The other photo's sky covers the old one, and ends where the old one does."""
    levels, space, share = _sky_of(layer.matte.scene.read_other(Path(photo)))
    share = float(np.interp(horizon, [-100, 0, 100], [0.05, share, 1]))
    width, bottom = layer.matte.scene.box.right, layer.matte.bulk.bottom
    down = share * len(levels[0]) / bottom
    across = min(levels[0].shape[1] / width, _STRETCH * down) * 100 / zoom
    down = min(down * 100 / zoom, across)
    sky = levels[int(np.clip(np.log2(across / layer.frame.scale), 0, len(levels) - 1))]
    across, down = (step * len(sky) / len(levels[0]) for step in (across, down))
    left = (sky.shape[1] - across * width) * (0.5 + shift / 200)
    matrix = layer.space.from_srgb @ space.to_srgb

    def change(light: Floats, part: Box) -> Floats:
        xs = left + across * layer.frame.columns(part) - 0.5
        ys = share * len(sky) + down * (layer.frame.rows(part) - bottom) - 0.5
        new = _sampled(sky[: ceil(share * len(sky))], xs, ys)
        new = exposed(mixed(new, matrix), np.float32(2**stops))
        return np.asarray(cv2.addWeighted(new, amount / 100, light, 1 - amount / 100, 0), np.float32)

    return change


def _sampled(sky: Floats, xs: np.ndarray, ys: np.ndarray) -> Floats:
    """Bilinear, at evenly spaced columns and rows."""
    across, down = ((places[-1] - places[0]) / max(len(places) - 1, 1) for places in (xs, ys))
    matrix = np.array([[across, 0, xs[0]], [0, down, ys[0]]], np.float64)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    sampled = cv2.warpAffine(sky, matrix, (len(xs), len(ys)), flags=flags, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(sampled, np.float32)


@lru_cache(maxsize=1)
def _sky_of(photo: Photo) -> tuple[list[Floats], Space, float]:
    """A photo's light, halved again and again; its colour space; and the sky's share of its height."""
    space = Space.of(photo)
    levels = [space.decoded(photo.pixels, ceil(max(photo.pixels.shape) / _LONGEST_SIDE))]
    while min(levels[-1].shape[:2]) >= 64:
        levels.append(resize_image(levels[-1], (levels[-1].shape[0] // 2, levels[-1].shape[1] // 2)))
    return levels, space, _sky_share(resize_image(levels[0], size_within(60_000, levels[0].shape)))


def _sky_share(light: Floats) -> float:
    """How much of the height is above the land, which makes stronger edges in blue than clouds do."""
    blue = blurred(roots(light[..., 2]), 0.7)
    rough = cv2.morphologyEx(blue, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _ROUGH
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(rough.view(np.uint8))
    bottoms = boxes[:, cv2.CC_STAT_TOP] + boxes[:, cv2.CC_STAT_HEIGHT]
    large = (boxes[:, cv2.CC_STAT_WIDTH] > 0.4 * blue.shape[1]) & (bottoms > 0.3 * len(blue))
    rows = np.flatnonzero((rough & large[parts]).mean(axis=1) > 0.02)
    return max((rows[0] - 4) / len(blue), _LEAST_SKY) if len(rows) else 1.0
