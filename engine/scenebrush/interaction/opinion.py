"""What a model, and scores carried from elsewhere, make of one photo, in the ids of the user's classes.

Nothing is computed until asked for.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask
from scenebrush.crf.borders import enlarge_labels
from scenebrush.crf.inference import CrfWeights, infer
from scenebrush.datasets import ClassList
from scenebrush.datasets.mask_file import values_in
from scenebrush.interaction.site import Site
from scenebrush.models.model import NEVER_SEEN, Model, crf_view, ids_of_columns
from scenebrush.parallel import single_blas
from scenebrush.scaling import resize_mask, resize_scores, size_of

_LOWEST_SCORE = -12
_UNTAUGHT = -1  # against the model's best, the score of a carried class that the model does not know
# Carried scores hold thin things, which a model's own coarser and stronger smoothing would lose.
_CARRIED_CRF, _CARRIED_PIXELS = CrfWeights(contrast=2, bias=0.3, colour=0, location=0), 4 * 480 * 360


class Belief(NamedTuple):
    """An opinion of giving one label to some seeds, on a site's grid."""

    score: Floats
    """The log probability of the label."""
    odds: Floats
    """That, less the log probability of each pixel's present label."""
    kinship: Floats
    """How like its scores at the seeds the model's scores for all classes are, up to 1."""


class Opinion:
    def __init__(self, image: Image, model: Model | None, classes: ClassList, carried: Floats | None) -> None:
        """`carried` may be for an earlier list of classes, which was shorter or longer."""
        if carried is not None:
            carried = carried[..., : len(classes)] - carried[..., : len(classes)].max(axis=2, keepdims=True)
        self._image, self._carried, self._count = image, carried, len(classes)
        self._classes = classes.with_none() if model and model.answers_none(classes) else classes
        self.ids = ids_of_columns(len(self._classes), len(classes))
        """The label for each column of `scores`. The last may be 255, for "none of these"."""
        self._taught = model.knows(self._classes) if model else np.zeros(len(classes), np.bool_)
        if np.count_nonzero(self._taught) < 2:  # A model of one class would give it to every pixel.
            self._taught[:] = False
        self._model = model if self._taught.any() else None
        self._known = self._taught.copy()
        if carried is not None:
            self._known[carried.argmax(axis=2)[carried.min(axis=2) < 0]] = True

    @classmethod
    def of(
        cls, image: Image, model: Model | None, classes: ClassList, carried: Floats | None = None
    ) -> "Opinion | None":
        """None if neither knows any of the classes."""
        opinion = cls(image, model, classes, carried)
        return opinion if opinion._known.any() else None

    @cached_property
    def scores(self) -> Floats:
        """(h, w, len(ids)) on a coarse grid, location included."""
        if not self._model:
            return self._with_carried(np.zeros((1, 1, len(self._classes)), np.float32))
        scores = self._model.with_location(self._model.scores(self._image))
        return self._with_carried(self._model.in_classes(scores, self._classes))

    @property
    def is_formed(self) -> bool:
        return "scores" in vars(self)

    @cached_property
    def labels(self) -> Mask:
        if self._carried is None:
            assert self._model
            return self._model.label_from(self.scores, self._image, self._count)
        with single_blas():
            labels = self.ids[infer(self.scores, crf_view(self._image, _CARRIED_PIXELS), _CARRIED_CRF)]
        if not self._model:
            undecided = (self._carried.min(axis=2) == 0).view(np.uint8)
            labels[resize_mask(undecided, size_of(labels)) > 0] = UNLABELLED
        return enlarge_labels(labels, self._image)

    def knows(self, label: int) -> bool:
        return bool(self._known[self.ids == label].any())

    def belief(self, site: Site, label: int, seeds: Flags, present: Mask) -> Belief | None:
        """None for a class that nothing is known of. The arrays are on the site's grid."""
        if not self.knows(label):
            return None
        photo, (planes, profiles) = Box.whole(self._image.shape), self._planes
        score, odds = site.sample(planes[min(label, self._count)], photo), np.zeros(site.size, np.float32)
        for other in filter(self.knows, values_in(present)):
            theirs = site.sample(planes[min(other, self._count)], photo)
            np.subtract(score, theirs, out=odds, where=present == other)
        typical = profiles[:, site.under(seeds, size_of(self.scores), photo)].sum(axis=1)
        kinship = typical / np.linalg.norm(typical) @ profiles
        return Belief(score, odds, site.sample(kinship.reshape(size_of(self.scores)), photo))

    @cached_property
    def _planes(self) -> tuple[Floats, Floats]:
        """Each class's scores, (classes, h, w), and each cell's as a unit vector, (classes, h * w)."""
        planes = np.maximum(self.scores.transpose(2, 0, 1), _LOWEST_SCORE, order="C")
        profiles = np.exp(planes.reshape(len(planes), -1) / 4)
        return planes, profiles / np.linalg.norm(profiles, axis=0)

    def scores_at(self, x: int, y: int) -> Floats:
        """Each class's score round one pixel of the photo."""
        (rows, columns), (height, width) = size_of(self.scores), size_of(self._image)
        y, x = y * rows // height, x * columns // width
        return self.scores[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].mean(axis=(0, 1))

    def _with_carried(self, scores: Floats) -> Floats:
        if self._carried is None:
            return scores
        size = max(size_of(scores), size_of(self._carried), key=np.prod)
        scores = np.where(self._taught, scores, scores.max(axis=2, keepdims=True) + _UNTAUGHT)
        scores, carried = resize_scores(scores, size), resize_scores(self._carried, size)
        scores[..., : carried.shape[2]] += carried
        scores[..., carried.shape[2] :] += carried.min(axis=2, keepdims=True)
        scores[..., ~self._known] = NEVER_SEEN
        return scores - scores.max(axis=2, keepdims=True)
