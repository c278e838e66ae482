"""Learning the textons of every channel from some photos."""

from collections.abc import Mapping, Sequence

import numpy as np

from scenebrush.arrays import Floats, Image
from scenebrush.parallel import each, imap
from scenebrush.progress import Progress, counted
from scenebrush.textons.descriptors import CHANNELS, Appearance, Channel
from scenebrush.textons.dictionary import Dictionary
from scenebrush.training.presets import Preset

_MOST_PHOTOS = 100
_POINTS_PER_TEXTON = 60


def fit_dictionaries(
    images: Sequence[Image], preset: Preset, rng: np.random.Generator, progress: Progress
) -> tuple[Dictionary, ...]:
    return learn_textons(images, dict.fromkeys(preset.channels, preset.textons), CHANNELS, rng, progress)


def learn_textons(
    images: Sequence[Image],
    sizes: Mapping[str, int],
    channels: Mapping[str, Channel],
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Dictionary, ...]:
    """A dictionary for each channel that `sizes` names, with that many textons."""
    images = images[:: -(-len(images) // _MOST_PHOTOS)]
    per_image = -(-_POINTS_PER_TEXTON * max(sizes.values()) // max(len(images), 4))

    def sample(job: tuple[Image, np.random.Generator]) -> list[Floats]:
        appearance = Appearance(job[0])
        described = (channels[channel].describe(appearance) for channel in sizes)
        return [job[1].choice(points.reshape(-1, points.shape[2]), per_image) for points in described]

    def fit(job: tuple[str, Sequence[Floats], np.random.Generator]) -> Dictionary:
        channel, points, own_rng = job
        return Dictionary.fit(channel, np.concatenate(points), sizes[channel], own_rng, channels)

    samples = zip(*each(sample, zip(images, rng.spawn(len(images)), strict=True)), strict=True)
    fitted = imap(fit, zip(sizes, samples, rng.spawn(len(sizes)), strict=True))
    return tuple(counted(fitted, "Learning textons", len(sizes), progress))
