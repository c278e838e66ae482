"""What each prediction records of how it was made, so that a batch needs no journal to resume."""

import hashlib
import os
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scenebrush.datasets.folders import content_digest
from scenebrush.datasets.masks import PREDICTION_TAG
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import open_picture
from scenebrush.models.model import Model

_VERSION = "1"
_DIGITS = 24


class Origin(NamedTuple):
    """Digests only, so that a mask gives away no path. With empty ones, the origin is not known."""

    model: str = ""
    place: str = ""
    """Where the source is, as seen from the prediction."""
    content: str = ""
    history: str = ""
    """For a frame, what came before it."""

    @property
    def text(self) -> str:
        return ":".join((_VERSION, *self))

    @staticmethod
    def parse(text: str) -> "Origin":
        version, *parts = text.split(":")
        return Origin(*parts) if version == _VERSION and len(parts) == len(Origin._fields) else Origin()

    @staticmethod
    def of_mask(path: Path) -> "Origin | None":
        """None if the file is no prediction."""
        origin = None
        with suppress(ScenebrushError), open_picture(path) as picture:
            if PREDICTION_TAG in picture.info:
                recorded = Origin.parse(picture.info[PREDICTION_TAG])
                origin = recorded._replace(model="")  # A damaged mask is out of date.
                picture.verify()
                origin = recorded
        return origin

    def is_of_another_source(self, new: "Origin") -> bool:
        """A source that was moved, or else changed, is still the same one."""
        return self.place not in ("", new.place) and self.content != new.content


def digest_of(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:_DIGITS]


def content_of(path: Path) -> str:
    return content_digest(path)[:_DIGITS]


def place_of(source: Path, target: Path) -> str:
    return digest_of(_route(target.parent.absolute(), source.parent), source.name)


def model_digest(model: Model) -> str:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        return content_of(Path(folder, "model"))


@lru_cache(64)
def _route(start: Path, end: Path) -> str:
    try:
        return os.path.relpath(end.resolve(), start.resolve())
    except ValueError:  # They are on two drives.
        return str(end)
