"""Turning a video into a folder of frames, which can be labelled like any other photos."""

from pathlib import Path

import PIL.Image

from scenebrush.atomic import atomic_write
from scenebrush.datasets.folders import content_digest, find_photos
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import open_picture
from scenebrush.parallel import imap
from scenebrush.progress import Progress, silent
from scenebrush.video.reading import Frame, Video, frame_stem
from scenebrush.video.streams import FRAMES_AHEAD, counted_roughly, until_error


def extract_frames(
    video: Path | str, folder: Path | str, progress: Progress = silent, *, every: int = 1
) -> list[Path]:
    """Write every `every`th frame into `folder` as `000000.jpg` and so on, and return the files.

    Frames that are there already are kept, so a second call goes on where the first one stopped. A folder
    with any other photos is refused. Damage in the video is an error, once all that can be read is written.
    """
    if every < 1:
        raise ScenebrushError(f"Take every frame (1) or fewer (2 or more), not every {every}.")
    source, folder = Video(video), Path(folder)
    mark = f"Scenebrush frame of {content_digest(source.path)}".encode()
    for photo in find_photos(folder) if folder.exists() else ():
        with open_picture(photo) as picture:
            if picture.info.get("comment") != mark:
                raise ScenebrushError(f"{photo} is not a frame of {source.path}. Choose another folder.")

    def write(frame: Frame) -> Path:
        path = folder / f"{frame_stem(frame.number)}.jpg"
        if not path.exists():
            with atomic_write(path) as file:
                PIL.Image.fromarray(frame.image).save(file, "JPEG", quality=95, subsampling=0, comment=mark)
        return path

    problems: list[str] = []
    frames = until_error(source.frames(every=every), problems)
    total = -(-source.length // every)
    written = list(counted_roughly(imap(write, frames, FRAMES_AHEAD), "Reading the video", total, progress))
    if problems:
        raise ScenebrushError(problems[0])
    return written
