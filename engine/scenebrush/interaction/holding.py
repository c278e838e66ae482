"""Keeping what the user has selected when the prediction changes, and letting it go."""

from collections.abc import Sequence

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Mask, put
from scenebrush.evidence import FREE, OUTLINED, Click, Evidence
from scenebrush.interaction.flood import departures, run_starts
from scenebrush.scaling import labelled_box


def keep_held(prediction: Mask, labels: Mask, evidence: Evidence) -> None:
    """Copy the held `labels` into a new `prediction`, and take back what that adds to an outline."""
    box = labelled_box(evidence.held)
    if box is None:
        return
    held = evidence.held[box.slices]
    put(prediction[box.slices], labels[box.slices], held != FREE)
    if (outlined := held == OUTLINED).any():
        without_outlines = labels.copy()
        without_outlines[box.slices] ^= outlined
        box, grown = departures(prediction, without_outlines, run_starts(outlined, box, labels))
        put(prediction[box.slices], labels[box.slices], grown)


def release(clicks: Sequence[Click], labels: Mask, prediction: Mask, evidence: Evidence) -> Box | None:
    """Give the regions that these clicks hold back to the `prediction`. Returns the box round them."""
    if not clicks:
        return None
    selected = (evidence.held != FREE) & (evidence.strokes == UNLABELLED)
    box, region = departures(
        labels, labels ^ selected, np.array([(each.y, each.x) for each in clicks], np.intp)
    )
    if not region.size:
        return None
    put(labels[box.slices], prediction[box.slices], region)
    put(evidence.held[box.slices], FREE, region)
    return box
