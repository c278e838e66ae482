"""Linear light in a photo's own primaries: floats from 0 to 1, (h, w, 3)."""

from contextlib import suppress
from functools import cache, cached_property

import cv2
import imagecodecs
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Box, Floats
from scenebrush.images import Photo
from scenebrush.images.colour import srgb_transform
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import Size, size_of

_SRGB_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_STEPS_A_LEVEL = 16


class Space:
    """The way between a photo's stored values and linear light. Grey is worked on as three channels."""

    def __init__(self, white: int = 255, profile: bytes | None = None, grey: bool = False) -> None:
        self.grey = grey
        levels = np.linspace(0, 1, white + 1)
        curve = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
        self._curves = np.tile(curve, (3, 1)).astype(np.float32)
        self.to_srgb = np.eye(3)
        """The matrix from these primaries to sRGB's."""
        if profile and srgb_transform(profile, "L" if grey else "RGB"):
            with suppress(imagecodecs.CmsError, np.linalg.LinAlgError):
                self._curves, self.to_srgb = _measured(profile, levels, grey)
        self.from_srgb = np.linalg.inv(self.to_srgb)
        self.weights = (_SRGB_LUMINANCE @ self.to_srgb).astype(np.float32)
        """Of the channels in luminance."""

    @classmethod
    def of(cls, photo: Photo) -> "Space":
        return cls(photo.white, photo.profile, photo.pixels.ndim == 2)

    def decoded(self, samples: NDArray, step: int = 1) -> Floats:
        """The light of stored values, averaged over squares of `step` pixels a side."""
        samples = np.atleast_3d(samples)
        light = np.empty((-(-samples.shape[0] // step), -(-samples.shape[1] // step), 3), np.float32)
        if step == 1:
            _decode(samples, self._curves, light)
        else:
            in_parts(lambda a, b: _average(samples, self._curves, step, light, a, b), len(light))
        return light

    def encoded(self, light: Floats) -> NDArray:
        """Stored values."""
        table = self._table
        light = self.luminance(light)[..., None] if self.grey else light
        samples = np.empty(light.shape, table.dtype)
        _encode(light, table, samples)
        return samples[..., 0] if self.grey else samples

    def shown(self, light: Floats) -> NDArray[np.uint8]:
        """8-bit sRGB."""
        matrix = np.tile(self.weights, (3, 1)) if self.grey else self.to_srgb
        return srgb().encoded(light if np.array_equal(matrix, np.eye(3)) else mixed(light, matrix))

    def luminance(self, light: Floats) -> Floats:
        return mixed(light, self.weights[None])

    def own(self, srgb_matrix: NDArray) -> NDArray:
        """The matrix that does here what `srgb_matrix` does in linear sRGB."""
        return self.from_srgb @ srgb_matrix @ self.to_srgb

    @cached_property
    def _table(self) -> NDArray:
        """The stored value of each channel, by the square root of its light."""
        levels = np.arange(self._curves.shape[1])
        light = np.linspace(0, 1, _STEPS_A_LEVEL * len(levels)) ** 2
        table = np.rint([np.interp(light, curve, levels) for curve in self._curves])
        return table.astype(np.uint8 if len(levels) == 256 else np.uint16)


@cache
def srgb() -> Space:
    return Space()


def mixed(channels: Floats, matrix: NDArray) -> Floats:
    """Each pixel times a matrix."""
    return np.asarray(cv2.transform(channels, np.asarray(matrix, np.float32)), np.float32)


def roots(light: Floats) -> Floats:
    """Square roots, in which equal steps look about equally large."""
    positive = np.maximum(light, 0)
    return np.sqrt(positive, out=positive)


def averaged(values: NDArray, size: Size) -> NDArray:
    """Each new pixel is the mean of the area that it covers. An array of that size is returned as it is."""
    if size_of(values) == size:
        return values
    return cv2.resize(values, size[::-1], interpolation=cv2.INTER_AREA).reshape(size + values.shape[2:])


def tiles(box: Box, height: int, width: int | None = None) -> list[Box]:
    width = width or box.shape[1]
    return [
        Box(left, top, left + width, top + height).clipped(box)
        for top in range(box.top, box.bottom, height)
        for left in range(box.left, box.right, width)
    ]


def _measured(profile: bytes, levels: NDArray, grey: bool) -> tuple[Floats, NDArray]:
    """The curves and the matrix of a profile, from what Little CMS makes of its greys and primaries."""

    def xyz(colours: NDArray, profile: bytes) -> NDArray:
        colours = colours[None].astype(np.float32)
        space = "gray" if colours.ndim == 2 else "rgb"
        to = imagecodecs.cms_profile("xyz")
        return imagecodecs.cms_transform(
            colours, profile, to, colorspace=space, outcolorspace="xyz", outdtype="f4", intent=1
        )[0].T.astype(np.float64)

    if grey:
        curves, matrix = np.tile(xyz(levels, profile)[1], (3, 1)), np.eye(3)
    else:
        primaries = xyz(np.eye(3), profile)
        curves = np.linalg.solve(primaries, xyz(np.tile(levels[:, None], 3), profile))
        matrix = np.linalg.solve(xyz(np.eye(3), imagecodecs.cms_profile("srgb")), primaries)
    return np.ascontiguousarray(np.maximum.accumulate(curves.clip(0, 1), axis=1), np.float32), matrix


@kernel
def _decode(samples: NDArray, curves: Floats, light: Floats) -> None:
    second, third = min(1, samples.shape[2] - 1), samples.shape[2] - 1
    for y in range(samples.shape[0]):
        for x in range(samples.shape[1]):
            light[y, x, 0] = curves[0, samples[y, x, 0]]
            light[y, x, 1] = curves[1, samples[y, x, second]]
            light[y, x, 2] = curves[2, samples[y, x, third]]


@kernel
def _average(samples: NDArray, curves: Floats, step: int, light: Floats, start: int, stop: int) -> None:
    height, width, channels = samples.shape
    second, third = min(1, channels - 1), channels - 1
    for row in range(start, stop):
        top, bottom = row * step, min(row * step + step, height)
        for column in range(light.shape[1]):
            left, right = column * step, min(column * step + step, width)
            red = green = blue = np.float32(0)
            for y in range(top, bottom):
                for x in range(left, right):
                    red += curves[0, samples[y, x, 0]]
                    green += curves[1, samples[y, x, second]]
                    blue += curves[2, samples[y, x, third]]
            share = np.float32(1) / np.float32((bottom - top) * (right - left))
            light[row, column, 0] = red * share
            light[row, column, 1] = green * share
            light[row, column, 2] = blue * share


@kernel
def _encode(light: Floats, table: NDArray, samples: NDArray) -> None:
    height, width, channels = light.shape
    last, places = np.float32(table.shape[1] - 1), np.empty(width * channels, np.uint32)
    for y in range(height):
        row = np.ascontiguousarray(light[y]).ravel()
        for i in range(len(row)):
            value = row[i] if row[i] > 0 else np.float32(0)
            places[i] = np.int32(np.sqrt(value if value < 1 else np.float32(1)) * last + np.float32(0.5))
        for channel in range(channels):
            for x in range(width):
                samples[y, x, channel] = table[channel, places[np.uint32(x * channels + channel)]]
