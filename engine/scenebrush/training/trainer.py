"""Training on whole datasets, which are shared among the members of a forest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenebrush import tasks
from scenebrush.datasets import Dataset
from scenebrush.errors import ScenebrushError
from scenebrush.models.model import Features, Model
from scenebrush.pretrained.networks import DINO
from scenebrush.progress import Progress, counted, silent
from scenebrush.textons.scales import SCALES
from scenebrush.training.forest import Forest, Member
from scenebrush.training.holdout import forest_parts
from scenebrush.training.members import Dictionaries, Plan, Share, train_member
from scenebrush.training.presets import PRESETS, Preset
from scenebrush.training.sources import as_dataset, gather, nothing_painted
from scenebrush.training.survey import survey


def train(
    datasets: Dataset | Path | str | Sequence[Dataset | Path | str],
    preset: str | Preset = "default",
    *,
    features: Features = "textons",
    separable: bool = False,
    seed: int = 0,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn from every labelled pixel of the datasets. Classes of one name are one class.

    The same seed gives the same model on any number of threads, and on the Dask cluster at `scheduler`.
    `progress` may raise `Cancelled`.
    """
    opened = list(map(as_dataset, [datasets] if isinstance(datasets, Dataset | Path | str) else datasets))
    if isinstance(preset, str):
        if preset not in PRESETS:
            raise ScenebrushError(f'There is no preset "{preset}". Choose from: {", ".join(PRESETS)}.')
        preset = PRESETS[preset]
    preset = (preset.separated() if separable else preset).using(features)
    if seed < 0:
        raise ScenebrushError(f"The seed must be 0 or more, not {seed}.")
    if preset.features == "pretrained" and scheduler is None:
        DINO.load(progress)
    classes, sources = gather([dataset.absolute() for dataset in opened] if scheduler else opened)
    found = survey(sources, len(classes), preset.finest, progress)
    if found is None:
        raise nothing_painted(opened)
    preset = preset.for_data(len(found.sources), found.areas.sum() / SCALES[0], found.pixels)
    parts = forest_parts(found.areas, max(preset.member_photos * SCALES[0] // found.pixels, 1))
    first, *rest = [
        (part, np.random.default_rng((seed, number) if number else seed)) for number, part in enumerate(parts)
    ]

    def train_all(plan: Plan, shares: Sequence[Share], done: int) -> list[tuple[Member, Dictionaries]]:
        if scheduler is None or not shares:
            return [
                train_member(plan, share, _in_part(number, len(parts), progress))
                for number, share in enumerate(shares, done + 1)
            ]
        photos = [source.photo for source in plan.survey.sources]
        trained = tasks.run(train_member, plan, shares, scheduler, reads=photos)
        stage = f"Training {'the other members' if done else 'the first member'} on the cluster"
        return list(counted(trained, stage, len(shares), progress))

    plan = Plan(Forest(classes, found.areas.sum(axis=0), found.locations, preset), found)
    [(leader, dictionaries)] = train_all(plan, [first], 0)
    followers = train_all(replace(plan, dictionaries=dictionaries, rounds=len(leader.trees)), rest, 1)
    return plan.forest.model([leader, *(member for member, _ in followers)], found.pixels, dictionaries)


def _in_part(number: int, parts: int, progress: Progress) -> Progress:
    prefix = f"Part {number} of {parts}: " if parts > 1 else ""
    return lambda stage, done, total: progress(prefix + stage, done, total)
