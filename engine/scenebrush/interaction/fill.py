"""Labelling a whole photo from the user's labels alone, with no model."""

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.crf.expansion import FORBIDDEN, Edges, minimise
from scenebrush.interaction.geodesic import distances, step_lengths
from scenebrush.interaction.site import Site
from scenebrush.textons.descriptors import blur

PIXELS = 70_000
P = dict(plain=30.0, noise=0.8, like=10.0, geo=3.0, look=0.5, contrast=5.0, bias=0.3, seed=0.3, soft=5.0, blur=1.0, doubt=4.0)


def fill(site: Site, seeds: Mask) -> Mask:
    """A label for every pixel of the grid, by how it looks and which seeds it is joined to."""
    painted = seeds != UNLABELLED
    present = np.unique(seeds[painted])
    own = seeds == present[:, None, None]
    edges = Edges(*(P["contrast"] * edge + P["bias"] for edge in site.edges))
    plain = P["plain"] / np.sqrt(seeds.size)
    examples = own.astype(np.float32)
    for _ in range(3):
        looks = np.array([site.likelihood(weights) for weights in examples])
        shares = np.exp(looks) / np.exp(looks).sum(axis=0)
        features = np.concatenate([site.features, [blur(np.float32(P["like"]) * share, P["blur"]) for share in shares]])
        lengths = step_lengths(features, plain, P["noise"])
        costs = P["geo"] * np.log([distances(lengths, flags) + np.float32(P["soft"]) for flags in own]) - P["look"] * looks
        costs[painted & ~own] = FORBIDDEN
        labels = costs.argmin(axis=0).astype(np.uint8)
        minimise(costs, edges, labels, doubt=P["doubt"])
        chosen = labels == np.arange(len(present))[:, None, None]
        examples = chosen / chosen.sum(axis=(1, 2), keepdims=True) + P["seed"] * own / own.sum(axis=(1, 2), keepdims=True)
    return present[labels]
