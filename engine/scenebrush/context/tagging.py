"""Learning tags from files, and tagging photos and videos."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from scenebrush.arrays import Floats, Image
from scenebrush.context.description import Describer, Description, Features
from scenebrush.context.photos import PHOTOS_FOR_TEXTONS, files_in, read_small, spread
from scenebrush.context.tagger import Tagger, examples_to_keep
from scenebrush.context.temporal import filtered
from scenebrush.context.textons import at_working_scale
from scenebrush.datasets.folders import photos_folder
from scenebrush.errors import ScenebrushError
from scenebrush.parallel import each, imap
from scenebrush.progress import Progress, counted, silent
from scenebrush.video import Video, is_video

Result = TypeVar("Result")

_AT_ONCE = 128


class Tagged(NamedTuple):
    file: Path
    frame: int | None
    """Of a video, counted from 0."""
    tag: str
    confidence: float


def tagged_photos(folder: Path | str) -> dict[Path, str]:
    """The photos in each subfolder, at any depth, with its name as their tag."""
    if not Path(folder).is_dir():
        raise ScenebrushError(f"There is no folder {folder}.")
    photos = files_in(Path(folder))
    within = photos_folder(Path(folder))
    if loose := [photo for photo in photos if photo.parent == within]:
        raise ScenebrushError(f"{loose[0]} has no tag. Put each photo in a subfolder named after its tag.")
    return {
        photo: os.fsencode(photo.relative_to(within).parts[0]).decode(errors="replace") for photo in photos
    }


def train_tagger(
    photos: Mapping[Path, str], features: Features = "textons", progress: Progress = silent
) -> tuple[Tagger, list[str]]:
    """Learn from photos and their tags. Also returns a message for each photo that could not be read."""
    listed = list(photos)
    kept = [listed[index] for index in examples_to_keep(list(photos.values()))]
    sample = spread(kept, PHOTOS_FOR_TEXTONS) if features == "textons" else []
    images = each(lambda photo: _read(photo, at_working_scale), sample)
    describer = Describer.fit([image for image in images if not isinstance(image, str)], features, progress)
    results = list(
        counted(imap(lambda photo: _read(photo, describer.describe), kept), "Describing", len(kept), progress)
    )
    problems = [result for result in results if isinstance(result, str)]
    described = {photo: one for photo, one in zip(kept, results, strict=True) if not isinstance(one, str)}
    tags = [photos[photo] for photo in described]
    if len(set(tags)) < 2:
        raise ScenebrushError(f"Photos of fewer than two tags could be read. {problems[0]}")
    return Tagger.fit(describer, list(described.values()), tags), problems


def classify(
    tagger: Tagger,
    inputs: Path | str | Sequence[Path | str],
    temporal: bool = False,
    progress: Progress = silent,
) -> tuple[list[Tagged], list[str]]:
    """Tag photos, the photos in folders and the frames of videos. Also returns a message for each file
    that failed; the rest are done all the same.

    For `temporal`, each folder and each video is a sequence, and so are photos that are given in a row.
    """
    tagged, problems = [], list[str]()
    for files in _sequences([inputs] if isinstance(inputs, Path | str) else inputs, problems):
        frames = _frames if is_video(files[0]) else _photos
        places, chances = _judged(tagger, frames(tagger.describer, files, problems, progress))
        best = tagger.best(filtered(chances) if temporal else chances)
        tagged += [Tagged(*place, *choice) for place, choice in zip(places, best, strict=True)]
    return tagged, problems


_Place = tuple[Path, int | None]
_Described = Iterator[tuple[_Place, Description]]


def _read(photo: Path, use: Callable[[Image], Result]) -> Result | str:
    """What `use` makes of the photo, or why it cannot be read."""
    try:
        image = read_small(photo)
    except ScenebrushError as error:
        return str(error)
    return use(image)


def _sequences(inputs: Iterable[Path | str], problems: list[str]) -> Iterator[list[Path]]:
    for are_photos, paths in groupby(map(Path, inputs), lambda path: not (path.is_dir() or is_video(path))):
        if are_photos:
            yield list(paths)
            continue
        for path in paths:
            try:
                yield files_in(path)
            except ScenebrushError as error:
                problems.append(str(error))


def _photos(describer: Describer, files: list[Path], problems: list[str], progress: Progress) -> _Described:
    results = imap(lambda photo: (photo, _read(photo, describer.describe)), files)
    for photo, result in counted(results, "Tagging", len(files), progress):
        if isinstance(result, str):
            problems.append(result)
        else:
            yield (photo, None), result


def _frames(describer: Describer, files: list[Path], problems: list[str], progress: Progress) -> _Described:
    def readable() -> Iterator[tuple[_Place, Image]]:
        try:
            video = Video(files[0])
            for frame in video.frames():
                progress("Tagging", frame.number + 1, max(video.length, frame.number + 1))
                yield (files[0], frame.number), frame.image
        except ScenebrushError as error:
            problems.append(str(error))

    return imap(lambda frame: (frame[0], describer.describe(frame[1])), readable())


def _judged(tagger: Tagger, described: _Described) -> tuple[list[_Place], Floats]:
    """Descriptions are dropped batch by batch, so a long video needs little memory."""
    places, chances = [], [tagger.chances([])]
    while batch := list(islice(described, _AT_ONCE)):
        places += [place for place, _ in batch]
        chances.append(tagger.chances([description for _, description in batch]))
    return places, np.concatenate(chances)
