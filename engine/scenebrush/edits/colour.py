"""Effects that change each pixel's colour by itself."""

import colorsys

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Box, Floats
from scenebrush.edits.fields import ramp
from scenebrush.edits.layers import Change, Layer
from scenebrush.edits.light import mixed, roots
from scenebrush.edits.pupils import redness
from scenebrush.parallel import kernel

_LUMA = np.array([0.299, 0.587, 0.114])
# Luma, and chroma in which red lies at 0 degrees, yellow at 60, green at 120 and blue at 240.
_TO_WHEEL = np.array([_LUMA, [1, -0.5, -0.5], [0, 0.75**0.5, -(0.75**0.5)]])
_FROM_WHEEL = np.linalg.inv(_TO_WHEEL)


def exposure(layer: Layer, stops: float) -> Change:
    return lambda light, part: exposed(light, np.float32(2**stops))


def gradient(layer: Layer, stops: float, length: float) -> Change:
    """Darkest at the top of the target, fading over `length` per cent of its height."""
    bulk = layer.matte.bulk

    def change(light: Floats, part: Box) -> Floats:
        down = (layer.frame.rows(part) - bulk.top) / (bulk.shape[0] * length / 100)
        return light * np.exp2(-stops * ramp(down, 1.15, -0.15))[:, None, None]

    return change


def contrast(layer: Layer, amount: float) -> Change:
    """An S-curve about the target's own mean, so that a sky does not just get brighter."""
    pivot = np.clip(np.sqrt(layer.matte.mean_light @ layer.space.weights), 0.15, 0.85)
    slope = 2 ** (amount / 100 * 1.2)
    return lambda light, part: _s_curve(light, layer.space.weights, np.float32(pivot), np.float32(slope))


def tint(layer: Layer, amount: float, hue: float) -> Change:
    """A coloured filter. It may darken, as blown highlights could take no colour otherwise."""
    colour = np.array(colorsys.hsv_to_rgb(hue / 360 % 1, 0.6 * amount / 100, 1)) ** 2.2
    matrix = layer.space.own(np.diag(colour))
    return lambda light, part: mixed(light, matrix)


def white_balance(layer: Layer, warmth: float, magenta: float) -> Change:
    return _filtered(layer, np.array([0.5, 0, -0.75]) * warmth + np.array([0.2, -0.25, 0.2]) * magenta)


def colour_balance(layer: Layer, red: float, green: float, blue: float) -> Change:
    return _filtered(layer, 0.7 * np.array([red, green, blue]))


def saturation(layer: Layer, amount: float) -> Change:
    return lambda light, part: _saturated(light, layer.space.weights, np.float32(1 + amount / 100))


def colour_pop(layer: Layer, amount: float) -> Change:
    return saturation(layer, -amount)


def hue(layer: Layer, degrees: float) -> Change:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = _FROM_WHEEL @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]) @ _TO_WHEEL
    return _in_srgb(layer, lambda light, part: np.square(np.maximum(mixed(roots(light), matrix), 0)))


def season(layer: Layer, amount: float) -> Change:
    """Autumn turns greens to gold and yellow-greens to rust; spring turns dry and dark leaves fresh."""
    autumn, spring = np.float32(max(amount, 0) / 100), np.float32(max(-amount, 0) / 100)
    return _in_srgb(layer, lambda light, part: _seasoned(light, autumn, spring))


def red_eye(layer: Layer, amount: float) -> Change:
    """The pupil takes the grey of its darker channels, which keeps the glint."""

    def change(light: Floats, part: Box) -> Floats:
        grey = light[..., 1:].min(axis=2, keepdims=True)
        return light + (amount / 100 * ramp(redness(roots(light)), 0.05, 0.3))[..., None] * (grey - light)

    return _in_srgb(layer, change)


def exposed(light: Floats, gain: NDArray | np.floating) -> Floats:
    """Times `gain`, with a shoulder that keeps highlights from clipping."""
    gains = np.tile(np.full(3, gain, np.float32), light.shape[1])
    return _exposed(np.ascontiguousarray(light).reshape(len(light), -1), gains).reshape(light.shape)


