"""A video that shows the labels over the frames."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from scenebrush.arrays import Image, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.images.lettering import can_write, legend
from scenebrush.scaling import Size, resize_image, size_of
from scenebrush.video.reading import Frame, pyav

_OPACITY = 0.5
_TICK = Fraction(1, 90_000)  # seconds
_MARK = "Scenebrush overlay "
_BT709 = 1
_MOST_NAMED = 32


def write_overlay(
    path: Path, labelled: Iterable[tuple[Frame, Mask]], classes: ClassList, rate: Fraction, note: str
) -> None:
    """H.264 in MP4, with no sound. Frames keep their own times, and take the first one's size.

    A legend along the foot names the classes that have been seen so far.
    """
    av, palette, size = pyav(), classes.palette(), None
    areas = np.zeros(256, np.int64)
    converter = av.video.reformatter.VideoReformatter()
    try:
        with atomic_write(path) as file, av.open(file, "w", format="mp4") as container:
            container.metadata["comment"] = _MARK + note
            stream = container.add_stream("libx264", rate.limit_denominator(1001), {"preset": "veryfast"})
            coder = stream.cctx
            coder.time_base, coder.thread_type, coder.max_b_frames = _TICK, "FRAME", 0
            coder.colorspace = coder.color_primaries = coder.color_trc = _BT709
            for frame, mask in labelled:
                size = size or size_of(mask)
                mixed = cv2.addWeighted(frame.image, 1 - _OPACITY, palette.take(mask, axis=0), _OPACITY, 0)
                shown = _fitted(np.asarray(mixed, np.uint8), size)
                areas += np.bincount(mask[::4, ::4].ravel(), minlength=256)
                largest = np.argsort(-areas[: len(classes)], kind="stable")[:_MOST_NAMED]
                band = _legend(classes, tuple(sorted(largest[areas[largest] > 0].tolist())), size_of(shown))
                shown[len(shown) - len(band) :] = band
                picture = converter.reformat(
                    av.VideoFrame.from_ndarray(shown),
                    format="yuv420p",
                    dst_colorspace="ITU709",
                    dst_color_range="MPEG",
                )
                if not coder.is_open:
                    coder.width, coder.height = picture.width, picture.height
                picture.pts, picture.time_base = round(frame.seconds / _TICK), _TICK
                container.mux(stream.encode(picture))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise ScenebrushError(f"Cannot write {path}: {error.strerror}.") from error


def overlay_note(path: Path) -> str | None:
    """What an overlay was written with; None for any other file."""
    av = pyav()
    with suppress(av.FFmpegError), av.open(path) as container:
        if (comment := container.metadata.get("comment", "")).startswith(_MARK):
            return comment.removeprefix(_MARK)
    return None


@lru_cache(1)
def _legend(classes: ClassList, ids: tuple[int, ...], size: Size) -> Image:
    names = {id_: classes[id_].name if can_write(classes[id_].name) else f"class {id_}" for id_ in ids}
    return legend([(classes.palette()[id_].reshape(1, 1, 3), name) for id_, name in names.items()], size)


def _fitted(image: Image, size: Size) -> Image:
    """Players need even sides, so an odd last row or column is repeated."""
    even = cv2.copyMakeBorder(resize_image(image, size), 0, size[0] % 2, 0, size[1] % 2, cv2.BORDER_REPLICATE)
    return even  # type: ignore[return-value]
