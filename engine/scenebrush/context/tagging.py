"""Learning tags from files, and tagging photos and videos."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenebrush.context.description import Describer, Features
from scenebrush.context.frames import each_image
from scenebrush.context.photos import files_in, spread, top_folder
from scenebrush.context.tagger import MAX_EXAMPLES, Tagger, examples_to_keep
from scenebrush.context.temporal import filtered
from scenebrush.context.textons import at_working_scale
from scenebrush.datasets.folders import in_natural_order
from scenebrush.datasets.stored_classes import STORE
from scenebrush.errors import ScenebrushError
from scenebrush.images import PHOTO_SUFFIXES
from scenebrush.progress import Progress, silent
from scenebrush.projects import Project, away_home
from scenebrush.video import VIDEO_SUFFIXES, is_video

_SUFFIXES = {*PHOTO_SUFFIXES, *VIDEO_SUFFIXES}
_IMAGES_FOR_TEXTONS = 100
_MOST_FRAMES = 200  # that are learnt from one video
_AT_ONCE = 128


class Tagged(NamedTuple):
    file: Path
    frame: int | None
    """Of a video, counted from 0."""
    tag: str
    confidence: float


def tagged_photos(folder: Path | str) -> dict[Path, str]:
    """The photos and videos in each subfolder, at any depth, with its name as their tag. In a folder that is
    not sorted into two or more such subfolders, the photos that were tagged in the window."""
    folder = Path(folder)
    if not folder.is_dir():
        raise ScenebrushError(f"There is no folder {folder}.")
    files, top = files_in(folder, _SUFFIXES), top_folder(folder)
    loose = [file for file in files if file.parent == top]
    filed = {file: os.fsencode(file.relative_to(top).parts[0]).decode(errors="replace") for file in files}
    if (loose or len(set(filed.values())) < 2) and (given := _window_tags(folder)):
        return given
    if loose:
        raise ScenebrushError(
            f"{loose[0]} has no tag. Put each photo in a subfolder named after its tag, or tag photos in the "
            "window and give the folder that you opened there."
        )
    return filed


def _window_tags(folder: Path) -> dict[Path, str]:
    """The user's own, not those that a tagger suggested."""
    if not ((folder / STORE).exists() or away_home(folder.resolve()).exists()):
        return {}
    project = Project.open(folder)
    named = {project.dataset.name_of(photo): photo for photo in in_natural_order(project.dataset.photos)}
    return {
        folder / photo.relative_to(project.source): project.tags[name]
        for name, photo in named.items()
        if name in project.tags
    }


def train_tagger(
    photos: Mapping[Path, str], features: Features = "textons", progress: Progress = silent
) -> tuple[Tagger, list[str]]:
    """Learn from photos or videos and their tags. Also returns a message for each that could not be read."""
    tag_of = {Path(file): tag for file, tag in photos.items()}
    listed = list(tag_of)
    files = [listed[index] for index in examples_to_keep(list(tag_of.values()))]
    sample, unread = spread(files, _IMAGES_FOR_TEXTONS), list[str]()
    frames = _IMAGES_FOR_TEXTONS // len(sample)
    images = [image for _, image in each_image(at_working_scale, sample, unread, "Reading", progress, frames)]
    if not images:
        raise ScenebrushError(unread[0])
    describer, problems = Describer.fit(images, features, progress), list[str]()
    frames = min(_MOST_FRAMES, 2 * MAX_EXAMPLES // max(sum(map(is_video, files)), 1))
    described = dict(each_image(describer.describe, files, problems, "Describing", progress, frames))
    tags = [tag_of[file] for file, _ in described]
    if len(set(tags)) < 2:
        raise ScenebrushError(" ".join(["Photos of fewer than two tags could be read.", *problems[:1]]))
    return Tagger.fit(describer, list(described.values()), tags), problems


def classify(
    tagger: Tagger,
    inputs: Path | str | Sequence[Path | str],
    temporal: bool = False,
    progress: Progress = silent,
) -> tuple[list[Tagged], list[str]]:
    """Tag photos and the frames of videos, also those in folders. Also returns a message for each file
    that failed; the rest are done all the same.

    For `temporal`, a sequence is a video, the photos of a folder, or photos that are given in a row.
    """
    tagged, problems = [], list[str]()
    for files in _sequences([inputs] if isinstance(inputs, Path | str) else inputs, problems):
        described = each_image(tagger.describer.describe, files, problems, "Tagging", progress)
        places, batches = [], [tagger.chances([])]
        while batch := list(islice(described, _AT_ONCE)):  # A long video's descriptions are not all kept.
            places += [place for place, _ in batch]
            batches.append(tagger.chances([description for _, description in batch]))
        chances = np.concatenate(batches)
        best = tagger.best(filtered(chances) if temporal else chances)
        tagged += [Tagged(*place, *choice) for place, choice in zip(places, best, strict=True)]
    return tagged, problems


def _sequences(inputs: Iterable[Path | str], problems: list[str]) -> Iterator[list[Path]]:
    for are_folders, paths in groupby(map(Path, inputs), Path.is_dir):
        if not are_folders:
            yield from _videos_apart(paths)
            continue
        for folder in paths:
            try:
                yield from _videos_apart(files_in(folder, _SUFFIXES))
            except ScenebrushError as error:
                problems.append(str(error))


def _videos_apart(files: Iterable[Path]) -> list[list[Path]]:
    return [list(run) for _, run in groupby(files, lambda file: is_video(file) and file)]
