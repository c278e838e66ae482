"""One photo's labels, as a model predicts them and the user corrects them."""

from collections.abc import Iterable

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask, blank_mask, checked_image, put
from scenebrush.boosting.losses import softmax
from scenebrush.datasets import ClassList
from scenebrush.evidence import FREE, HELD, Click, Evidence
from scenebrush.interaction import checks
from scenebrush.interaction.boxed import object_in
from scenebrush.interaction.correction import Correction, Layers
from scenebrush.interaction.corrector import Corrector
from scenebrush.interaction.fill import can_fill, filled
from scenebrush.interaction.flood import departures, run_starts
from scenebrush.interaction.holding import keep_held, release
from scenebrush.interaction.likeness import Likeness
from scenebrush.interaction.next_best import next_best
from scenebrush.interaction.opinion import Opinion
from scenebrush.interaction.proposal import Proposal
from scenebrush.interaction.selector import Selector
from scenebrush.interaction.suggest import entropy_of, most_uncertain_region
from scenebrush.models.model import Model
from scenebrush.parallel import single_blas
from scenebrush.scaling import labelled_box, resize_mask, resize_strokes, size_of, size_within

_ONE_PIXEL = np.ones((1, 1), np.bool_)
_COARSE_PIXELS = 160 * 120


def segment(
    image: Image,
    model: Model | None = None,
    *,
    classes: ClassList | Iterable[str] | None = None,
    evidence: Evidence | None = None,
    labels: Mask | None = None,
    carried: Floats | None = None,
    selector: str | None = None,
    wait: bool = True,
) -> "Segmentation":
    """Label `image` with `model`, or start with no model from a list of `classes`.

    With both, labels are ids of `classes`, which match the model's by key or name. `evidence` is what the
    user has said so far. Given `labels` are shown as they are, and nothing is inferred.

    `carried` holds log scores from elsewhere, such as a video's previous frame: (h, w, classes) on any grid.
    They are added to those of this model and of any later one.

    With `selector="sam"`, SAM proposes the regions of clicks and boxes. It is fetched and run on the photo
    now, unless `wait` is false: then corrections do without networks until their results are in the cache.
    """
    classes = checks.classes(classes, model)
    segmentation = Segmentation(checked_image(image), model, classes, checks.carried(carried, classes), wait)
    segmentation.use_selector(selector)
    evidence = segmentation.evidence if evidence is None else evidence
    segmentation.restore(evidence, segmentation.labels if labels is None else labels)
    if labels is None:  # The regions that clicks had selected are found again.
        held, strokes = segmentation.evidence.held, segmentation.evidence.strokes
        put(held, FREE, strokes == UNLABELLED)
        put(segmentation.labels, strokes, held != FREE)
        segmentation.set_model(model)
    return segmentation


