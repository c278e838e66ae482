"""The potentials beside the classifier's: edges, the photo's own colours, and location."""

import numpy as np

from scenebrush.arrays import Floats, Mask
from scenebrush.crf.expansion import Edges
from scenebrush.scaling import resize_mask
from scenebrush.textons.dictionary import k_means

_LOCATION_SIDE = 21
_COLOUR_CLUSTERS = 15
_COLOUR_SAMPLE = 2000
_COLOUR_PRIOR = 0.1


def edge_costs(lab: Floats, contrast: float, bias: float) -> Edges:
    """A border costs `bias`, plus `contrast` where the photo shows no edge for its usual sharpness."""
    height, width, _ = lab.shape
    right, down = steps = np.zeros((2, height, width), np.float32)
    right[:, :-1] = np.square(lab[:, 1:] - lab[:, :-1]) @ np.ones(3, np.float32)
    down[:-1] = np.square(lab[1:] - lab[:-1]) @ np.ones(3, np.float32)
    beta = (2 * height * width - height - width) / (2 * float(steps.sum()) + 1e-3)
    return Edges(*(contrast * np.exp(np.maximum(-beta * steps, -30)) + bias))


class ColourClusters:
    """A Gaussian mixture of one photo's colours, which all classes share."""

    def __init__(self, lab: Floats) -> None:
        colours = lab.reshape(-1, 3)
        rng = np.random.default_rng(0)
        sample = colours[rng.integers(len(colours), size=_COLOUR_SAMPLE)]
        centres = k_means(sample, _COLOUR_CLUSTERS, rng)
        offsets = sample - centres[:, None]
        member = np.square(offsets).sum(axis=2).argmin(axis=0) == np.arange(len(centres))[:, None]
        spread = (offsets * member[..., None]).transpose(0, 2, 1) @ offsets
        covariances = spread / np.maximum(member.sum(axis=1), 1)[:, None, None] + np.eye(3)
        # Each log density is linear in the products of the entries of (L, a, b, 1).
        centring = np.concatenate(
            [np.broadcast_to(np.eye(3), covariances.shape), -centres[..., None]], axis=2
        )
        forms = -0.5 * centring.transpose(0, 2, 1) @ np.linalg.inv(covariances) @ centring
        forms[:, 3, 3] -= 0.5 * np.linalg.slogdet(covariances)[1]
        extended = np.vstack([colours.T, np.ones(len(colours), np.float32)])
        densities = forms.reshape(-1, 16).astype(np.float32) @ (extended[:, None] * extended).reshape(16, -1)
        self._shares = np.exp(np.maximum(densities - densities.max(axis=0), -30))
        self._shares /= self._shares.sum(axis=0)

    def costs(self, labels: Mask, count: int, power: float) -> Floats:
        """(count, H, W): how seldom pixels of a like colour have each label now."""
        chosen = (labels.ravel() == np.arange(count)[:, None]).astype(np.float32)
        counts = chosen @ self._shares.T
        odds = ((counts + _COLOUR_PRIOR) / (counts.sum(axis=0) + _COLOUR_PRIOR)) ** power
        return -np.log(np.maximum(odds, 1e-20) @ self._shares).reshape(count, *labels.shape)


def location_counts(mask: Mask, classes: int) -> Floats:
    """1 for the class at each place of a square that the photo is stretched to. Summed over all photos."""
    places = resize_mask(mask, (_LOCATION_SIDE, _LOCATION_SIDE))
    return (places[..., None] == np.arange(classes)).astype(np.float32)


def location_scores(counts: Floats) -> Floats:
    """The log share of each class at each place, (side, side, classes)."""
    return np.log((counts + 1) / (counts.sum(axis=2, keepdims=True) + 1))
