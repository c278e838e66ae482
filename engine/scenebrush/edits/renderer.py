"""Drawing a recipe: small and quickly for the screen, or at full size. Both take the same steps."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Box, Floats, Mask
from scenebrush.datasets import ClassList
from scenebrush.datasets.masks import check_shape
from scenebrush.edits.changes import change_of, margin_for
from scenebrush.edits.erasing import erased
from scenebrush.edits.kinds import Kinds
from scenebrush.edits.layers import Frame, Layer, in_strips
from scenebrush.edits.light import Space, averaged
from scenebrush.edits.mattes import Matte, matte_for, matte_key
from scenebrush.edits.recipe import Edit, Recipe, Target
from scenebrush.edits.scene import Scene, read_as_it_is
from scenebrush.edits.selection import touch_up
from scenebrush.edits.softening import soft_region
from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo
from scenebrush.progress import Progress, counted, silent
from scenebrush.scaling import Size, size_of

Value = TypeVar("Value")

_SPARE_RESULTS = 8  # For undo, and before / after
_RESULTS_AN_EDIT = 4


class _Step(NamedTuple):
    edit: Edit
    matte: Matte


@dataclass
class _Stage:
    """A step of the preview, with its input and its result."""

    step: _Step
    layer: Layer
    result: Floats


class Renderer:
    """One photo with its labels. It keeps what it has worked out, so use it from one thread at a time."""

    def __init__(
        self,
        photo: Photo,
        labels: Mask,
        classes: ClassList,
        kinds: Kinds | None = None,
        read_other: Callable[[Path], Photo] = read_as_it_is,
    ) -> None:
        """`read_other` gives a photo that an edit takes from: the same object until it changes."""
        self.photo, self._space, self._read_other = photo, Space.of(photo), read_other
        self._kept: OrderedDict[tuple, Any] = OrderedDict()
        self._room = _SPARE_RESULTS
        self.set_labels(labels, classes, kinds)

    def set_labels(self, labels: Mask, classes: ClassList, kinds: Kinds | None = None) -> None:
        check_shape("The mask", labels.shape, self.photo.pixels.shape)
        self._scene = Scene(
            self.photo, self._space, np.array(labels, np.uint8), classes, dict(kinds or {}), self._read_other
        )
        self._stages: list[_Stage] = []
        self._kept = OrderedDict((key, value) for key, value in self._kept.items() if key[0] is self.photo)

    def preview(
        self, recipe: Recipe, size: Size, box: Box | None = None, progress: Progress = silent
    ) -> NDArray[np.uint8]:
        """`box` of the result, or all of it, at `size` in 8-bit sRGB. It has alpha if the result has."""
        scene, steps = self._plan(recipe, progress)
        box = (box or scene.box).clipped(scene.box)
        if min(*size, *box.shape) < 1:
            raise ScenebrushError("A preview needs at least one pixel of the photo.")
        frame, inner = _framed(scene, box, size, margin_for(steps))
        light = self._keep((scene.photo, frame), lambda: _light_in(scene, frame))
        stages, self._stages = self._stages, []
        for step in steps:
            old = stages[len(self._stages)] if len(self._stages) < len(stages) else None
            self._stages.append(self._stage(step, light, frame, old))
            light = self._stages[-1].result
        shown = np.empty((*size, 3), np.uint8)

        def show(strip: Box) -> None:
            shown[strip.slices] = self._space.shown(light[strip.moved(inner.left, inner.top).slices])

        in_strips(show, size)
        hiding = tuple(step for step in steps if _changes_alpha(scene, step.edit))
        alpha = self._keep((scene, "alpha", hiding, frame), lambda: _alpha(scene, hiding, frame, np.uint8))
        return shown if alpha is None else np.asarray(cv2.merge([shown, alpha[inner.slices]]), np.uint8)

    def render(self, recipe: Recipe, progress: Progress = silent) -> Photo:
        """The result at full size. Pixels outside the mattes keep their stored values."""
        scene, steps = self._plan(recipe, progress)
        if not steps:
            return scene.photo
        frame = Frame(scene.box, scene.box.shape)
        light = _light_in(scene, frame)
        for edit, matte in counted(steps, "Applying the edits", len(steps), progress):
            _apply(edit, Layer(light, frame, matte, matte.opacity), light)
        pixels = scene.photo.pixels.copy()
        cuts = tuple(matte for edit, matte in steps if edit.effect == "cut_out")

        def store(strip: Box) -> None:
            rows = strip.slices[0]
            changed = np.bitwise_or.reduce([matte.opacity[rows] for _, matte in steps])
            if changed.any():
                cv2.copyTo(
                    self._space.encoded(light[rows]).astype(pixels.dtype, copy=False), changed, pixels[rows]
                )
            for cut in cuts:  # What was cut away must not hide under the transparency.
                pixels[rows][cut.opacity[rows] == 255] = 0

        in_strips(store, frame.size)
        return replace(scene.photo, pixels=pixels, alpha=_alpha(scene, steps, frame, pixels.dtype.type))

    def matte(self, recipe: Recipe, index: int, progress: Progress = silent) -> Mask:
        """How much of each pixel one edit changes, from 0 to 255."""
        edit = recipe.edits[index]
        earlier = recipe.edits[:index] if edit.effect == "erase" else recipe.edits
        matte = self._matte(self._erased(earlier, progress), edit)
        return matte.opacity if matte else np.zeros_like(self._scene.labels)

    def labels_after(self, recipe: Recipe, progress: Progress = silent) -> Mask:
        """The labels once the recipe's erasures are done."""
        return self._erased(recipe.edits, progress).labels

    def missing(self, recipe: Recipe) -> list[Edit]:
        """The edits whose classes or object are not in the photo. They are skipped."""
        return [edit for edit in recipe.edits if edit.enabled and not self._finds(self._scene, edit)]

    def _plan(self, recipe: Recipe, progress: Progress) -> tuple[Scene, list[_Step]]:
        scene = self._erased(recipe.edits, progress)
        edits = [edit for edit in recipe.edits if edit.is_active and edit.effect != "erase"]
        edits.sort(key=lambda edit: edit.effect == "cut_out")
        return scene, [_Step(edit, matte) for edit in edits if (matte := self._matte(scene, edit))]

    def _erased(self, edits: tuple[Edit, ...], progress: Progress) -> Scene:
        self._room = max(self._room, _SPARE_RESULTS + _RESULTS_AN_EDIT * len(edits))
        scene = self._scene
        for edit in edits:
            if edit.enabled and edit.effect == "erase" and self._finds(scene, edit):
                scene = self._without(scene, edit, progress)
        return scene

    def _without(self, scene: Scene, edit: Edit, progress: Progress) -> Scene:
        return self._keep(
            (scene, "erased", matte_key(edit)), lambda: erased(matte_for(scene, edit), edit.target, progress)
        )

    def _finds(self, scene: Scene, edit: Edit) -> bool:
        def finds() -> bool:
            area = scene.region(edit.target).view(np.uint8)
            touch_up(area, [stroke for stroke in edit.target.strokes if stroke.kind == "add"], 1)
            return bool(area.any())

        return self._keep((scene, "found", edit.target), finds)

    def _matte(self, scene: Scene, edit: Edit) -> Matte | None:
        if not self._finds(scene, edit):
            return None
        return self._keep((scene, matte_key(edit)), lambda: matte_for(scene, edit, self._softened))

    def _softened(self, scene: Scene, target: Target) -> Mask:
        return self._keep((scene, "soft", target), lambda: soft_region(scene, target))

    def _stage(self, step: _Step, light: Floats, frame: Frame, old: _Stage | None) -> _Stage:
        if old and old.layer.light is light and old.step.matte is step.matte:
            if old.step.edit == step.edit:
                return old
            layer = old.layer
        else:
            opacity = self._keep((step.matte, frame), lambda: frame.fitted(step.matte.opacity).copy())
            layer = Layer(light, frame, step.matte, opacity)
        # The memory is used again, but as another array, so that later stages see that their input is new.
        result = old.result[:] if old and old.result.shape == light.shape else np.empty_like(light)
        _apply(step.edit, layer, result)
        return _Stage(step, layer, result)

    def _keep(self, key: tuple, make: Callable[[], Value]) -> Value:
        if key not in self._kept:
            self._kept[key] = make()
        self._kept.move_to_end(key)
        while len(self._kept) > self._room:
            self._kept.popitem(last=False)
        return self._kept[key]