def _filtered(layer: Layer, hundredths_of_stops: NDArray) -> Change:
    """A gain for each channel, at the same brightness."""
    gains = 2 ** (hundredths_of_stops / 100)
    gains /= gains @ _LUMA
    return _in_srgb(layer, lambda light, part: exposed(light, gains))


def _in_srgb(layer: Layer, change: Change) -> Change:
    """Hues mean the same whatever the primaries. What lies outside sRGB is carried past the change."""
    there, back = layer.space.to_srgb, layer.space.from_srgb
    if np.array_equal(there, np.eye(3)):
        return change

    def converted(light: Floats, part: Box) -> Floats:
        within = mixed(light, there).clip(0, 1)
        return light + mixed(change(within, part) - within, back)

    return converted


@kernel
def _exposed(rows: Floats, gains: Floats) -> Floats:
    result, one = np.empty_like(rows), np.float32(1)
    knees = np.maximum(gains**4 - one, np.float32(0))
    for y in range(rows.shape[0]):
        for i in range(rows.shape[1]):
            squared = rows[y, i] * rows[y, i]
            result[y, i] = rows[y, i] * gains[i] / np.sqrt(np.sqrt(one + knees[i] * squared * squared))
    return result


@kernel
def _s_curve(light: Floats, weights: Floats, pivot: np.float32, slope: np.float32) -> Floats:
    """On luminance, so that hues stay; a colour that would clip is paled instead."""
    result, zero, one, tiny = np.empty_like(light), np.float32(0), np.float32(1), np.float32(1e-7)
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            red, green, blue = light[y, x, 0], light[y, x, 1], light[y, x, 2]
            old = max(weights[0] * red + weights[1] * green + weights[2] * blue, tiny)
            step = min(np.sqrt(old), one) - pivot
            room = pivot if step < 0 else one - pivot
            root = pivot + slope * step / (one + (slope - one) * abs(step) / room)
            new = max(root, zero) * root
            gain = min(new / old, (one - new) / max(max(red, green, blue) - old, tiny))
            for c in range(3):
                result[y, x, c] = new + gain * (light[y, x, c] - old)
    return result


@kernel
def _saturated(light: Floats, weights: Floats, factor: np.float32) -> Floats:
    """Away from grey. A boost eases off as the colour nears the edge of the gamut."""
    result, one, tiny = np.empty_like(light), np.float32(1), np.float32(1e-7)
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            red, green, blue = light[y, x, 0], light[y, x, 1], light[y, x, 2]
            grey = weights[0] * red + weights[1] * green + weights[2] * blue
            below = (grey - min(red, green, blue)) / max(grey, tiny)
            used = min(max(below, (max(red, green, blue) - grey) / max(one - grey, tiny)), one)
            gain = factor / (one + max(factor - one, np.float32(0)) * used * used * np.float32(0.98))
            gain = min(gain, max(one / max(used, tiny), one))
            for c in range(3):
                result[y, x, c] = grey + gain * (light[y, x, c] - grey)
    return result


@kernel
def _seasoned(light: Floats, autumn: np.float32, spring: np.float32) -> Floats:
    """Only what is greener than blue changes, so that bark, stone and water stay as they are."""
    result, zero, one = np.empty_like(light), np.float32(0), np.float32(1)
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            red, green = np.sqrt(max(light[y, x, 0], zero)), np.sqrt(max(light[y, x, 1], zero))
            blue = np.sqrt(max(light[y, x, 2], zero))
            leaf = max(green - blue, zero) + np.float32(0.5) * max(min(green, blue + green - red) - red, zero)
            leaf = min(leaf, max(np.float32(4) * (green - np.float32(0.85) * blue), zero))
            browned = min(max(np.float32(2) * (red - green) / (leaf + np.float32(0.01)), zero), one)
            fresh = leaf * (one - browned)
            greenness = min(max(green - red, zero), np.float32(2) * leaf)
            red += autumn * (np.float32(0.45) * fresh + np.float32(0.9) * greenness)
            green -= autumn * np.float32(0.25) * fresh
            red -= spring * min(max(red - green + np.float32(0.4) * leaf, zero), leaf) * np.float32(0.7)
            green += spring * np.float32(0.22) * leaf
            result[y, x, 0], result[y, x, 1], result[y, x, 2] = red * red, green * green, blue * blue
    return result
