"""Naming a model to a worker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import scenebrush
from scenebrush_labeler.locations import STARTER_MODEL, with_starter_keys

TRAINED, CURRENT = "trained.model", "current.model"


@dataclass(frozen=True)
class ModelFile:
    path: Path
    version: int
    """Differs each time that the file is replaced."""


@lru_cache(maxsize=1)
def load(file: ModelFile) -> scenebrush.Model:
    model = scenebrush.Model.load(file.path)
    return replace(model, classes=with_starter_keys(model.classes)) if file.path == STARTER_MODEL else model
