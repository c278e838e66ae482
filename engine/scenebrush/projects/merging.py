"""Joining two people's work on one photo."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Mask
from scenebrush.datasets import ClassList
from scenebrush.evidence import FREE
from scenebrush.projects.work import IGNORED, Review, Work

if TYPE_CHECKING:
    from scenebrush.edits import Target


def translate(work: Work, theirs: ClassList, ours: ClassList, table: Mask) -> None:
    """Move the work, and its recipe, from their classes to ours by `table`."""

    def translated(target: Target) -> Target:
        ids = [int(table[id_]) for id_ in target.ids(theirs)]
        if len(ids) != len(target.classes) or UNLABELLED in ids:
            return target
        return target.changed(classes=[ours[id_].name for id_ in ids], keys=[ours[id_].key for id_ in ids])

    work.renumber(table)
    if work.recipe:
        edits = [edit.changed(target=translated(edit.target)) for edit in work.recipe.edits]
        work.recipe = work.recipe.changed(edits=edits)


def merge(ours: Work, theirs: Work, prefer_theirs: bool = False) -> int:
    """Add `theirs` to `ours`. Returns the number of pixels of which the two said different things."""
    our_truth, their_truth = ours.evidence.truth(), theirs.evidence.truth()
    we_said, they_said = _said(ours, our_truth), _said(theirs, their_truth)
    conflicts = we_said & they_said & (our_truth != their_truth)
    taken = they_said & ~we_said | (conflicts & prefer_theirs)
    if not (ours.evidence.finished or theirs.evidence.finished):
        unsaid = ~(we_said | they_said) & (ours.evidence.held == FREE)
        taken |= unsaid & ((theirs.evidence.held != FREE) | (ours.labels == UNLABELLED))
    gains_truth = bool((taken & they_said).any())
    for name, layer in ours.layers.items():
        np.copyto(layer, theirs.layers[name], where=taken)
    ours.evidence.clicks = [click for click in ours.evidence.clicks if not taken[click.y, click.x]]
    ours.evidence.clicks += [click for click in theirs.evidence.clicks if taken[click.y, click.x]]
    _merge_state(ours, theirs, gains_truth)
    if theirs.recipe:
        own = ours.recipe.edits if ours.recipe else ()
        ours.recipe = theirs.recipe.changed(edits=[*own, *theirs.recipe.beyond(ours.recipe).edits])
    return int(np.count_nonzero(conflicts))


def _merge_state(ours: Work, theirs: Work, gains_truth: bool) -> None:
    """Work in progress on either side leaves the photo in progress."""
    if ours.review is Review.IN_PROGRESS and not gains_truth and theirs.review is not Review.DONE:
        return
    if theirs.review is Review.IN_PROGRESS and (gains_truth or not ours.evidence.finished):
        ours.review = Review.IN_PROGRESS
    elif ours.review is Review.UNTOUCHED and theirs.review is Review.DONE:
        ours.review = Review.DONE
    if theirs.evidence.finished:
        if not ours.evidence.finished:
            ours.finish()
        ours.absent |= theirs.absent


def _said(work: Work, truth: Mask) -> Flags:
    return (truth != UNLABELLED) | (work.ignored == IGNORED)
