"""Videos as folders of frames, and labels that pass from one frame to the next."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import scenebrush
from scenebrush.arrays import Floats, Image
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList, Dataset, find_photos
from scenebrush.datasets.folders import content_digest
from scenebrush.errors import ScenebrushError
from scenebrush.progress import Progress

_COMPLETE = ".complete"


class Footage(NamedTuple):
    folder: Path
    """Named by the video's contents, so that its labels are found again when it has moved."""
    extracted: bool
    length: int


@dataclass(frozen=True)
class PreviousFrame:
    dataset: Dataset
    """Of that one frame."""
    version: int

    def scores(self, image: Image, classes: ClassList) -> Floats | None:
        """A frame that cannot be read carries nothing; it is named when it is opened."""
        (frame,) = self.dataset.photos
        try:
            earlier, labels = scenebrush.read_image(frame), self.dataset.read_mask(frame)
        except ScenebrushError:
            return None
        return None if labels is None else scenebrush.video.carried_scores(earlier, labels, image, classes)


def survey(video: Path, videos: Path) -> Footage:
    length, digest = scenebrush.video.Video(video).length, content_digest(video)[:12]
    folder = next(videos.glob(f"*-{digest}"), videos / f"{video.stem[:40].lstrip('.')}-{digest}")
    return Footage(folder, (folder / _COMPLETE).exists(), length)


def extract(video: Path, folder: Path, every: int, progress: Progress) -> str:
    """Returns what went wrong, if only the first frames could be read."""
    try:
        scenebrush.video.extract_frames(video, folder, progress, every=every)
    except ScenebrushError as error:
        if not (folder.exists() and find_photos(folder)):
            raise
        return str(error)
    with atomic_write(folder / _COMPLETE):
        return ""
