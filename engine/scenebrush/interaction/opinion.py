"""What a model thinks of one photo, in the ids of the user's classes. Nothing is computed until asked for."""

from functools import cached_property

import numpy as np

from scenebrush.arrays import UNLABELLED, Floats, Image, Mask
from scenebrush.datasets import ClassList
from scenebrush.models.model import Model
from scenebrush.scaling import size_of

_LOWEST_SCORE = -12


class Opinion:
    def __init__(self, image: Image, model: Model, classes: ClassList) -> None:
        self._image, self._model, self._classes = image, model, classes
        self._known = model.knows(classes)

    @classmethod
    def of(cls, image: Image, model: Model | None, classes: ClassList) -> "Opinion | None":
        """None if there is no model, or it knows none of the classes."""
        return cls(image, model, classes) if model and model.knows(classes).any() else None

    @cached_property
    def scores(self) -> Floats:
        """(h, w, classes) on a coarse grid, location included."""
        return self._model.in_classes(
            self._model.with_location(self._model.scores(self._image)), self._classes
        )

    @cached_property
    def labels(self) -> Mask:
        return self._model.label_from(self.scores, self._image)

    def score_of(self, label: int) -> Floats | None:
        """None for a class that the model does not know."""
        if label == UNLABELLED or not self._known[label]:
            return None
        return np.maximum(self.scores[..., label], _LOWEST_SCORE)

    def scores_at(self, x: int, y: int) -> Floats:
        """Each class's score round one pixel of the photo."""
        (rows, columns), (height, width) = size_of(self.scores), size_of(self._image)
        y, x = y * rows // height, x * columns // width
        return self.scores[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].mean(axis=(0, 1))
