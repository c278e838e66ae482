"""Checks of what callers pass to a `Segmentation`. Kernels trust their input, so nothing gets past here."""

from collections.abc import Iterable
from math import floor

import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.datasets import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.evidence import Evidence
from scenebrush.models.model import Model
from scenebrush.scaling import resize_scores, size_within

_PIXELS_AT_ONCE = 500_000  # fresh memory for a whole mask costs more than the check
_LEAST_CARRIED = -100
_MOST_CARRIED_PIXELS = 480 * 360


def classes(given: ClassList | Iterable[str] | None, model: Model | None) -> ClassList:
    if not isinstance(model, Model | None):
        raise ScenebrushError(f"Give a Model, not {model!r}. Model.load reads one from a file.")
    if isinstance(given, str):
        raise ScenebrushError(f"Give a list of class names, not the one text {given!r}.")
    if given is not None:
        return given if isinstance(given, ClassList) else ClassList.named(given)
    if model is None:
        raise ScenebrushError("Give a model or a list of classes.")
    return model.classes


def point(x: float, y: float, photo: Box) -> tuple[int, int]:
    if not (0 <= x < photo.right and 0 <= y < photo.bottom):
        raise ScenebrushError(f"({x}, {y}) is outside the photo, which is {photo.right}x{photo.bottom}.")
    return floor(x), floor(y)


def view(given: Iterable[float] | None) -> Box | None:
    """Any four numbers."""
    if given is None:
        return None
    sides = [floor(side) for side in given]
    if len(sides) != 4 or sides[2] < sides[0] or sides[3] < sides[1]:
        raise ScenebrushError(f"A box is (left, top, right, bottom), not {given}.")
    return Box(*sides)


def box(given: Box | None, photo: Box) -> Box:
    found = view(given) or photo
    if found.clipped(photo) != found:
        raise ScenebrushError(f"{found} is not within the photo, which is {photo.right}x{photo.bottom}.")
    return found


def overlap(given: Iterable[float], photo: Box) -> Box:
    """The part of a box that lies on the photo."""
    found = (view(given) or photo).clipped(photo)
    if not all(found.shape):
        raise ScenebrushError(
            f"The box {given} covers none of the photo, which is {photo.right}x{photo.bottom}."
        )
    return found


def selector(given: str | None) -> str | None:
    if given not in (None, "sam"):
        raise ScenebrushError(f'The selector is "sam" or None, not {given!r}.')
    return given


def evidence(given: Evidence) -> Evidence:
    if not isinstance(given, Evidence):
        raise ScenebrushError(
            "Give an Evidence, such as Evidence(base=mask, strokes=np.full_like(mask, 255))."
        )
    return given


def flags(where: Flags, shape: tuple[int, int]) -> Flags:
    return _shaped(where, shape).astype(np.bool_, copy=False)


def layer(values: Mask, shape: tuple[int, int]) -> Mask:
    return _shaped(values, shape).astype(np.uint8, copy=False)


def mask(labels: Mask, shape: tuple[int, int], known: ClassList) -> Mask:
    array = _shaped(labels, shape)
    if array.dtype.kind not in "iu" or (
        array.dtype != np.uint8 and not 0 <= array.min() <= array.max() <= 255
    ):
        raise ScenebrushError("A mask holds whole numbers: class ids, and 255 where there is no label.")
    array = array.astype(np.uint8, copy=False)
    bands = np.array_split(array, array.size // _PIXELS_AT_ONCE + 1)
    highest = max(int((band + np.uint8(1)).max(initial=0)) for band in bands) - 1  # 255 wraps round to 0
    if highest >= len(known):
        raise ScenebrushError(f"The mask holds id {highest}, but there are only {len(known)} classes.")
    return array


def carried(given: Floats | None, known: ClassList) -> Floats | None:
    """A copy on a grid of bounded size, with no infinities."""
    if given is None:
        return None
    scores = np.asarray(given)
    if scores.dtype.kind != "f" or scores.shape[2:] != (len(known),) or not scores.size:
        raise ScenebrushError(
            f"Carried scores are floats of shape (rows, columns, {len(known)}), one for each class, "
            f"not {scores.dtype} of shape {scores.shape}."
        )
    if not scores.max() < np.inf:
        raise ScenebrushError("Carried scores are logs, so they cannot be NaN or plus infinity.")
    scores = np.nan_to_num(scores)
    scores = np.maximum(scores - scores.max(axis=2, keepdims=True), _LEAST_CARRIED, dtype=np.float32)
    return resize_scores(scores, size_within(_MOST_CARRIED_PIXELS, scores.shape))


def _shaped(values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != shape:
        raise ScenebrushError(f"The mask has shape {array.shape}, but it must cover {shape}.")
    return array