class Segmentation:
    """Made by `segment`. Each correction updates `labels` in place and returns the box that may have changed.

    `view`, where it is taken, is the part of the photo on screen: it sets the correction's scale and detail.
    """

    def __init__(
        self,
        image: Image,
        model: Model | None,
        classes: ClassList,
        carried: Floats | None = None,
        wait: bool = True,
    ) -> None:
        self.image, self.model, self.classes = image, model, classes
        self.labels = blank_mask(image.shape)
        """A class id for each pixel; 255 where nothing is known."""
        self.evidence = Evidence.empty(image.shape)
        self._photo = Box.whole(image.shape)
        self._corrector = Corrector(image)
        self._carried, self._wait = carried, wait
        self._selector: Selector | None = None
        self._opinion = Opinion.of(image, model, classes, carried)
        self._likeness = Likeness.of(image, model)

    def click(self, x: int, y: int, label: int | str, view: Box | None = None) -> Box:
        """Say that pixel (x, y) is class `label`, by id or name."""
        click = Click(*checks.point(x, y, self._photo), self.classes.id_of(label))
        return self._add(click, checks.view(view))

    def reject(self, x: int, y: int, view: Box | None = None) -> Box:
        """Say that the label at (x, y) is wrong. The next best takes over, or 255 once none is left."""
        x, y = checks.point(x, y, self._photo)
        if self.labels[y, x] == UNLABELLED:
            return Box(x, y, x + 1, y + 1)
        return self._add(Click(x, y, int(self.labels[y, x]), rejected=True), checks.view(view))

    def select_box(self, box: Box, label: int | str, view: Box | None = None) -> Box:
        """Say that the object that fills `box` is class `label`.

        It is recorded as a click deep inside the region found. If the object has that class already, the
        label's spill round it is cleared.
        """
        box, label, view = checks.overlap(box, self._photo), self.classes.id_of(label), checks.view(view)
        proposal = self._selector.for_box(box) if self._selector and self.selector_ready else None
        with single_blas():
            proposal = proposal or object_in(self.image, box)
        heart = proposal.heart(self.labels, self.evidence, label)
        return self._add(Click(*heart, label), view, proposal) if heart else box

    def paint(self, mask: Mask, box: Box | None = None, view: Box | None = None) -> Box:
        """Add strokes: class ids, and 255 elsewhere. `mask` covers `box`, or else the whole photo."""
        box, view = checks.box(box, self._photo), checks.view(view)
        mask = checks.mask(mask, box.shape, self.classes)
        self.evidence.add_strokes(mask, box)
        overall = not self._opinion and view in (None, self._photo) and self.evidence.base.min() == UNLABELLED
        if overall and can_fill(self.evidence):
            self._infer()
            return self._photo
        return self._spread_strokes(mask, box, view, box)

    def erase(self, where: Flags, box: Box | None = None) -> Box:
        """Take back all that was said of the true pixels of `where`, and what had spread from it."""
        box = checks.box(box, self._photo)
        where = checks.flags(where, box.shape)
        evidence = self.evidence
        spreading = where & (evidence.strokes[box.slices] != UNLABELLED) & (evidence.held[box.slices] == FREE)
        erased = [click for click in evidence.clicks if click.lies_in(where, box)]
        held = evidence.held[box.slices].copy()
        evidence.erase(where, box)
        fresh = self._prediction()
        evidence.held[box.slices] = held  # A click's region is found through these.
        changed = box.joined(release(erased, self.labels, fresh, evidence) or box)
        put(evidence.held[box.slices], FREE, where)
        reached, spread = departures(self.labels, fresh, run_starts(spreading, box, self.labels))
        put(
            self.labels[reached.slices],
            fresh[reached.slices],
            spread & (evidence.held[reached.slices] == FREE),
        )
        put(self.labels[box.slices], fresh[box.slices], where)
        return self._enforce(changed.joined(reached) if spread.size else changed)

    def remove_click(self, x: int, y: int) -> Box:
        """Forget the clicks on pixel (x, y), and what they selected outside the base."""
        x, y = checks.point(x, y, self._photo)
        removed = [click for click in self.evidence.clicks if click[:2] == (x, y)]
        self.evidence.clicks = [click for click in self.evidence.clicks if click not in removed]
        pixel = Box(x, y, x + 1, y + 1)
        return self._enforce(release(removed, self.labels, self._prediction(), self.evidence) or pixel)

    def restore(self, evidence: Evidence, labels: Mask) -> None:
        """Go back to an earlier state, exactly and with no inference. Both are copied."""
        shape, evidence = self._photo.shape, checks.evidence(evidence)
        base, strokes, labels = (
            checks.mask(layer, shape, self.classes) for layer in (evidence.base, evidence.strokes, labels)
        )
        for click in evidence.clicks:
            checks.point(click.x, click.y, self._photo)
            self.classes.id_of(click.label)
        held = checks.layer(evidence.held, shape)
        self.evidence = Evidence(base, strokes, evidence.clicks, held, evidence.finished).copy()
        self.labels[:] = labels

    def set_model(self, model: Model | None, classes: ClassList | Iterable[str] | None = None) -> None:
        """Predict again, with another model or with classes added at the end. Corrected regions stay."""
        classes = checks.classes(self.classes if classes is None else classes, model)
        checks.mask(self.labels, self._photo.shape, classes)
        if model is not self.model or classes != self.classes:
            self.model, self.classes = model, classes
            self._opinion = Opinion.of(self.image, model, classes, self._carried)
            self._likeness = Likeness.of(self.image, model)
        self._infer()

    def use_selector(self, selector: str | None) -> None:
        """Switch SAM on with "sam", or off with None, for later corrections."""
        if not checks.selector(selector):
            self._selector = None
        elif not self._selector:
            self._selector = Selector(self.image, self._wait)

    @property
    def selector_ready(self) -> bool:
        """Whether the next click or box will use the selector."""
        return self._selector is not None and self._selector.is_ready()

    @property
    def probabilities(self) -> Floats:
        """(h, w, classes) on a coarse grid: the model's, made certain where the user's labels are.

        What they leave to 1 is the probability of "none of these".
        """
        return self._probabilities()[..., : len(self.classes)]

    @property
    def entropy(self) -> Floats:
        """Of `probabilities`, (h, w), from 0 to 1."""
        return entropy_of(self._probabilities())

    def most_uncertain(self) -> Box | None:
        """The region most worth a click or a stroke, or None if all is certain."""
        entropy = self.entropy
        (rows, columns), (height, width) = entropy.shape, self._photo.shape
        if not self._opinion:
            entropy[resize_mask(self.labels, (rows, columns)) != UNLABELLED] *= 0.3
        for click in self.evidence.clicks:  # the user has dealt with this spot
            y, x, radius = click.y * rows // height, click.x * columns // width, max(rows, columns) // 16
            entropy[Box(x, y, x + 1, y + 1).grown(radius).clipped(Box.whole(entropy.shape)).slices] = 0
        found = most_uncertain_region(entropy)
        return found and found.scaled((rows, columns), (height, width))

    def _probabilities(self) -> Floats:
        if self._opinion:
            scores = self._opinion.scores.copy()
        else:
            scores = np.zeros((*size_within(_COARSE_PIXELS, self.image.shape), len(self.classes)), np.float32)
        truth = resize_strokes(self.evidence.truth(), size_of(scores))
        known = truth != UNLABELLED
        scores[known] = np.where(truth[known, None] == np.arange(scores.shape[2]), 0, -np.inf)
        return softmax(scores) if self.classes else scores

    def _prediction(self) -> Mask:
        """The labels before any correction has spread. Not to be changed."""
        if self._opinion and not self.evidence.finished:
            return self._opinion.labels
        if can_fill(self.evidence):
            return filled(self.image, self.evidence, None if self._lacks_features() else self._likeness)
        return blank_mask(self.image.shape)

    def _lacks_features(self) -> bool:
        """Whether asking the model would mean waiting for a network, which the caller does not want."""
        if self._wait or not self._likeness or (self._opinion and self._opinion.is_formed):
            return False
        return not self._likeness.is_prepared()

    def _infer(self) -> None:
        """Predict afresh, but keep what is held, and what spread from strokes that it gets wrong."""
        fresh, old, evidence = self._prediction().copy(), self.labels, self.evidence
        if box := labelled_box(evidence.strokes):
            strokes = evidence.strokes[box.slices]
            wrong = (strokes != UNLABELLED) & (strokes != fresh[box.slices]) & (strokes == old[box.slices])
            wrong &= evidence.held[box.slices] == FREE
            box, spread = departures(old, fresh, run_starts(wrong, box, old))
            np.copyto(fresh[box.slices], old[box.slices], where=spread)
        keep_held(fresh, old, evidence)
        self.labels[:] = fresh
        self._enforce(self._photo)

    def _add(self, click: Click, view: Box | None, proposal: Proposal | None = None) -> Box:
        evidence, at = self.evidence, (click.y, click.x)
        on_paint = bool(evidence.strokes[at] != UNLABELLED and evidence.held[at] != FREE)
        evidence.add_click(click)
        if proposal or not click.allows(self.labels[at]):
            return self._settle(click, view, True, on_paint, proposal)
        evidence.held[at] = HELD if evidence.held[at] == FREE else evidence.held[at]
        if evidence.base[at] != UNLABELLED:  # a stroke that the click replaced may have hidden it
            evidence.base[at] = self.labels[at]
        return _pixel_of(click)

    def _enforce(self, changed: Box) -> Box:
        """Apply every stroke and click again. Where one contradicts the labels, grow it into its region.

        Returns `changed`, grown to hold what that changes."""
        base, strokes = self.evidence.base, self.evidence.strokes
        if box := labelled_box(base):
            wrong = (base[box.slices] != UNLABELLED) & (base[box.slices] != self.labels[box.slices])
            if tight := Box.around(wrong):
                np.copyto(self.labels[box.slices], base[box.slices], where=wrong)
                changed = changed.joined(tight.moved(box.left, box.top))
        if box := labelled_box(strokes):
            changed = self._spread_strokes(strokes[box.slices], box, None, changed)
        for click in self.evidence.clicks:
            if not click.allows(self.labels[click.y, click.x]):
                changed = changed.joined(self._settle(click, None, through_base=False))
        return changed

    def _spread_strokes(self, strokes: Mask, box: Box, view: Box | None, changed: Box) -> Box:
        wrong = (strokes != UNLABELLED) & (strokes != self.labels[box.slices])
        for label in np.unique(strokes[wrong]).tolist():
            where = wrong & (strokes == label)
            if tight := Box.around(where):
                correction = Correction(label, where[tight.slices], tight.moved(box.left, box.top), view)
                changed = changed.joined(self._correct(correction))
        return changed

    def _settle(
        self,
        click: Click,
        view: Box | None,
        through_base: bool,
        through_paint: bool = False,
        proposal: Proposal | None = None,
    ) -> Box:
        """Make a click hold that does not yet."""
        opinion = None if self._lacks_features() else self._opinion
        label, only = (
            (next_best(click, self.labels, self.evidence, opinion), click.label)
            if click.rejected
            else (click.label, None)
        )
        correction = Correction(
            label,
            _ONE_PIXEL,
            _pixel_of(click),
            view,
            clicked=True,
            through_base=through_base,
            through_paint=through_paint,
            only=only,
            proposal=proposal,
            boxed=proposal is not None,
        )
        if not proposal and self._selector and self.selector_ready:
            modelled = opinion is not None and opinion.knows(label)
            correction = self._selector.advise(correction, self.labels, self.evidence, modelled)
        return self._correct(correction)

    def _correct(self, correction: Correction) -> Box:
        advice = (None, None) if self._lacks_features() else (self._opinion, self._likeness)
        layers = Layers(self.image, self.labels, self.evidence)
        with single_blas():
            return self._corrector.apply(correction, layers, *advice)


def _pixel_of(click: Click) -> Box:
    return Box(click.x, click.y, click.x + 1, click.y + 1)
