"""A video that shows the labels over the frames."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import cv2

from scenebrush.arrays import Image, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.scaling import Size, resize_image, size_of
from scenebrush.video.reading import Frame, pyav

_OPACITY = 0.5
_TICK = Fraction(1, 90_000)  # seconds
_MARK = "Scenebrush overlay "
_BT709 = 1


def write_overlay(
    path: Path, labelled: Iterable[tuple[Frame, Mask]], classes: ClassList, rate: Fraction, note: str
) -> None:
    """H.264 in MP4, with no sound. Frames keep their own times, and take the first one's size."""
    av, palette, size = pyav(), classes.palette(), None
    converter = av.video.reformatter.VideoReformatter()
    try:
        with atomic_write(path) as file, av.open(file, "w", format="mp4") as container:
            container.metadata["comment"] = _MARK + note
            stream = container.add_stream("libx264", rate.limit_denominator(1001), {"preset": "veryfast"})
            coder = stream.codec_context
            coder.time_base, coder.thread_type, coder.max_b_frames = _TICK, "FRAME", 0
            coder.colorspace = coder.color_primaries = coder.color_trc = _BT709
            for frame, mask in labelled:
                size = size or size_of(mask)
                shown = cv2.addWeighted(frame.image, 1 - _OPACITY, palette.take(mask, axis=0), _OPACITY, 0)
                picture = converter.reformat(
                    av.VideoFrame.from_ndarray(_fitted(shown, size)),  # type: ignore[arg-type]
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
    with suppress(av.FFmpegError), av.open(str(path.absolute()), metadata_errors="replace") as container:
        if (comment := container.metadata.get("comment", "")).startswith(_MARK):
            return comment.removeprefix(_MARK)
    return None


def _fitted(image: Image, size: Size) -> Image:
    """Players need even sides, so an odd last row or column is repeated."""
    even = cv2.copyMakeBorder(resize_image(image, size), 0, size[0] % 2, 0, size[1] % 2, cv2.BORDER_REPLICATE)
    return even  # type: ignore[return-value]
