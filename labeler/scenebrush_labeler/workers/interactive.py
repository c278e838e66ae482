"""The worker that owns the current `Segmentation`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import scenebrush
from scenebrush.arrays import UNLABELLED, Box, Mask
from scenebrush.datasets import ClassList
from scenebrush.evidence import FREE, Click, Evidence
from scenebrush.progress import Progress
from scenebrush_labeler.label_edits import NOWHERE, Assign, Enclose, LabelEdit, Predict, among
from scenebrush_labeler.workers.frames import PreviousFrame
from scenebrush_labeler.workers.model_file import ModelFile, load
from scenebrush_labeler.workers.shared import SharedArrays, SharedPhoto


@dataclass(frozen=True)
class Scene:
    """All that a job starts from, so that a restarted worker needs nothing else."""

    photo: SharedPhoto
    version: int
    clicks: list[Click]
    finished: bool
    classes: ClassList
    model: ModelFile | None
    selector: str | None
    previous: PreviousFrame | None


@dataclass(frozen=True)
class Answer:
    """The shared answer layers named here hold new values within `box`."""

    box: Box
    layers: tuple[str, ...]
    click: Assign | None = None
    """The one that stands for a dragged box."""


@dataclass(frozen=True)
class Beliefs:
    """What the model makes of a photo, on a coarse grid and from 0 to 255."""

    probabilities: Mask
    entropy: Mask

    def confidence(self, x: float, y: float, label: int) -> float:
        """In `label`, at a place given as shares of the photo's width and height."""
        rows, columns, classes = self.probabilities.shape
        return self.probabilities[int(y * rows), int(x * columns), label] / 255 if label < classes else 0


NO_CHANGE = Answer(NOWHERE, ())


class Interactive:
    _arrays: SharedArrays
    _segmentation: scenebrush.Segmentation

    def __init__(self, progress: Progress) -> None:
        self._scene: Scene | None = None
        self._version: int | None = None
        self._model_file: ModelFile | None = None
        self._model: scenebrush.Model | None = None

    def warm_up(self) -> None:
        from scenebrush.warmup import compile_for_labelling

        compile_for_labelling()

    def correct(self, scene: Scene, edit: LabelEdit, next_version: int) -> Answer:
        segmentation = self._enter(scene, isinstance(edit, Predict))
        self._version = None
        box = edit.infer(segmentation)
        if edit.kept and all(box.shape):
            self._take_back(edit.kept, box)
        self._version = next_version
        layers = self._layers
        added = [each for each in segmentation.evidence.clicks if each not in scene.clicks]
        click = Assign(*added[-1][:3]) if added and isinstance(edit, Enclose) else None

        changed, extent = [], None
        for name, layer in layers.items():
            if differing := Box.around(layer[box.slices] != self._arrays.layers[name][box.slices]):
                changed.append(name)
                extent = differing.joined(extent or differing)
        if extent is None:
            return Answer(NOWHERE, (), click)
        extent = extent.moved(box.left, box.top)
        for name in changed:
            self._arrays.answer[name][extent.slices] = layers[name][extent.slices]
        return Answer(extent, tuple(changed), click)

    def most_uncertain(self, scene: Scene) -> Box | None:
        return self._enter(scene, predict=False).most_uncertain()

    def beliefs(self, scene: Scene) -> Beliefs | None:
        """Asking also gets all ready for the first click."""
        segmentation = self._enter(scene, predict=False)
        segmentation.selector_ready  # noqa: B018 - asking starts loading it
        if self._model is None:
            return None
        shares = (segmentation.probabilities, segmentation.entropy)
        return Beliefs(*((255 * each).round().astype(np.uint8) for each in shares))

    @property
    def _layers(self) -> dict[str, Mask]:
        evidence, labels = self._segmentation.evidence, self._segmentation.labels
        return {"base": evidence.base, "strokes": evidence.strokes, "labels": labels, "held": evidence.held}

    def _take_back(self, kept: frozenset[int], box: Box) -> None:
        """Undo what spread over the `kept` classes. The strokes and clicks themselves hold."""
        before, evidence = self._arrays.layers, self._segmentation.evidence
        is_new_stroke = (evidence.strokes[box.slices] != UNLABELLED) & (evidence.held[box.slices] == FREE)
        where = among(before["labels"][box.slices], kept) & ~is_new_stroke
        for click in evidence.clicks:
            if box.holds(click.x, click.y):
                where[click.y - box.top, click.x - box.left] = False
        for name, layer in self._layers.items():
            np.copyto(layer[box.slices], before[name][box.slices], where=where)

    def _enter(self, scene: Scene, predict: bool) -> scenebrush.Segmentation:
        """Bring the segmentation to the scene's state, doing no more than what has changed needs."""
        held, self._scene = self._scene, None
        self._load_model(scene.model)
        if held and (held.photo, held.classes, held.previous) != (scene.photo, scene.classes, scene.previous):
            held = None
        if held and held.model != scene.model and not predict:
            held = None
        if held is None:
            self._arrays = scene.photo.map()
        layers = self._arrays.layers
        evidence = Evidence(layers["base"], layers["strokes"], scene.clicks, layers["held"], scene.finished)
        labels = layers["labels"]

        if held is None:
            image = self._arrays.image
            self._segmentation = scenebrush.segment(
                image,
                self._model,
                classes=scene.classes,
                evidence=evidence,
                labels=labels,
                carried=scene.previous.scores(image, scene.classes) if scene.previous else None,
                selector=scene.selector,
                wait=False,
            )
        elif self._version != scene.version:
            self._segmentation.restore(evidence, labels)
        if held and held.selector != scene.selector:
            self._segmentation.use_selector(scene.selector)
        if predict:
            self._segmentation.set_model(self._model)
        self._scene, self._version = scene, scene.version
        return self._segmentation

    def _load_model(self, file: ModelFile | None) -> None:
        """A file that cannot be loaded is reported once; work then goes on with no model."""
        if file != self._model_file:
            self._model_file, self._model = file, None
            if file:
                self._model = load(file)
