"""Learning the textons of every channel from some photos."""

from collections.abc import Sequence

import numpy as np

from scenebrush.arrays import Floats, Image
from scenebrush.parallel import each, imap
from scenebrush.progress import Progress, counted
from scenebrush.textons.descriptors import CHANNELS, Appearance
from scenebrush.textons.dictionary import Dictionary
from scenebrush.training.presets import Preset

_MOST_PHOTOS = 100
_POINTS_PER_TEXTON = 60


def fit_dictionaries(
    images: Sequence[Image], preset: Preset, rng: np.random.Generator, progress: Progress
) -> tuple[Dictionary, ...]:
    images = images[:: -(-len(images) // _MOST_PHOTOS)]
    per_image = -(-_POINTS_PER_TEXTON * preset.textons // max(len(images), 4))

    def sample(job: tuple[Image, np.random.Generator]) -> list[Floats]:
        appearance = Appearance(job[0])
        described = (CHANNELS[channel].describe(appearance) for channel in preset.channels)
        return [job[1].choice(points.reshape(-1, points.shape[2]), per_image) for points in described]

    samples = zip(*each(sample, zip(images, rng.spawn(len(images)), strict=True)), strict=True)
    jobs = zip(preset.channels, samples, rng.spawn(len(preset.channels)), strict=True)
    fitted = imap(lambda job: Dictionary.fit(job[0], np.concatenate(job[1]), preset.textons, job[2]), jobs)
    return tuple(counted(fitted, "Learning textons", len(preset.channels), progress))
