"""How alike the places of a photo are by pretrained features, which see more than colours do."""

from functools import cached_property
from math import sqrt

import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Image
from scenebrush.interaction.site import Site
from scenebrush.models.model import Model
from scenebrush.pretrained import dino
from scenebrush.scaling import size_of

_FEWEST_PATCHES = 10  # across a view; zoomed in further, the user means things finer than a patch


class Likeness:
    def __init__(self, image: Image, pixels: int) -> None:
        self._image, self._pixels, self._photo = image, pixels, Box.whole(image.shape)

    @classmethod
    def of(cls, image: Image, model: Model | None) -> "Likeness | None":
        """None unless the model has pretrained features. They are shared with it through the cache."""
        return cls(image, model.pixels) if model and model.features == "pretrained" else None

    def is_prepared(self) -> bool:
        """Whether no network need run."""
        return "_patches" in vars(self) or dino.is_prepared(self._image, self._pixels)

    def resolves(self, side: float) -> bool:
        """Whether the features are fine enough for a view of that side, in pixels of the photo."""
        return (
            side * sqrt(self._pixels / (self._photo.right * self._photo.bottom))
            >= _FEWEST_PATCHES * dino.PATCH
        )

    def to(self, site: Site, seeds: Flags, rivals: Flags | None = None) -> Floats:
        """Up to 1 for each pixel of the site, and less where it is more like `rivals` than like `seeds`."""
        own = self._to_nearest(site, seeds)
        if rivals is not None and rivals.any():
            own -= np.maximum(self._to_nearest(site, rivals) - own, 0)
        return site.sample(own, self._photo)

    def _to_nearest(self, site: Site, places: Flags) -> Floats:
        """For each patch, its cosine with the most similar patch under `places`."""
        under = site.under(places, size_of(self._patches), self._photo)
        flat = self._patches.reshape(-1, self._patches.shape[2])
        return (flat @ flat[under].T).max(axis=1).reshape(size_of(self._patches))

    @cached_property
    def _patches(self) -> Floats:
        features = dino.patch_features(self._image, self._pixels)
        return features / np.linalg.norm(features, axis=2, keepdims=True)
