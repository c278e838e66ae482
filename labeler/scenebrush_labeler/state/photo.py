"""A photo in memory, with its labels and their history."""

import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2

from scenebrush.arrays import UNLABELLED, Box, Image, Mask
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_image
from scenebrush.images.fingerprint import file_fingerprint
from scenebrush.pretrained.networks import SAM, Network
from scenebrush.projects import Project, Work
from scenebrush.stamps import stamp
from scenebrush_labeler.state.history import History, new_version
from scenebrush_labeler.state.patch import Places, extent
from scenebrush_labeler.workers.frames import PreviousFrame
from scenebrush_labeler.workers.interactive import Answer, Beliefs, Scene
from scenebrush_labeler.workers.model_file import ModelFile
from scenebrush_labeler.workers.shared import SharedPhoto

SMALLEST_LEVEL = 512


class OpenPhoto:
    """Making one, `share`, `save` and `compress_history` are slow, and done off the window's thread."""

    def __init__(self, project: Project, path: Path, scratch: Path, history: History | None = None) -> None:
        self.project = project
        self.path = path
        seen: object = ()
        while seen != (seen := stamp(path)):  # Again if the file is swapped meanwhile.
            image = self._read()
        self.has_set_aside = not self.problem and project.has_set_aside(path)
        """Whether labels were set aside for it, as it was turned or replaced."""
        self.history = history if history and history.checksum == self.work.checksum() else History()
        self.follows_model = not self.touched
        """Whether a newer model refreshes its prediction unasked."""
        self.predicted_by: ModelFile | None = None
        self.forecast_asked_of: ModelFile | None = None
        self.blank = {name for name, layer in self.work.layers.items() if layer.min() == UNLABELLED}
        """The layers that have held nothing so far, and need not be drawn."""
        self.beliefs: Beliefs | None = None
        self.prepared: set[Network] = set()
        """The pretrained networks whose view of it is in the cache."""
        self.previous: PreviousFrame | None = None

        self.shared = SharedPhoto.create(scratch, image, self.work)
        weakref.finalize(self, _remove, self.shared.path)
        self._mirror = self.shared.map()
        self._unshared: Places = set()
        self._uncopied: Places = set()
        """With `_unshared`: what has changed since `save`, and `share`, last copied it."""
        self._changing = threading.Lock()
        self._changes = self._saved_changes = 0
        self.pyramid = _pyramid(self._mirror.image)
        """The photo, then copies each half the size of the last."""

    def _read(self) -> Image:
        self.fingerprint, image = file_fingerprint(self.path), read_image(self.path)
        self.shape = (image.shape[0], image.shape[1])
        self.problem = ""
        """Why its labels could not be read. If so, it can only be looked at, and its files are kept."""
        try:
            self.work = self.project.load(self.path, self.shape)
        except ScenebrushError as error:
            self.work, self.problem = Work.empty(self.shape), str(error)
        self.touched = self.project.has_work(self.path)
        """Whether its labels are project data, and no longer only a prediction."""
        return image

    def change(self, action: Callable[[Work], Places]) -> Box | None:
        """Run one of the history's methods on the work, and return the box that it changed."""
        with self._changing:
            places = action(self.work)
            self._changes += 1
            self._unshared |= places
            self._uncopied |= places
        self.blank -= {name for name, _ in places}
        return extent(places)

    def drop_predictions(self) -> None:
        with self._changing:
            self.history.drop_predictions()

    def take_prediction(self, labels: Mask, model: ModelFile) -> None:
        """For a photo that is untouched and has no edit pending."""
        with self._changing:
            self.work.labels = labels
            self._unshared.add(("labels", Box.whole(self.shape)))
        self.blank.discard("labels")
        self.predicted_by, self.history.version = model, new_version()

    def scene(self, model: ModelFile | None, selects: bool) -> Scene:
        """The state before the pending edits. Its layers get to the worker by `share`."""
        pending = self.history.pending_patches
        clicks = list(pending[0].clicks if pending else self.work.evidence.clicks)
        finished = pending[0].finished if pending else self.work.evidence.finished
        selector = "sam" if selects and SAM in self.prepared else None
        classes = self.project.classes
        return Scene(
            self.shared, self.history.version, clicks, finished, classes, model, selector, self.previous
        )

    def share(self) -> None:
        """Bring the shared layers to the state before the pending edits. The worker must be idle.

        Whatever else than a new pending edit happens meanwhile changes the version, and voids the answer.
        """
        shared = self._mirror.layers
        with self._changing:
            places, self._unshared = self._unshared, set()
        self._copy(places, shared)  # without the lock, or a stroke would wait for it
        with self._changing:
            pending = [replace(patch) for patch in self.history.pending_patches]
        for patch in reversed(pending):
            patch.paste(shared)
        with self._changing:
            self._unshared.update(*(patch.places for patch in pending))

    def settle(self, answer: Answer, version: int) -> Box | None:
        layers = {name: self._mirror.answer[name][answer.box.slices] for name in answer.layers}
        return self.change(lambda work: self.history.settle(work, answer.box, layers, version, answer.click))

    def save(self) -> list[Path]:
        with self._changing:
            if self._changes == self._saved_changes:
                return []
            self._uncopied = set()
        work = self.work.copy()  # without the lock, or a stroke would wait for it
        with self._changing:
            self._copy(self._uncopied, work.layers)
            work.evidence.clicks, work.review = list(self.work.evidence.clicks), self.work.review
            work.evidence.finished, work.absent = self.work.evidence.finished, self.work.absent
            work.recipe, changes = self.work.recipe, self._changes
        self.project.lock()  # in case its drive was away at the first change
        kept = self.project.save(self.path, work)
        self.work.photo = work.photo
        self.history.checksum, self._saved_changes = work.checksum(), changes
        return kept

    def compress_history(self) -> None:
        with self._changing:
            patches = self.history.patches
        for patch in patches:
            patch.compress(self._changing)

    def _copy(self, places: Places, layers: dict[str, Mask]) -> None:
        for name, box in places:
            if name in layers:
                layers[name][box.slices] = self.work.layers[name][box.slices]


def _pyramid(image: Image) -> list[Image]:
    levels = [image]
    while max(levels[-1].shape) > SMALLEST_LEVEL:
        height, width = (max(side // 2, 1) for side in levels[-1].shape[:2])
        half = cv2.resize(levels[-1], (width, height), interpolation=cv2.INTER_AREA)
        levels.append(half.astype("uint8", copy=False))
    return levels


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows keeps a mapped file; it goes with the scratch folder
        path.unlink()
