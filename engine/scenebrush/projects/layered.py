"""A read-only dataset under the user's own masks."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scenebrush.arrays import Mask
from scenebrush.datasets import Dataset


@dataclass(frozen=True)
class LayeredDataset(Dataset):
    @cached_property
    def _original(self) -> Dataset:
        return Dataset(self.root, self.classes, self.photos)

    def mask_path(self, photo: Path) -> Path:
        own = super().mask_path(photo)
        return own if own.exists() else self._original.mask_path(photo)

    def labelled(self) -> list[Path]:
        either = {*super().labelled(), *self._original.labelled()}
        return [photo for photo in self.photos if photo in either]

    def read_mask(self, photo: Path) -> Mask | None:
        return (
            super().read_mask(photo) if super().mask_path(photo).exists() else self._original.read_mask(photo)
        )
