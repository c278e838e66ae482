"""A correction as the solver sees it: on a site's grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenebrush.arrays import Flags, Floats, Mask
from scenebrush.interaction.geodesic import straight_distances
from scenebrush.interaction.opinion import Belief

ROOMY = 0.11
"""A mistake this deep, as a share of the view, gets the whole reach."""


@dataclass(frozen=True)
class Move:
    """Giving `label` to the `seeds`."""

    label: int
    seeds: Flags
    labels: Mask
    fixed: Flags
    """Pixels that may not take the label."""
    against: Flags
    """Pixels that the user has said are something else."""
    span: float
    """The size of the user's view, in grid pixels. It sets how far is far."""
    accepted: bool
    """Whether the mistake is in the base, and so need not be the model's."""
    belief: Belief | None
    """None unless a model knows the class."""
    selected: Floats | None
    """How sure a selector is that each pixel is part of the thing clicked, from 0 to 1."""
    likeness: Floats | None
    """How much each pixel resembles the seeds by pretrained features, up to 1."""

    @cached_property
    def has_it(self) -> Flags:
        return self.labels == self.label

    @cached_property
    def wrong(self) -> Flags:
        """The seeds that lack the label."""
        return self.seeds & ~self.has_it

    @cached_property
    def mistaken(self) -> Flags:
        """The pixels that have what those seeds have."""
        return np.isin(self.labels, np.unique(self.labels[self.wrong]), kind="sort")

    @cached_property
    def from_label(self) -> Floats:
        """How far each pixel is from the label, as a share of the view."""
        return straight_distances(self.has_it) / np.float32(self.span)

    @cached_property
    def room(self) -> float:
        """How far the seeds are from the label and from the user's word against it. With little room, a
        mistake can only be small."""
        limits = self.has_it | self.against
        free = straight_distances(limits) / self.span if self.against.any() else self.from_label
        return float(free[self.wrong].max())
