"""The model file: a zip of NumPy arrays and one JSON header. docs/models.md describes it."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from scenebrush.atomic import atomic_write
from scenebrush.boosting.trees import Trees
from scenebrush.boosting.vote import Vote
from scenebrush.crf.inference import CrfWeights
from scenebrush.datasets import ClassList, LabelClass
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import refuse_to_replace_photo
from scenebrush.models.model import Model
from scenebrush.models.planes import Layout
from scenebrush.textons.descriptors import CHANNELS
from scenebrush.textons.dictionary import Dictionary

VERSION = 1
MAX_BYTES = 2 << 30
"""Of the arrays, once unpacked."""

_HEADER = "model.json"
_MAX_REACH = 100_000


class _Version(BaseModel):
    scenebrush_model: int


class _Part(BaseModel):
    """What is not an array, of a model or of its prior."""

    model_config = ConfigDict(allow_inf_nan=False)
    classes: Annotated[list[LabelClass], Field(min_length=1)]
    layout: Layout
    crf: CrfWeights
    has_vote: bool
    live: bool


class _Header(_Version):
    pixels: Annotated[int, Field(ge=64, le=500_000)]
    channels: Annotated[list[str], Field(min_length=1, max_length=64)]
    parts: Annotated[list[_Part], Field(min_length=1, max_length=2)]
    """The model, then its prior if it has one."""


def write_model(model: Model, path: Path) -> None:
    models = [model, model.prior] if model.prior else [model]
    header = _Header(
        scenebrush_model=VERSION,
        pixels=model.pixels,
        channels=[dictionary.channel for dictionary in model.dictionaries],
        parts=[
            _Part(
                classes=list(one.classes),
                layout=one.layout,
                crf=one.crf,
                has_vote=bool(one.vote),
                live=one.live,
            )
            for one in models
        ],
    )
    arrays: dict[str, np.ndarray] = {}
    for index, dictionary in enumerate(model.dictionaries):
        arrays |= {
            f"textons{index}/whitening": dictionary.whitening,
            f"textons{index}/centres": dictionary.centres,
        }
    for index, one in enumerate(models):
        own: dict[str, np.ndarray] = {"balance": one.balance, "locations": one.locations, "curve": one.curve}
        own |= {"filters": one.trees.filters, "thresholds": one.trees.thresholds, "leaves": one.trees.leaves}
        if one.vote:
            own |= {"windows": one.vote.windows, "weights": one.vote.weights, "biases": one.vote.biases}
        arrays |= {f"part{index}/{name}": array for name, array in own.items()}
    with atomic_write(refuse_to_replace_photo(path)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), header.model_dump_json(indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, array, allow_pickle=False)


def read_model(path: Path) -> Model:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            assert archive.zip
            _require(sum(entry.file_size for entry in archive.zip.infolist()) <= MAX_BYTES)
            text = archive.zip.read(_HEADER)
            version = _Version.model_validate_json(text).scenebrush_model
            if version > VERSION:
                raise ScenebrushError(
                    f"{path} was made by a newer Scenebrush (format {version}). Upgrade to open it."
                )
            return _assemble(_Header.model_validate_json(text), archive)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ScenebrushError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (
        OSError,
        ValueError,
        KeyError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ScenebrushError(f"{path} is damaged, or is not a Scenebrush model.") from error


def _assemble(header: _Header, arrays: Mapping[str, np.ndarray]) -> Model:
    """Kernels do not check their indices, so every shape and index is checked here."""

    def array(name: str, *shape: int | None, dtype: type = np.float32) -> np.ndarray:
        found = np.asarray(arrays[name])
        _require(found.dtype == dtype and found.ndim == len(shape))
        _require(all(side in (None, actual) for side, actual in zip(shape, found.shape, strict=True)))
        _require(name.endswith("curve") or (found.size > 0 and bool(np.isfinite(found).all())))
        return np.ascontiguousarray(found)

    textons = len(array("textons0/centres", None, None))
    _require(textons <= 4096)
    dictionaries = []
    for index, channel in enumerate(header.channels):
        whitening = array(f"textons{index}/whitening", CHANNELS[channel].length, None)
        dictionaries.append(
            Dictionary(channel, whitening, array(f"textons{index}/centres", textons, whitening.shape[1]))
        )
    model = None
    for index, part in reversed(list(enumerate(header.parts))):
        at, classes = f"part{index}/", len(part.classes)
        _require(all(0 <= level <= 255 for one in part.classes for level in one.colour))
        _require(all(0 <= weight <= 1000 for weight in vars(part.crf).values()))
        filters = array(at + "filters", None, None, 5, dtype=np.int32)
        count, depth, _ = filters.shape
        _require(filters[..., 0].min() >= 0 and filters[..., 0].max() < len(part.layout.names(textons)))
        _require(filters[..., 1:].min() >= -256 and filters[..., 1:].max() <= 256)
        trees = Trees(
            filters, array(at + "thresholds", count, depth), array(at + "leaves", count, 2**depth, classes)
        )
        vote = None
        if part.has_vote:
            windows = array(at + "windows", None, 4, dtype=np.int64)
            _require(windows.min() >= -_MAX_REACH and windows.max() <= _MAX_REACH)
            weights = array(at + "weights", len(dictionaries), len(windows), textons, classes)
            vote = Vote(windows, weights, array(at + "biases", len(windows), classes))
        locations = array(at + "locations", None, None, classes)
        _require(locations.min() >= 0)
        model = Model(
            classes=ClassList(part.classes),
            pixels=header.pixels,
            dictionaries=tuple(dictionaries),
            vote=vote,
            layout=part.layout,
            trees=trees,
            balance=array(at + "balance", classes),
            locations=locations,
            crf=part.crf,
            curve=array(at + "curve", None, 3),
            live=part.live,
            prior=model,
        )
    assert model
    return model


def _require(holds: bool | np.bool_) -> None:
    if not holds:
        raise ValueError("The model's parts do not fit together.")
