"""The two kinds of footage, a video file and a folder of frames, and where the mask of each frame goes."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from scenebrush.datasets.folders import in_natural_order
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_image
from scenebrush.parallel import imap
from scenebrush.prediction.inputs import OVERLAY_SUFFIX
from scenebrush.prediction.origins import Origin, content_of, digest_of, place_of
from scenebrush.video.reading import USUAL_RATE, Frame, Video, frame_stem
from scenebrush.video.streams import FRAMES_AHEAD, until_error


class Slot(NamedTuple):
    target: Path
    photo_name: str
    origin: Origin
    """Without the model."""


class Clip(Protocol):
    source: Path
    overlay: Path

    @property
    def length(self) -> int:
        """In frames, roughly."""

    @property
    def rate(self) -> Fraction: ...

    def targets(self) -> dict[Path, int]:
        """The frame of each file that might be replaced, and of the first mask. Nothing is decoded."""

    def slot(self, number: int) -> Slot: ...

    def frames(self, start: int, problems: list[str]) -> Iterator[Frame]:
        """Those that can be read. What is wrong with the others is added to `problems`."""


class VideoFile:
    def __init__(self, source: Path, folder: Path) -> None:
        self.source, self._folder = source, folder
        self.overlay = folder.with_name(folder.name + OVERLAY_SUFFIX)

    @property
    def length(self) -> int:
        return self._video.length

    @property
    def rate(self) -> Fraction:
        return self._video.rate

    def targets(self) -> dict[Path, int]:
        numbers = [int(path.stem) for path in self._folder.glob("*.png") if path.stem.isdecimal()]
        return {self._target(number): number for number in [0, *numbers]}

    def slot(self, number: int) -> Slot:
        return Slot(
            self._target(number), f"{frame_stem(number)}.jpg", self._origin._replace(history=str(number))
        )

    def frames(self, start: int, problems: list[str]) -> Iterator[Frame]:
        return until_error(self._video.frames(start), problems)

    def _target(self, number: int) -> Path:
        return self._folder / f"{frame_stem(number)}.png"

    @cached_property
    def _video(self) -> Video:
        return Video(self.source)

    @cached_property
    def _origin(self) -> Origin:
        return Origin(place=place_of(self.source, self._folder), content=content_of(self.source))


class FrameFolder:
    rate = Fraction(USUAL_RATE)

    def __init__(self, photos: list[Path], targets: list[Path]) -> None:
        self._photos, self._targets = photos, targets
        self.source, self.length = photos[0].parent, len(photos)
        self.overlay = targets[0].with_name(self.source.name + OVERLAY_SUFFIX)

    @staticmethod
    def all_of(targets: dict[Path, Path]) -> list["FrameFolder"]:
        """One for each folder that the photos are in."""
        folders = defaultdict(list)
        for photo in in_natural_order(targets):
            folders[photo.parent].append(photo)
        return [FrameFolder(photos, [targets[photo] for photo in photos]) for photos in folders.values()]

    def targets(self) -> dict[Path, int]:
        return {target: number for number, target in enumerate(self._targets)}

    def slot(self, number: int) -> Slot:
        return Slot(self._targets[number], self._photos[number].name, self._origins[number])

    def frames(self, start: int, problems: list[str]) -> Iterator[Frame]:
        def read(number: int) -> Frame | str:
            try:
                return Frame(number, number / self.rate, read_image(self._photos[number]))
            except ScenebrushError as error:
                return str(error)

        for frame in imap(read, range(start, self.length), FRAMES_AHEAD):
            if isinstance(frame, str):
                problems.append(frame)
            else:
                yield frame

    @cached_property
    def _origins(self) -> list[Origin]:
        """A frame's labels depend on all that came before it."""
        origins, history = [], digest_of()
        for photo, target, content in zip(
            self._photos, self._targets, imap(_content, self._photos), strict=True
        ):
            origins.append(Origin("", place_of(photo, target), content, history))
            history = digest_of(history, content)
        return origins


def _content(photo: Path) -> str:
    try:
        return content_of(photo)
    except ScenebrushError:  # It is named when it is read.
        return ""
