"""Decoding a video into frames as a player shows them: upright, with square pixels, in sRGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from scenebrush.arrays import Image
from scenebrush.errors import ScenebrushError, missing_extra
from scenebrush.images.header import check_size

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".3gp"),
    *(".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".mxf", ".y4m"),
}
USUAL_RATE = 25
_UNTAGGED = 2
_MISSING_SECONDS = 0.5
"""Files are a little vague about their length."""


def is_video(path: Path) -> bool:
    """By its name."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def frame_stem(number: int) -> str:
    """What the files of a frame are called. Frames count from 0."""
    return f"{number:06}"


def pyav() -> ModuleType:
    try:
        import av
    except ModuleNotFoundError as error:
        raise missing_extra("Reading or writing a video", "video") from error
    return av


class Frame(NamedTuple):
    number: int
    seconds: Fraction
    """Since the first frame."""
    image: Image


class Video:
    """A video file. Only its header is read until `frames` is."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        with self._opened() as (container, stream):
            check_size(self.path, stream.cctx.height, stream.cctx.width)
            rate = stream.average_rate or stream.guessed_rate or USUAL_RATE
            self.rate = Fraction(rate.numerator, rate.denominator)
            """Frames a second, on average."""
            self.length: int = stream.frames or round(_declared_seconds(container) * self.rate)
            """In frames, as the header has it: it may be a little out, or 0."""

    def frames(self, start: int = 0, every: int = 1) -> Iterator[Frame]:
        """Every `every`th frame from number `start`. Damage is an error after the last frame."""
        with self._opened() as (container, stream):
            display, origin, seconds = None, Fraction(0), -1 / self.rate
            for number, frame in enumerate(self._decoded(container, stream)):
                stamp = frame.pts * stream.time_base if frame.pts is not None and stream.time_base else None
                if display is None:
                    display, origin = _Display(self.path, frame, stream), stamp or origin
                stated = stamp is not None and stamp - origin > seconds
                seconds = stamp - origin if stamp is not None and stated else seconds + 1 / self.rate
                if number >= start and (number - start) % every == 0:
                    yield Frame(number, seconds, display.image(frame))

    def _decoded(self, container: "InputContainer", stream: "VideoStream") -> Iterator["VideoFrame"]:
        """Goes on behind damage as a player does, and tells of it at the end."""
        av, count, end, started = pyav(), 0, 0.0, False
        damaged_at: set[int] = set()
        try:
            for packet in container.demux():
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                    end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.stream_index != stream.index:
                    continue
                started |= packet.is_keyframe  # A recording may begin between two key frames.
                try:
                    frames, failed = stream.decode(packet), packet.is_corrupt
                except av.FFmpegError:
                    frames, failed = [], started
                if failed or any(frame.is_corrupt for frame in frames):
                    damaged_at.add(count)
                yield from frames
                count += len(frames)
        except av.FFmpegError:
            damaged_at.add(count)
        if not count or end < _declared_seconds(container) - _MISSING_SECONDS - 1 / self.rate:
            damaged_at.add(count)
        if damaged_at:
            raise ScenebrushError(
                f"{self.path} is cut short or damaged at frame {min(damaged_at)}; {count} could be read."
            )

    @contextmanager
    def _opened(self) -> Iterator[tuple["InputContainer", "VideoStream"]]:
        av = pyav()
        try:  # Given as a string, "a:b.mp4" would name a protocol.
            with av.open(self.path) as container:
                stream = container.streams.best("video")
                if stream is None or stream.cctx is None:
                    raise ScenebrushError(f"{self.path} holds no video that can be decoded.")
                yield container, stream
        except av.FFmpegError as error:
            known = isinstance(error, FileNotFoundError | PermissionError)
            cause = error.strerror if known else "it is cut short, damaged, or not a known kind of video"
            raise ScenebrushError(f"Cannot read {self.path}: {cause}.") from error


def _declared_seconds(container: "InputContainer") -> float:
    stream = container.streams.best("video")
    if container.format.name == "avi" and stream and stream.time_base:  # FFmpeg fits its length to the file.
        return float(stream.frames * stream.time_base)
    return (container.duration or 0) / 1e6


class _Display:
    """How a video is shown, going by its first frame. Later frames of another size are fitted to it."""

    def __init__(self, path: Path, first: "VideoFrame", stream: "VideoStream") -> None:
        self._converter = pyav().video.reformatter.VideoReformatter()
        self._height = first.height
        self._width = max(1, round(first.width * (stream.sample_aspect_ratio or 1)))
        check_size(path, self._height, self._width)
        matrix = first.side_data.get("DISPLAYMATRIX")
        # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flips = [code for code, sign in ((1, across), (0, down)) if sign < 0]

    def image(self, frame: "VideoFrame") -> Image:
        image = self._converter.reformat(
            frame, self._width, self._height, "rgb24", threads=1, **_colour_settings(frame)
        ).to_ndarray()
        if self._transposed:
            image = cv2.transpose(image)
        for code in self._flips:
            image = cv2.flip(image, code)
        return np.ascontiguousarray(image)


def _colour_settings(frame: "VideoFrame") -> dict[str, object]:
    """HDR and wide gamuts become sRGB. With no tag, players take HD for BT.709 where FFmpeg takes BT.601."""
    from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc

    settings: dict[str, object] = {}
    if frame.colorspace == _UNTAGGED and (frame.width >= 1280 or frame.height > 576):
        settings["src_colorspace"] = Colorspace.ITU709
    if frame.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67) or frame.color_primaries in (
        ColorPrimaries.BT2020,
        ColorPrimaries.SMPTE432,
    ):
        settings |= {"dst_color_trc": ColorTrc.BT709, "dst_color_primaries": ColorPrimaries.BT709}
    return settings