def _apply(edit: Edit, layer: Layer, result: Floats) -> None:
    if edit.effect != "cut_out":
        layer.apply(change_of(edit, layer), result)
        return
    subject = Layer(layer.light, layer.frame, layer.matte, ~layer.opacity)
    subject.isolate(result)


def _framed(scene: Scene, box: Box, size: Size, reach: float) -> tuple[Frame, Box]:
    """A frame that holds `box` at `size` with a margin for the effects to read, and where `box` is in it."""
    outer = box.grown(ceil(reach)).clipped(scene.box)
    down, across = size[0] / box.shape[0], size[1] / box.shape[1]
    left, right = round((box.left - outer.left) * across), round((outer.right - box.right) * across)
    top, bottom = round((box.top - outer.top) * down), round((outer.bottom - box.bottom) * down)
    frame = Frame(outer, (top + size[0] + bottom, left + size[1] + right))
    return frame, Box.whole(size).moved(left, top)


def _light_in(scene: Scene, frame: Frame) -> Floats:
    """Shrunk in linear light, as the mattes are, so that a border stays the mix of its two sides."""
    pixels, width = scene.photo.pixels[frame.box.slices], frame.size[1]
    narrow = np.empty((len(pixels), width, 3), np.float32)

    def squeeze(strip: Box) -> None:
        narrow[strip.slices[0]] = averaged(scene.space.decoded(pixels[strip.slices]), (strip.shape[0], width))

    in_strips(squeeze, size_of(pixels))
    return averaged(narrow, frame.size)


def _changes_alpha(scene: Scene, edit: Edit) -> bool:
    """A face or a signature can be drawn in alpha alone, so pixelating hides that too."""
    return edit.effect == "cut_out" or (edit.effect == "pixelate" and scene.photo.alpha is not None)


def _alpha(scene: Scene, steps: Sequence[_Step], frame: Frame, type_: type) -> NDArray | None:
    """The photo's own alpha after the steps."""
    own, steps = scene.photo.alpha, [step for step in steps if _changes_alpha(scene, step.edit)]
    if own is None and not steps:
        return None
    alpha = np.ones(frame.size, np.float32)
    if own is not None:
        alpha *= frame.fitted(np.ascontiguousarray(own)) / np.float32(np.iinfo(own.dtype).max)
    for edit, matte in steps:
        if edit.effect == "cut_out":
            alpha *= frame.fitted(~matte.opacity) / np.float32(255)
        else:
            grey = np.dstack([alpha] * 3)
            _apply(edit, Layer(grey, frame, matte, frame.fitted(matte.opacity).copy()), grey)
            alpha = grey[..., 0].clip(0, 1)
    return np.rint(alpha * np.iinfo(type_).max).astype(type_)
