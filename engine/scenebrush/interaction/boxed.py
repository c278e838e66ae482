"""The object in a dragged box, from the photo's own colours and textures, much as GrabCut finds it."""

import numpy as np

from scenebrush.arrays import Box, Image
from scenebrush.crf.expansion import cut
from scenebrush.interaction.geodesic import distances, step_lengths
from scenebrush.interaction.proposal import Proposal
from scenebrush.interaction.site import Site
from scenebrush.textons.descriptors import blur

_ROUNDS = 3
_MARGIN = 0.25  # of the surroundings that show what the object is not, as a share of the box
_CENTRAL, _ENCLOSED, _LOOK = 0.5, 0.25, 1.5
_CONTRAST, _BIAS = 11.0, 1.0
_SURE = 6.0


def object_in(image: Image, box: Box) -> Proposal:
    """Where nothing stands out from its surroundings, the whole box is proposed."""
    site = Site(image, box.grown(round(_MARGIN * max(box.shape)) + 2).clipped(Box.whole(image.shape)))
    (top, left), (bottom, right) = site.cell(box.left, box.top), site.cell(box.right - 1, box.bottom - 1)
    inside = np.zeros(site.size, np.bool_)
    inside[top : bottom + 1, left : right + 1] = True
    outside = ~inside
    if inside.all():
        outside[[0, -1]] = outside[:, [0, -1]] = True

    down = (np.arange(site.size[0])[:, None] - (top + bottom) / 2) / (bottom - top + 1)
    across = (np.arange(site.size[1]) - (left + right) / 2) / (right - left + 1)
    depth = distances(step_lengths(site.smooth_features, 0.01, 1.5), outside) + 1
    prior = _CENTRAL * (1 - 6 * (down**2 + across**2)) + _ENCLOSED * np.log(depth / depth[inside].mean())
    region, edges, blank = inside, site.edges(_CONTRAST, _BIAS), np.zeros(site.size, np.uint8)
    for _ in range(_ROUNDS):
        look = site.likelihood(region * depth) - site.likelihood(outside | ~region)
        found = cut(-(prior + _LOOK * look).astype(np.float32), edges, blank, 1, inside)
        if not found.any():
            break
        region = found
    return Proposal(blur(np.where(region, np.float32(_SURE), np.float32(-_SURE)), 0.7), site.box)
