"""Training on whole datasets: reading them a part at a time and turning the photos into views."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scenebrush.arrays import Flags, Image, Mask
from scenebrush.datasets import Dataset
from scenebrush.errors import ScenebrushError
from scenebrush.models.model import Model
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent
from scenebrush.textons.descriptors import Appearance
from scenebrush.textons.dictionary import Dictionary, textonize
from scenebrush.training.dictionaries import fit_dictionaries
from scenebrush.training.forest import Forest
from scenebrush.training.holdout import forest_parts, hold_out
from scenebrush.training.presets import PRESETS, Preset
from scenebrush.training.sources import as_dataset, gather, nothing_painted
from scenebrush.training.survey import SCALES, survey
from scenebrush.training.views import Variation, View

_MEMBER_PIXELS = 1000 * SCALES[0]
"""A member of the forest holds its photos in memory: at most this many pixels of them."""


def train(
    datasets: Dataset | Path | str | Sequence[Dataset | Path | str],
    preset: str | Preset = "default",
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Learn from every labelled pixel of the datasets. Classes of one name are one class.

    The same seed gives the same model on any number of threads. `progress` may raise `Cancelled`.
    """
    opened = list(map(as_dataset, [datasets] if isinstance(datasets, Dataset | Path | str) else datasets))
    if isinstance(preset, str):
        if preset not in PRESETS:
            raise ScenebrushError(f'There is no preset "{preset}". Choose from: {", ".join(PRESETS)}.')
        preset = PRESETS[preset]
    if seed < 0:
        raise ScenebrushError(f"The seed must be 0 or more, not {seed}.")
    classes, sources = gather(opened)
    found = survey(sources, len(classes), preset.finest, progress)
    if found is None:
        raise nothing_painted(opened)
    rng = np.random.default_rng(seed)
    forest = Forest(classes, found.areas.sum(axis=0), found.locations, preset, rng)
    parts = forest_parts(found.areas, _MEMBER_PIXELS // found.pixels)
    dictionaries: tuple[Dictionary, ...] = ()
    for number, part in enumerate(parts, 1):
        report = progress if len(parts) == 1 else _prefixed(f"Part {number} of {len(parts)}: ", progress)
        own = [found.sources[index] for index in part]
        read = imap(lambda source: (source.image(found.pixels), source.mask(found.pixels)), own)
        images, masks = zip(*counted(read, "Reading photos", len(own), report), strict=True)
        dictionaries = dictionaries or fit_dictionaries(images, preset, rng, report)
        held = hold_out(images, found.areas[part]) & (preset.tuned and number == 1)
        copies = min(max(round(preset.views * SCALES[0] / found.pixels / len(own)), 1), preset.copies)
        forest.add_member(_views(images, masks, held, copies, dictionaries, rng, report), report)
    return forest.model(found.pixels, dictionaries)


def _views(
    images: Sequence[Image],
    masks: Sequence[Mask],
    held: Flags,
    copies: int,
    dictionaries: Sequence[Dictionary],
    rng: np.random.Generator,
    progress: Progress,
) -> list[View]:
    def view(job: tuple[int, Variation]) -> View:
        index, variation = job
        textons = textonize(Appearance(variation.image(images[index])), dictionaries)
        return View(images[index], masks[index], variation, textons, bool(held[index]))

    jobs = [(index, Variation.draw(copy, rng)) for index in range(len(images)) for copy in range(copies)]
    return list(counted(imap(view, jobs), "Finding textons", len(jobs), progress))


def _prefixed(prefix: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(prefix + stage, done, total)
