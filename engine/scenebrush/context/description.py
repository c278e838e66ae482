"""One vector for a whole photo. It does not depend on the tags, so it can be kept while they change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Floats, Image, checked_image
from scenebrush.context.pairs import DISPLACEMENTS, pair_shares
from scenebrush.context.textons import SIZES, SceneTextons, cell_shares
from scenebrush.errors import ScenebrushError
from scenebrush.pretrained.networks import DINO, MISSING_EXTRA, is_installed
from scenebrush.progress import Progress, silent
from scenebrush.scaling import resize_image, resize_scores, size_with

Features = Literal["textons", "pretrained"]
Description = NDArray[np.float16]

_BANDS = 4
_PRETRAINED_PIXELS = 224 * 224
_PRETRAINED_LENGTH = 384


@dataclass(frozen=True, eq=False)
class Describer:
    textons: SceneTextons | None
    """None where the pretrained network describes the photos."""

    @classmethod
    def fit(
        cls, images: Sequence[Image], features: Features = "textons", progress: Progress = silent
    ) -> Self:
        """From up to about a hundred photos like those to be described. They need no tags.

        Pretrained features need no photos, but the network, which is downloaded if it is not there.
        """
        if features == "pretrained":
            DINO.fetch(progress)
            return cls(None)
        if features != "textons":
            raise ScenebrushError(f'The features are "textons" or "pretrained", not "{features}".')
        return cls(SceneTextons.fit(images, progress))

    @property
    def features(self) -> Features:
        return "textons" if self.textons else "pretrained"

    @property
    def length(self) -> int:
        if not self.textons:
            return _BANDS * _PRETRAINED_LENGTH
        paired, *banded = SIZES.values()
        return len(DISPLACEMENTS) * paired**2 + _BANDS * sum(banded)

    def describe(self, image: Image) -> Description:
        image = checked_image(image)
        parts = _texton_parts(self.textons, image) if self.textons else _pretrained_parts(image)
        return np.concatenate([part.ravel() / np.linalg.norm(part) for part in parts]).astype(np.float16)


def _texton_parts(textons: SceneTextons, image: Image) -> list[Floats]:
    """Pairs of Gabor textons, and the other channels in bands from top to bottom. Taking roots keeps
    common textons from drowning rare ones."""
    paired, *banded = zip(textons.maps(image), SIZES.values(), strict=True)
    shares = [pair_shares(*paired), *(cell_shares(*channel, (_BANDS, 1)) for channel in banded)]
    return [np.sqrt(part) for part in shares]


def _pretrained_parts(image: Image) -> list[Floats]:
    from scenebrush.pretrained.dino import PATCH, describe

    if not is_installed():
        raise ScenebrushError(f"This model uses {DINO.title}. {MISSING_EXTRA}")
    if not DINO.is_ready():
        raise ScenebrushError(
            f"This model uses {DINO.title} ({DINO.download_size}), which is not on this computer. "
            "`scenebrush context classify --download` fetches it."
        )
    scaled = resize_image(image, size_with(_PRETRAINED_PIXELS, image.shape, PATCH))
    # The last layer. Caching every frame of a video would push out what labelling needs.
    patches = describe(scaled, keep=False)[..., -_PRETRAINED_LENGTH:].astype(np.float32)
    rows = resize_scores(patches.mean(axis=1, keepdims=True), (_BANDS * len(patches), 1))
    return [rows.reshape(_BANDS, len(patches), -1).mean(axis=1)]
