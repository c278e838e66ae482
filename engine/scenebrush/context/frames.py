"""Working through photos and the frames of videos alike."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from scenebrush.arrays import Image
from scenebrush.context.photos import read_small
from scenebrush.errors import ScenebrushError
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted
from scenebrush.video import Video, is_video

Result = TypeVar("Result")

Place = tuple[Path, int | None]
"""A photo, or a video and the number of a frame."""


def each_image(
    use: Callable[[Image], Result],
    files: Sequence[Path],
    problems: list[str],
    stage: str,
    progress: Progress,
    most_frames: int | None = None,
) -> Iterator[tuple[Place, Result]]:
    """What `use` makes of each photo, and of each frame or `most_frames` spread over each video, in order
    and on all threads. Files that cannot be read are added to `problems`."""

    def jobs() -> Iterator[tuple[Place, Image | None]]:
        for file in counted(files, stage, len(files), progress):
            if not is_video(file):
                yield (file, None), None
                continue
            try:
                yield from _frames(file, most_frames, progress)
            except ScenebrushError as error:
                problems.append(str(error))

    def work(job: tuple[Place, Image | None]) -> tuple[Place, Result] | str:
        place, frame = job
        try:
            image = read_small(place[0]) if frame is None else frame
        except ScenebrushError as error:
            return str(error)
        return place, use(image)

    for result in imap(work, jobs()):
        if isinstance(result, str):
            problems.append(result)
        else:
            yield result


def _frames(file: Path, most: int | None, progress: Progress) -> Iterator[tuple[Place, Image]]:
    video = Video(file)
    # Where the header gives no length, one frame a second is taken.
    every = max(1, -(-video.length // most) or round(video.rate)) if most else 1
    for frame in islice(video.frames(every=every), most):
        progress("Reading frames", frame.number + 1, max(video.length, frame.number + 1))
        yield (file, frame.number), frame.image
