"""A photo and its layers in memory that the window and the interactive worker both map."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from scenebrush.arrays import Image, Mask
from scenebrush.errors import ScenebrushError
from scenebrush.projects import CLASS_LAYERS, Work

SHARED_LAYERS = (*CLASS_LAYERS, "held")


@dataclass(frozen=True)
class SharedArrays:
    """Only the window writes `layers`, and only the worker `answer`, so a crash cannot spoil a question."""

    image: Image
    layers: dict[str, Mask]
    answer: dict[str, Mask]


@dataclass(frozen=True)
class SharedPhoto:
    """A mapped temporary file: unlike /dev/shm, which is tiny in containers, it holds a photo of any size."""

    path: Path
    shape: tuple[int, int]

    @classmethod
    def create(cls, folder: Path, image: Image, work: Work) -> Self:
        layers = work.layers
        try:
            descriptor, name = tempfile.mkstemp(dir=folder)
            with os.fdopen(descriptor, "wb") as file:
                for array in (image, *(layers[layer] for layer in SHARED_LAYERS)):
                    file.write(np.ascontiguousarray(array).data)
                file.truncate(file.tell() + len(SHARED_LAYERS) * work.labels.size)
        except OSError as error:
            raise ScenebrushError(f"Cannot write to {folder}: {error.strerror}. Free some space.") from error
        return cls(Path(name), (image.shape[0], image.shape[1]))

    def map(self) -> SharedArrays:
        planes = np.asarray(np.memmap(self.path, np.uint8, "r+")).reshape(-1, *self.shape)
        masks = iter(planes[3:])
        return SharedArrays(
            planes[:3].reshape(*self.shape, 3),
            {name: next(masks) for name in SHARED_LAYERS},
            {name: next(masks) for name in SHARED_LAYERS},
        )
