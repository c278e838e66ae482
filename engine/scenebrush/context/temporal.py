"""The temporal filter: a hidden Markov model in which a tag lasts a while, then changes to any other."""

import numpy as np

from scenebrush.arrays import Floats
from scenebrush.parallel import kernel

_RATES = 0.5 ** np.arange(11)
_LEAST_CHANCE = 1e-4  # no single frame is believed against many neighbours


def filtered(chances: Floats) -> Floats:
    """Each frame's chances, (frames, tags), in the light of the frames before and after it.

    How often tags change is what explains this sequence best, so unrelated photos stay nearly as they are.
    """
    evidence = np.asarray(chances, np.float64) + _LEAST_CHANCE
    rate = max(_RATES, key=lambda rate: _forward(evidence, rate)[1])
    before, after = _forward(evidence, rate)[0], _forward(evidence[::-1].copy(), rate)[0][::-1]
    joint = before * evidence * after
    return (joint / joint.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _forward(evidence: np.ndarray, rate: float) -> tuple[np.ndarray, float]:
    """What the earlier frames say of each frame's tag, and the log likelihood of them all. With the chance
    `rate`, a frame's tag is drawn afresh."""
    frames, tags = evidence.shape
    expected, belief, likelihood = np.empty((frames, tags)), np.full(tags, 1 / tags), 0.0
    for frame in range(frames):
        expected[frame] = belief
        belief = belief * evidence[frame]
        likelihood += np.log(belief.sum())
        belief = (1 - rate) * belief / belief.sum() + rate / tags
    return expected, likelihood
