"""The descriptor of Flint, Reid and Murray: Gabor energy in 4 directions at 3 scales, and HSV."""

import cv2
import numpy as np

from scenebrush.arrays import Floats
from scenebrush.textons.descriptors import STRIDE, Appearance, Channel, colour, shrink

_DIRECTIONS, _SCALES = 4, 3
_WAVELENGTH, _SIGMA, _RADIUS = 4, 1.8, 4
_FAINT = 0.3  # in units of lightness; weaker energy is mostly noise


def _filter(angle: float) -> tuple[Floats, Floats]:
    """The even and the odd part. Neither responds to a flat area."""
    y, x = np.mgrid[-_RADIUS : _RADIUS + 1, -_RADIUS : _RADIUS + 1]
    envelope = np.exp(-(x**2 + y**2) / (2 * _SIGMA**2))
    envelope /= envelope.sum()
    wave = envelope * np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / _WAVELENGTH)
    wave -= envelope * wave.sum()
    return wave.real.astype(np.float32), wave.imag.astype(np.float32)


_FILTERS = [_filter(np.pi * step / _DIRECTIONS) for step in range(_DIRECTIONS)]


def gabor_energy(lightness: Floats) -> Floats:
    """(H / STRIDE, W / STRIDE, 12), finest first. Coarser scales use the same filters on a smaller image."""
    energies = []
    for factor in (2**scale for scale in range(_SCALES)):
        level = shrink(lightness, factor)
        for even, odd in _FILTERS:
            energy = cv2.magnitude(cv2.filter2D(level, -1, even), cv2.filter2D(level, -1, odd))
            energies.append(shrink(np.asarray(energy, np.float32), STRIDE // factor))
    return np.dstack(energies)


def gabor_hsv(appearance: Appearance) -> Floats:
    """Log energies, then HSV as a point in a cone: hue wraps round, and means nothing in grey or black."""
    rgb = cv2.cvtColor(colour(appearance), cv2.COLOR_Lab2RGB)
    hue, saturation, value = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV))
    across = cv2.polarToCart(saturation * np.sqrt(value), hue, angleInDegrees=True)
    return np.dstack([np.log(gabor_energy(appearance.lightness) + np.float32(_FAINT)), *across, value])


GABOR_HSV = Channel(gabor_hsv, _DIRECTIONS * _SCALES + 3, mixed_units=True)
