"""A read-only dataset under the user's own masks."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scenebrush.datasets import Dataset, Truth
from scenebrush.datasets.mask_record import Style
from scenebrush.datasets.matching import Matches


@dataclass(frozen=True)
class LayeredDataset(Dataset):
    @cached_property
    def original(self) -> Dataset:
        return Dataset(self.root, self.classes, self.photos, None, self.older_ids)

    def find_mask(self, photo: Path) -> Path | None:
        return super().find_mask(photo) or self.original.find_mask(photo)

    def matches(self) -> Matches[Path]:
        return super().matches().over(self.original.matches())

    def truth_in(self, path: Path, shape: tuple[int, int] | None = None) -> Truth:
        is_ours = path.is_relative_to(self.masks_folder.parent)
        return super().truth_in(path, shape) if is_ours else self.original.truth_in(path, shape)

    @cached_property
    def style(self) -> Style:
        return self.original.style
