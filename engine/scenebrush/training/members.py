"""Training one member of a forest from its share of the photos. This is the task that a cluster runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenebrush.arrays import Flags, Image, Ints, Mask
from scenebrush.models.model import Sight
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent
from scenebrush.textons.dictionary import Dictionary
from scenebrush.textons.scales import SCALES
from scenebrush.training.dictionaries import fit_dictionaries
from scenebrush.training.forest import Forest, Member
from scenebrush.training.holdout import hold_out
from scenebrush.training.survey import Survey
from scenebrush.training.views import Variation, View

Share = tuple[Ints, np.random.Generator]
"""A member's photos, as indices into the survey, and its own random numbers."""
Dictionaries = tuple[Dictionary, ...]


@dataclass(frozen=True)
class Plan:
    forest: Forest
    survey: Survey
    dictionaries: Dictionaries = ()
    rounds: int = 0
    """The first member chooses these two for the rest."""


def train_member(plan: Plan, share: Share, progress: Progress = silent) -> tuple[Member, Dictionaries]:
    (part, rng), preset, pixels = share, plan.forest.preset, plan.survey.pixels
    sources = [plan.survey.sources[index] for index in part]
    read = imap(lambda source: (source.image(pixels), source.mask(pixels)), sources)
    images, masks = zip(*counted(read, "Reading photos", len(sources), progress), strict=True)
    dictionaries = plan.dictionaries or fit_dictionaries(images, preset, rng, progress)
    held = hold_out(images, plan.survey.areas[part]) & (preset.tuned and not plan.rounds)
    views = _views(plan, images, masks, held, dictionaries, rng, progress)
    for index, view in enumerate(views):
        view.unchecked = sources[index * len(sources) // len(views)].unchecked(plan.forest.classes)
    return plan.forest.fit_member(views, rng, progress, plan.rounds), dictionaries


def _views(
    plan: Plan,
    images: Sequence[Image],
    masks: Sequence[Mask],
    held: Flags,
    dictionaries: Dictionaries,
    rng: np.random.Generator,
    progress: Progress,
) -> list[View]:
    preset = plan.forest.preset

    def view(job: tuple[int, Variation]) -> View:
        index, variation = job
        sight = Sight.of(variation.image(images[index]), dictionaries, preset.features, keep=False)
        return View(
            images[index], masks[index], variation, sight.textons, bool(held[index]), patches=sight.patches
        )

    copies = min(max(round(preset.views * SCALES[0] / plan.survey.pixels / len(images)), 1), preset.copies)
    jobs = [(index, Variation.draw(copy, rng)) for index in range(len(images)) for copy in range(copies)]
    stage = "Finding textons" if preset.features == "textons" else "Finding features"
    return list(counted(imap(view, jobs), stage, len(jobs), progress))
