"""One photo's labels, as a model predicts them and the user corrects them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask, blank_mask
from scenebrush.boosting.losses import softmax
from scenebrush.crf.borders import enlarge_labels
from scenebrush.datasets import ClassList
from scenebrush.evidence import Click, Evidence
from scenebrush.interaction import checks, fill
from scenebrush.interaction.corrector import Correction, Corrector
from scenebrush.interaction.site import Site
from scenebrush.interaction.spread import joined_to
from scenebrush.interaction.suggest import entropy_of, most_uncertain_region
from scenebrush.models.model import Model
from scenebrush.parallel import single_blas
from scenebrush.scaling import resize_strokes, size_of, size_within

_LOWEST_SCORE = -12
_ONE_PIXEL = np.ones((1, 1), np.bool_)
_ENTROPY_PIXELS = 160 * 120


def segment(
    image: Image,
    model: Model | None = None,
    *,
    classes: ClassList | Iterable[str] | None = None,
    evidence: Evidence | None = None,
    labels: Mask | None = None,
) -> "Segmentation":
    """Label `image` with `model`, or start with no model from a list of `classes`.

    With both, labels are ids of `classes`, which match the model's by key or name. `evidence` is what the
    user has said so far. Given `labels` are shown as they are, and nothing is inferred.
    """
    segmentation = Segmentation(checks.image(image), model, checks.classes(classes, model))
    segmentation.restore(evidence or segmentation.evidence, segmentation.labels if labels is None else labels)
    if labels is None:
        segmentation.infer()
    return segmentation


class Segmentation:
    """Made by `segment`. Each correction updates `labels` in place and returns the box that may have changed.

    `view`, where it is taken, is the part of the photo on screen: it sets the correction's scale and detail.
    """

    def __init__(self, image: Image, model: Model | None, classes: ClassList) -> None:
        self.image, self.model, self.classes = image, model, classes
        self.labels = blank_mask(image.shape)
        """A class id for each pixel; 255 where nothing is known."""
        self.evidence = Evidence.empty(image.shape)
        self._photo = Box.whole(image.shape)
        self._corrector = Corrector(image)

    def click(self, x: int, y: int, label: int | str, view: Box | None = None) -> Box:
        """Say that pixel (x, y) is class `label`, by id or name."""
        click = Click(*checks.point(x, y, self._photo), self.classes.id_of(label))
        self.evidence.add_click(click)
        return self._settle(click, view, through_base=True)

    def reject(self, x: int, y: int, view: Box | None = None) -> Box:
        """Say that the label at (x, y) is wrong. The next best takes over, or 255 once none is left."""
        x, y = checks.point(x, y, self._photo)
        if self.labels[y, x] == UNLABELLED:
            return Box(x, y, x + 1, y + 1)
        click = Click(x, y, int(self.labels[y, x]), rejected=True)
        self.evidence.add_click(click)
        return self._settle(click, view, through_base=True)

    def paint(self, mask: Mask, box: Box | None = None, view: Box | None = None) -> Box:
        """Add strokes: class ids, and 255 elsewhere. `mask` covers `box`, or else the whole photo."""
        box = checks.box(box, self._photo)
        mask = checks.mask(mask, box.shape, self.classes)
        self.evidence.add_strokes(mask, box)
        if self._scores is None and view in (None, self._photo) and self._can_fill():
            self.infer()
            return self._photo
        return self._spread_strokes(mask, box, view)

    def erase(self, where: Flags, box: Box | None = None) -> Box:
        """Take back all that was said of the true pixels of `where`, and what had spread from it."""
        box = checks.box(box, self._photo)
        where = checks.flags(where, box.shape)
        self.evidence.erase(where, box)
        erased = np.zeros(size_of(self.labels), np.bool_)
        erased[box.slices] = where
        fresh = self._prediction()
        differing = fresh != self.labels
        np.copyto(self.labels, fresh, where=joined_to(differing, erased & differing))
        self._enforce()
        return self._photo

    def restore(self, evidence: Evidence, labels: Mask) -> None:
        """Go back to an earlier state, exactly and with no inference. Both are copied."""
        shape = self._photo.shape
        base, strokes, labels = (
            checks.mask(layer, shape, self.classes) for layer in (evidence.base, evidence.strokes, labels)
        )
        for click in evidence.clicks:
            checks.point(click.x, click.y, self._photo)
            self.classes.id_of(click.label)
        self.evidence = Evidence(base, strokes, evidence.clicks).copy()
        self.labels[:] = labels

    def set_model(self, model: Model | None, classes: ClassList | None = None) -> None:
        """Predict again with another model, or with classes added at the end of the list."""
        if model is not self.model:
            vars(self).pop("_model_scores", None)
        vars(self).pop("_known", None)
        vars(self).pop("_scores", None)
        self.model, self.classes = model, classes or self.classes
        self.infer()

    def infer(self) -> None:
        """Predict afresh. Where that is against the user's word, the region that was corrected stays."""
        fresh = self._prediction()
        said = self.evidence.strokes != UNLABELLED
        for click in self.evidence.clicks:
            said[click.y, click.x] = not click.allows(fresh[click.y, click.x])
        if said.any() and (around := Box.around(differing := fresh != self.labels)):
            old, said = self.labels[around.slices], (said & differing)[around.slices]
            for label in np.unique(old[said]).tolist():
                if label != UNLABELLED:
                    region = differing[around.slices] & (old == label)
                    fresh[around.slices][joined_to(region, said & region)] = label
        self.labels[:] = fresh
        self._enforce()

    @property
    def probabilities(self) -> Floats:
        """(h, w, classes) on a coarse grid: the model's, made certain where the user's labels are."""
        size = (
            size_within(_ENTROPY_PIXELS, self._photo.shape) if self._scores is None else size_of(self._scores)
        )
        scores = (
            np.zeros((*size, len(self.classes)), np.float32) if self._scores is None else self._scores.copy()
        )
        truth = resize_strokes(self.evidence.truth(), size)
        known = truth != UNLABELLED
        scores[known] = np.where(truth[known, None] == np.arange(len(self.classes)), 0, -np.inf)
        return softmax(scores)

    @property
    def entropy(self) -> Floats:
        """Of `probabilities`, (h, w), from 0 to 1."""
        return entropy_of(self.probabilities)

    def most_uncertain(self) -> Box | None:
        """The region most worth a click or a stroke, or None if all is certain."""
        entropy = self.entropy
        if self._scores is None:
            entropy *= np.where(
                resize_strokes(self.labels, size_of(entropy)) == UNLABELLED, 1, np.float32(0.3)
            )
        height, width = self._photo.shape
        rows, columns = entropy.shape
        for click in self.evidence.clicks:  # the user has dealt with this spot
            y, x, radius = click.y * rows // height, click.x * columns // width, max(rows, columns) // 16
            entropy[Box(x, y, x + 1, y + 1).grown(radius).clipped(Box.whole(entropy.shape)).slices] = 0
        found = most_uncertain_region(entropy)
        return found and found.scaled((rows, columns), (height, width))

    @cached_property
    def _model_scores(self) -> Floats | None:
        return self.model.with_location(self.model.scores(self.image)) if self.model else None

    @cached_property
    def _known(self) -> Flags:
        return self.model.knows(self.classes) if self.model else np.zeros(len(self.classes), np.bool_)

    @cached_property
    def _scores(self) -> Floats | None:
        """The model's, by our class ids. None if there is no model, or it knows none of our classes."""
        if self.model is None or self._model_scores is None or not self._known.any():
            return None
        return self.model.in_classes(self._model_scores, self.classes)

    def _score_of(self, label: int) -> Floats | None:
        if self._scores is None or label == UNLABELLED or not self._known[label]:
            return None
        return np.maximum(self._scores[..., label], _LOWEST_SCORE)

    def _prediction(self) -> Mask:
        """The labels before any correction has spread."""
        if self.model and self._scores is not None:
            return self.model.label_from(self._scores, self.image)
        if not self._can_fill():
            return blank_mask(self.image.shape)
        truth = self.evidence.truth()
        with single_blas():
            site = Site(self.image, self._photo, fill.PIXELS)
            filled = enlarge_labels(fill.fill(site, site.strokes(truth)), self.image)
        return np.where(truth == UNLABELLED, filled, truth)

    def _can_fill(self) -> bool:
        """With no model, labels of two classes or more share out the whole photo, unless all are clicks."""
        if all(layer.min() == UNLABELLED for layer in (self.evidence.strokes, self.evidence.base)):
            return False
        seeds = resize_strokes(self.evidence.truth(), size_within(fill.PIXELS, self.image.shape))
        return len(np.unique(seeds[seeds != UNLABELLED])) > 1

    def _enforce(self) -> None:
        """Make the labels agree with all the evidence, and let what they were against spread."""
        np.copyto(self.labels, self.evidence.base, where=self.evidence.base != UNLABELLED)
        self._spread_strokes(self.evidence.strokes, self._photo, None)
        for click in self.evidence.clicks:
            self._settle(click, None, through_base=False)

    def _spread_strokes(self, strokes: Mask, box: Box, view: Box | None) -> Box:
        wrong = (strokes != UNLABELLED) & (strokes != self.labels[box.slices])
        changed = box
        for label in np.unique(strokes[wrong]).tolist():
            where = wrong & (strokes == label)
            if tight := Box.around(where):
                correction = Correction(label, where[tight.slices], tight.moved(box.left, box.top), view)
                changed = changed.joined(self._correct(correction))
        return changed

    def _settle(self, click: Click, view: Box | None, through_base: bool) -> Box:
        """Make one click hold, if it does not yet."""
        pixel = Box(click.x, click.y, click.x + 1, click.y + 1)
        if click.allows(self.labels[click.y, click.x]):
            return pixel
        label, only = (self._next_best(click), click.label) if click.rejected else (click.label, None)
        changed = self._correct(Correction(label, _ONE_PIXEL, pixel, view, through_base, only))
        if through_base:
            self.evidence.follow(self.labels, changed)
        return changed

    def _correct(self, correction: Correction) -> Box:
        with single_blas():
            return self._corrector.apply(correction, self.labels, self.evidence, self._score_of)

    def _next_best(self, click: Click) -> int:
        """The likeliest class that no click there rules out: by the model, else the nearest in the labels."""
        if self._scores is None:
            size = size_within(_ENTROPY_PIXELS, self.image.shape)
            coarse = resize_strokes(self.labels, size)
            ys, xs = np.indices(size)
            gaps = np.hypot(
                ys - click.y * size[0] / self._photo.bottom, xs - click.x * size[1] / self._photo.right
            )
            merits = np.full(UNLABELLED + 1, -2.0 * max(size))
            np.maximum.at(merits, coarse, -gaps)
            merits[len(self.classes) : UNLABELLED] = -np.inf
        else:
            rows, columns = size_of(self._scores)
            y, x = click.y * rows // self._photo.bottom, click.x * columns // self._photo.right
            merits = np.full(UNLABELLED + 1, -np.inf)
            merits[: len(self.classes)] = self._scores[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].mean(
                axis=(0, 1)
            )
            merits[UNLABELLED] = -1e9
        merits[[other.label for other in self.evidence.clicks if other[:2] == click[:2]]] = -np.inf
        return int(merits.argmax())
