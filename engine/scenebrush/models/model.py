"""A trained model, and the scores that it gives a photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Floats, Image, Ints, Mask, checked_image
from scenebrush.boosting.head import Head
from scenebrush.boosting.losses import softmax
from scenebrush.boosting.trees import Trees
from scenebrush.boosting.vote import Vote
from scenebrush.crf.borders import enlarge_labels
from scenebrush.crf.inference import CrfWeights, infer
from scenebrush.crf.potentials import location_scores
from scenebrush.datasets import ClassList
from scenebrush.datasets.classes import NONE_OF_THESE
from scenebrush.lab import to_lab
from scenebrush.models.planes import Layout
from scenebrush.parallel import single_blas
from scenebrush.pretrained.dino import Patches, describe
from scenebrush.scaling import resize_image, resize_scores, size_of, size_within
from scenebrush.textons.descriptors import Appearance
from scenebrush.textons.dictionary import Dictionary, TextonMaps, textonize
from scenebrush.textons.scales import at_scale

NEVER_SEEN = np.float32(-1000)
"""The balance, and the score, of a class that a model has no examples of."""
_PRIOR_FLOOR = -5

Features = Literal["textons", "pretrained"]


class Sight(NamedTuple):
    """What the classifiers see of an image at the working scale."""

    appearance: Appearance
    textons: TextonMaps
    patches: Patches | None

    @classmethod
    def of(cls, image: Image, dictionaries: Sequence[Dictionary], features: Features, keep: bool) -> "Sight":
        """`keep` puts pretrained features through the cache."""
        appearance = Appearance(image)
        patches = describe(image, keep) if features == "pretrained" else None
        return cls(appearance, textonize(appearance, dictionaries), patches)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Textons, a vote on them or a head on pretrained features, boosted layout filters, and CRF weights."""

    classes: ClassList
    pixels: int
    """The working scale: every photo is resized to about this many pixels."""
    dictionaries: tuple[Dictionary, ...]
    vote: Vote | None
    layout: Layout
    trees: Trees
    balance: Floats
    """Added to each class's score, to give rare classes their due."""
    locations: Floats
    crf: CrfWeights
    curve: Floats
    """Rows of (rounds, accuracy on the training examples, accuracy on held-out ones or NaN)."""
    live: bool = False
    """Whether a `Learner` made it."""
    prior: "Model | None" = None
    """The model whose scores a live one adds to. They share textons and working scale."""
    head: Head | None = None
    has_none: bool = False
    """Whether its scores have a last column for "none of these"."""

    @property
    def outputs(self) -> ClassList:
        """What the columns of its scores stand for."""
        return self.classes.with_none() if self.has_none else self.classes

    @property
    def features(self) -> Features:
        """What it needs. "pretrained" takes the extra of that name, and DINOv2."""
        return "pretrained" if self.head else "textons"

    @property
    def textons(self) -> int:
        """In each channel."""
        return len(self.dictionaries[0])

    def knows(self, classes: ClassList) -> Flags:
        """Which of `classes` the model has seen examples of. They match its own by key or name."""
        known = np.isin(np.arange(len(classes)), classes.ids_of(self.outputs)[self._learned])
        if classes[-1:] == (NONE_OF_THESE,):
            known[-1] = self.answers_none(ClassList(classes[:-1]))
        return known

    def answers_none(self, classes: ClassList) -> bool:
        """Whether it can find none of `classes` in a place: it has learned that, or knows other classes."""
        return bool((classes.ids_of(self.outputs)[self._learned] == UNLABELLED).any())

    @property
    def _learned(self) -> Ints:
        return np.flatnonzero(self.balance > NEVER_SEEN)

    def save(self, path: Path | str) -> None:
        from scenebrush.models.file import write_model

        write_model(self, Path(path))

    @staticmethod
    def load(path: Path | str) -> "Model":
        from scenebrush.models.file import read_model

        return read_model(Path(path))

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.classes.names)}>"

    def scores(self, image: Image, keep: bool = True) -> Floats:
        """The log probability of each of `outputs` by the classifiers, on a grid of cells.

        Pretrained features go through the cache, unless `keep` is false: for a photo that is seen only once.
        """
        image = at_scale(checked_image(image), self.pixels)
        with single_blas():
            return self.scores_of(Sight.of(image, self.dictionaries, self.features, keep))

    def scores_of(self, sight: Sight) -> Floats:
        prior = self.prior.as_prior(sight, self.outputs) if self.prior else None
        planes = self.layout.planes(lambda: sight.appearance, sight.textons, self.textons)
        if self.head:
            assert sight.patches is not None
            own = self.head.scores(sight.patches)
            planes = self.layout.with_beliefs(planes, added(own, prior))
            prior = added(self.head.weight * own, prior)
        scores = self.trees.scores(planes) + self.balance
        if self.vote:
            scores += resize_scores(self.vote.scores(sight.textons), size_of(scores))
        return np.log(softmax(scores if prior is None else scores + resize_scores(prior, size_of(scores))))

    def as_prior(self, sight: Sight, classes: ClassList) -> Floats:
        """The scores in the ids of `classes`, softened so that a few strokes can overrule them."""
        return np.maximum(self.in_classes(self.scores_of(sight), classes), _PRIOR_FLOOR)

    def in_classes(self, scores: Floats, classes: ClassList) -> Floats:
        """Our scores moved to the ids of `classes`, which match ours by key or name.

        If they end with `NONE_OF_THESE`, that gets the best score of all that they lack.
        """
        table = classes.ids_of(self.outputs)[: scores.shape[2]]
        known, others = np.flatnonzero(table != UNLABELLED), np.flatnonzero(table == UNLABELLED)
        moved = np.full((*size_of(scores), len(classes)), NEVER_SEEN)
        moved[..., table[known]] = scores[..., known]
        if len(others) and classes[-1:] == (NONE_OF_THESE,):
            moved[..., -1] = np.maximum(moved[..., -1], scores[..., others].max(axis=2))
        return moved

    def with_location(self, scores: Floats) -> Floats:
        if not self.crf.location:
            return scores
        return scores + self.crf.location * resize_scores(location_scores(self.locations), size_of(scores))

    def label(self, image: Image, keep: bool = True) -> Mask:
        """The class of every pixel of `image`, or 255 for "none of these", with no corrections."""
        image = checked_image(image)
        return self.label_from(self.with_location(self.scores(image, keep)), image, len(self.classes))

    def label_from(self, scores: Floats, image: Image, classes: int) -> Mask:
        """A column of `scores` beyond the number of `classes` is "none of these"."""
        with single_blas():
            columns = infer(scores, crf_view(image, self.pixels), self.crf)
            return enlarge_labels(ids_of_columns(scores.shape[2], classes)[columns], image)


def ids_of_columns(columns: int, classes: int) -> Mask:
    return np.array([*range(classes), UNLABELLED][:columns], np.uint8)


def added(scores: Floats, others: Floats | None) -> Floats:
    """The sum, on the finer grid of the two."""
    if others is None:
        return scores
    size = max(size_of(scores), size_of(others))
    return resize_scores(scores, size) + resize_scores(others, size)


def crf_view(image: Image, pixels: int) -> Floats:
    """The Lab image that the CRF is solved on: half the working scale, as accurate and 3 times as quick."""
    return to_lab(resize_image(image, size_within(pixels / 4, image.shape)))
