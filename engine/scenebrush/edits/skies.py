"""Putting the sky of another photo in."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from scenebrush.arrays import Box, Floats
from scenebrush.edits.colour import exposed
from scenebrush.edits.fields import blurred
from scenebrush.edits.layers import Change, Layer
from scenebrush.edits.light import Space, mixed, roots
from scenebrush.images import read_photo
from scenebrush.projects.stamps import stamp
from scenebrush.scaling import resize_image, size_within

_ROUGH = 0.035  # The step in lightness between neighbours, on a thumbnail, that clouds rarely make
_LEAST_SKY = 0.15


def replace_sky(layer: Layer, photo: str, amount: float, stops: float, zoom: float, shift: float) -> Change:
    """The new sky keeps its proportions, covers the old, and has its horizon where the old one ends."""
    levels, space = _sky_of(Path(photo), stamp(Path(photo)))
    width, horizon = layer.matte.scene.box.right, layer.matte.bulk.bottom
    sky = levels[0]
    scale = min(sky.shape[1] / width, sky.shape[0] / horizon) * 100 / zoom
    sky = levels[int(np.clip(np.log2(scale / layer.frame.scale), 0, len(levels) - 1))]
    scale *= sky.shape[1] / levels[0].shape[1]
    left = (sky.shape[1] - scale * width) * (0.5 + shift / 200)
    matrix = layer.space.from_srgb @ space.to_srgb

    def change(light: Floats, part: Box) -> Floats:
        xs = left + scale * layer.frame.columns(part) - 0.5
        ys = len(sky) + scale * (layer.frame.rows(part) - horizon) - 0.5
        new = exposed(mixed(_sampled(sky, xs, ys), matrix), np.float32(2**stops))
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
def _sky_of(path: Path, version: object) -> tuple[list[Floats], Space]:
    """The light of a photo above its skyline, at full size and then halved again and again."""
    photo = read_photo(path)
    space = Space.of(photo)
    thumbnail = resize_image(photo.pixels, size_within(60_000, photo.pixels.shape))
    rows = round(_sky_share(space.decoded(thumbnail.clip(0, photo.white))) * len(photo.pixels))
    levels = [space.decoded(photo.pixels[: max(rows, 1)])]
    while min(levels[-1].shape[:2]) >= 64:
        levels.append(resize_image(levels[-1], (levels[-1].shape[0] // 2, levels[-1].shape[1] // 2)))
    return levels, space


def _sky_share(light: Floats) -> float:
    """How much of the height is above the first thing that is sharp, dark and joined to the bottom."""
    lightness = roots(light).mean(axis=2)
    steps = cv2.morphologyEx(blurred(lightness, 0.7), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    land = (steps > 2 * _ROUGH) | (lightness < 0.5 * np.median(lightness[: len(light) // 5 + 1]))
    land[-1] = True
    parts = cv2.connectedComponents(land.view(np.uint8))[1]
    top = np.flatnonzero((parts == parts[-1, 0]).any(axis=1))[0]
    return 1.0 if top == len(light) - 1 else max((top - 2) / len(light), _LEAST_SKY)
