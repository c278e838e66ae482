"""Labelling frames in order, so that labels follow the motion and do not flicker.

The model sees only key frames. Their scores are averaged along the motion, and the last key frame's labels
are one more potential in the CRF. The frames between take those labels, moved, with their own borders.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from scenebrush.arrays import Floats, Image, Mask, checked_image
from scenebrush.crf.borders import enlarge_labels
from scenebrush.crf.inference import infer
from scenebrush.models.model import Model, crf_view, ids_of_columns
from scenebrush.parallel import imap, kernel, single_blas
from scenebrush.scaling import resize_mask, resize_scores, size_of
from scenebrush.video.carrying import labels_in
from scenebrush.video.motion import Motion, flow_view
from scenebrush.video.streams import FRAMES_AHEAD

_KEY_EVERY = 4
_LEAST_FOLLOWED = 0.85
"""A frame of which motion explains a smaller share is a key frame too."""
_REMEMBERED = 3
"""The most that earlier key frames together weigh against a new one."""
_HOLD = 0.75
"""The bonus of the label that a place had before."""
_SAME_LOOK = 36  # by summed difference in R, G and B


@dataclass(frozen=True)
class _Step:
    image: Image
    motion: Motion | None
    """From the last key frame; None after a cut."""
    is_key: bool
    scores: Floats | None = None


def label_frames(
    model: Model, frames: Iterable[Image], previous: tuple[Image, Mask] | None = None
) -> Iterator[Mask]:
    """Yield a mask for each image, reading only a few ahead. A scene cut starts afresh.

    `previous` is the frame in front of the first, with its mask, to go on from.
    """

    if previous:
        image = checked_image(previous[0])
        labels_in(previous[1], image, model.classes)
        previous = image, previous[1]

    def scored(step: _Step) -> _Step:
        if not step.is_key:
            return step
        return replace(step, scores=model.with_location(model.scores(step.image, keep=False)))

    steps = imap(scored, _followed(frames, previous and previous[0]), 2 * FRAMES_AHEAD)
    memory = _Memory(model, previous and previous[1])
    coarse = ((step, memory.labels_of(step)) for step in steps)
    for step, mask in imap(_enlarged, coarse, FRAMES_AHEAD):
        if previous and step.motion and previous[1].shape == mask.shape:
            mask = _steadied(mask, step.image, previous[1], previous[0])
        previous = step.image, mask
        yield mask.copy()


def _enlarged(labelled: tuple[_Step, Mask]) -> tuple[_Step, Mask]:
    step, labels = labelled
    return step, enlarge_labels(labels, step.image)


@kernel
def _steadied(mask: Mask, image: Image, old_mask: Mask, old_image: Image) -> Mask:
    """Borders do not tremble: a pixel that looks as before keeps its label while a neighbour has that too."""
    steady = mask.copy()
    height, width = mask.shape
    for y in range(height):
        for x in range(width):
            if mask[y, x] == old_mask[y, x]:
                continue
            change = np.int32(0)
            for k in range(3):
                change += abs(np.int32(image[y, x, k]) - np.int32(old_image[y, x, k]))
            for i in range(max(y - 1, 0), min(y + 2, height)):
                for j in range(max(x - 1, 0), min(x + 2, width)):
                    if mask[i, j] == old_mask[y, x] and change <= _SAME_LOOK:
                        steady[y, x] = old_mask[y, x]
    return steady


def _followed(frames: Iterable[Image], previous: Image | None) -> Iterator[_Step]:
    key, age = None if previous is None else flow_view(previous), _KEY_EVERY
    for image in map(checked_image, frames):
        view, age = flow_view(image), age + 1
        motion = Motion(key, view) if key is not None and key.shape == view.shape else None
        if motion and motion.is_cut:
            motion = None
        is_key = bool(not motion or age >= _KEY_EVERY or motion.trust.mean() < _LEAST_FOLLOWED)
        if is_key:
            key, age = view, 0
        yield _Step(image, motion, is_key)


class _Memory:
    """What is known at the last key frame."""

    def __init__(self, model: Model, labels: Mask | None) -> None:
        self._model, self._labels = model, labels
        self._ids = ids_of_columns(len(model.outputs), len(model.classes))
        self._scores: Floats | None = None
        self._weights = np.ones((1, 1, 1), np.float32)
        """How many key frames each place's scores are the mean of."""

    def labels_of(self, step: _Step) -> Mask:
        """At the CRF's size."""
        motion, held = step.motion, self._labels
        if step.scores is None:
            assert motion and held is not None
            return motion.moved_labels(held)
        scores, lab = self._averaged(step.scores, motion), crf_view(step.image, self._model.pixels)
        if motion and held is not None:
            size = size_of(lab)
            same = motion.moved_labels(resize_mask(held, size))[..., None] == self._ids
            scores = resize_scores(scores, size) + same * (_HOLD * motion.trust_on(size))
        with single_blas():
            self._labels = self._ids[infer(scores, lab, self._model.crf)]
        return self._labels

    def _averaged(self, scores: Floats, motion: Motion | None) -> Floats:
        if motion and self._scores is not None and self._scores.shape == scores.shape:
            earlier = np.minimum(motion.moved_scores(self._weights), _REMEMBERED)
            earlier *= motion.trust_on(size_of(scores))
            self._weights = earlier + 1
            self._scores = (earlier * motion.moved_scores(self._scores) + scores) / self._weights
        else:
            self._scores, self._weights = scores, np.ones_like(scores[..., :1])
        return self._scores
