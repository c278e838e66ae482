"""Naming a model to a worker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import scenebrush
from scenebrush.errors import ScenebrushError
from scenebrush.pretrained import networks
from scenebrush_labeler.locations import PRETRAINED_STARTER, STARTERS, with_starter_keys

TRAINED, CURRENT = "trained.model", "current.model"


@dataclass(frozen=True)
class ModelFile:
    path: Path
    version: int
    """Differs each time that the file is replaced."""


def load(file: ModelFile) -> scenebrush.Model:
    """For use. The engine would download what the model needs, which only the user may decide."""
    model = read(file)
    if not can_run(model):
        require(networks.DINO, "This project's model")
    return model


def pretrained_starter() -> scenebrush.Model | None:
    """None unless its network is on this computer."""
    return read(ModelFile(PRETRAINED_STARTER, 0)) if networks.DINO.is_ready() else None


def can_run(model: scenebrush.Model) -> bool:
    return model.features != "pretrained" or networks.DINO.is_ready()


def require(network: networks.Network, user: str) -> None:
    if not network.is_ready():
        download = "Turn on Model > Use pretrained networks to download it."
        advice = download if networks.is_installed() else networks.MISSING_EXTRA
        raise ScenebrushError(f"{user} needs {network.title}. {advice} You can still click and paint.")


@lru_cache(maxsize=1)
def read(file: ModelFile) -> scenebrush.Model:
    model = scenebrush.Model.load(file.path)
    return replace(model, classes=with_starter_keys(model.classes)) if file.path in STARTERS else model
