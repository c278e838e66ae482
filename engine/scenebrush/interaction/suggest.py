"""Where the user's next effort would teach the most."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from scenebrush.arrays import Box, Floats
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_preview
from scenebrush.models.model import Model
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent
from scenebrush.textons.descriptors import blur

_MOST_PHOTOS = 200


def entropy_of(probabilities: Floats) -> Floats:
    """From 0, where one class is certain, to 1, where all are as likely."""
    nats = -(probabilities * np.log(np.maximum(probabilities, 1e-12))).sum(axis=2)
    return np.clip(nats / np.float32(np.log(max(probabilities.shape[2], 2))), 0, 1)


def most_uncertain_region(entropy: Floats) -> Box | None:
    """Round the broadest peak of `entropy`: a thin doubtful line along a border is no place to work."""
    smooth = blur(entropy, max(entropy.shape) / 40 + 0.3)
    peak = np.unravel_index(smooth.argmax(), smooth.shape)
    if smooth[peak] < 1e-3:
        return None
    _, regions = cv2.connectedComponents((smooth >= 0.85 * smooth[peak]).view(np.uint8))
    return Box.around(regions == regions[peak])


def uncertainties(model: Model, photos: Sequence[Path], progress: Progress = silent) -> dict[Path, float]:
    """The mean entropy of the model's scores, for each photo that can be read."""

    def doubt(photo: Path) -> float | None:
        try:
            image = read_preview(photo, round(2 * model.pixels**0.5))
        except ScenebrushError:
            return None
        return float(entropy_of(np.exp(model.scores(image, keep=False))).mean())

    doubts = counted(imap(doubt, photos), "Comparing photos", len(photos), progress)
    return {photo: value for value, photo in zip(doubts, photos, strict=True) if value is not None}


def most_useful_photo(model: Model, photos: Sequence[Path], progress: Progress = silent) -> Path:
    """The photo that the model is least sure of, among at most 200 spread evenly through `photos`."""
    doubts = uncertainties(model, photos[:: max(1, -(-len(photos) // _MOST_PHOTOS))], progress)
    if not doubts:
        raise ScenebrushError("There is no readable photo to choose from.")
    return max(doubts, key=doubts.__getitem__)
