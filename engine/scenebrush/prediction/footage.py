"""Labelling a clip into its masks, from where an earlier run stopped, and showing them in an overlay."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from scenebrush.arrays import Image, Mask
from scenebrush.datasets.mask_writing import encode_prediction
from scenebrush.datasets.masks import read_mask
from scenebrush.errors import ScenebrushError
from scenebrush.models.model import Model
from scenebrush.parallel import imap
from scenebrush.prediction.clips import Clip
from scenebrush.prediction.origins import Origin, digest_of, place_of
from scenebrush.prediction.output import Output, check_same_source, refuse_to_replace
from scenebrush.progress import Progress
from scenebrush.video.labelling import label_frames
from scenebrush.video.overlay import overlay_note, write_overlay
from scenebrush.video.reading import Frame
from scenebrush.video.streams import FRAMES_AHEAD, counted_roughly

SPAN = 300
"""Frames. Each span starts from the last mask alone, so a run that resumes there gives the same masks."""


def label_clip(model: Model, clip: Clip, output: Output, progress: Progress) -> Origin | None:
    """Returns the origin of the last mask, if there is any."""

    def origin_of(number: int) -> Origin:
        return clip.slot(number).origin._replace(model=output.model)

    def write(labelled: tuple[Frame, Mask]) -> int:
        number, (target, name, _) = labelled[0].number, clip.slot(labelled[0].number)
        if number not in fresh:
            png = encode_prediction(labelled[1], model.classes, name, origin_of(number).text)
            output.write(target, png)
        return number

    first = clip.slot(0).target  # This takes the digests, which must be no newer than the frames read.
    earlier = {number: target for target, number in clip.targets().items() if target in output.earlier}
    for number, target in () if output.replace else earlier.items():
        check_same_source(clip.source, target, output.earlier[target], origin_of(number))
    fresh = {number for number, target in earlier.items() if output.earlier[target] == origin_of(number)}
    start = min(set(range(len(fresh) + 1)) - fresh)
    problems: list[str] = []
    stage = f"Labelling {clip.source.name}"
    progress(stage, start, max(clip.length, start))
    rest: Iterable[int] = ()
    if not start or next(clip.frames(start, problems), None):
        start, problems = start // SPAN * SPAN, []
        rest = imap(write, _labelled(model, clip, start, problems), FRAMES_AHEAD)
    last = start - 1
    for number in range(start):
        output.count(earlier.pop(number), was_up_to_date=True)
    if start:
        output.write(first, None)
    for last in counted_roughly(rest, stage, clip.length, progress, start):
        output.count(clip.slot(last).target, was_up_to_date=last in fresh)
        earlier.pop(last, None)
    output.problems += problems
    for target in () if problems else earlier.values():  # The video has become shorter.
        _remove(target)
    return origin_of(last) if last >= 0 else None


def write_clip_overlay(clip: Clip, last: Origin, output: Output, progress: Progress) -> None:
    """From the masks as written, so it can be added without labelling again."""

    def with_mask(frame: Frame) -> tuple[Frame, Mask]:
        return frame, read_mask(clip.slot(frame.number).target, output.classes, frame.image.shape)

    origin = Origin(last.model, place_of(clip.source, clip.overlay), digest_of(last.content, last.history))
    earlier = None
    if clip.overlay.exists():
        earlier = Origin.parse(overlay_note(clip.overlay) or refuse_to_replace(clip.overlay))
    if earlier != origin:
        if not output.replace:
            check_same_source(clip.source, clip.overlay, earlier, origin)
        stage = f"Writing {clip.overlay.name}"
        labelled = counted_roughly(map(with_mask, clip.frames(0, [])), stage, clip.length, progress)
        write_overlay(clip.overlay, labelled, output.classes, clip.rate, origin.text)
    output.overlays.append(clip.overlay)


def _labelled(model: Model, clip: Clip, start: int, problems: list[str]) -> Iterator[tuple[Frame, Mask]]:
    frames, previous = clip.frames(max(start - 1, 0), problems), None
    if start:
        previous = next(frames).image, read_mask(clip.slot(start - 1).target, model.classes)
    waiting: deque[Frame] = deque()

    def image_of(frame: Frame) -> Image:
        waiting.append(frame)
        return frame.image

    for _, span in groupby(frames, lambda frame: frame.number // SPAN):
        for mask in label_frames(model, map(image_of, span), previous):
            frame = waiting.popleft()
            previous = frame.image, mask
            yield frame, mask


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise ScenebrushError(f"Cannot remove the outdated {path}: {error.strerror}.") from error
