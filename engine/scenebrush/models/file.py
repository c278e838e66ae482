"""The model file: a zip of NumPy arrays and one JSON header. docs/models.md describes it."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from scenebrush.archive import Arrays, Format, require
from scenebrush.boosting.filters import spans
from scenebrush.boosting.head import QUARTERS, Head
from scenebrush.boosting.trees import Trees
from scenebrush.boosting.vote import Vote
from scenebrush.crf.inference import CrfWeights
from scenebrush.datasets import ClassList, LabelClass
from scenebrush.models.model import Model
from scenebrush.models.planes import Layout
from scenebrush.pretrained import dino
from scenebrush.textons.descriptors import CHANNELS
from scenebrush.textons.dictionary import Dictionary

_MAX_WINDOW = 100_000
_MAX_REACH = 256


class _Part(BaseModel):
    """What is not an array, of a model or of its prior."""

    model_config = ConfigDict(allow_inf_nan=False)
    classes: Annotated[list[LabelClass], Field(min_length=1)]
    layout: Layout
    crf: CrfWeights
    has_vote: bool
    live: bool
    head_weight: Annotated[float, Field(ge=0, le=1000)] | None = None
    """None if there is no head."""
    has_none: bool = False


class _Header(BaseModel):
    scenebrush_model: int
    pixels: Annotated[int, Field(ge=64, le=500_000)]
    channels: Annotated[list[str], Field(min_length=1, max_length=64)]
    parts: Annotated[list[_Part], Field(min_length=1, max_length=2)]
    """The model, then its prior if it has one."""


_FORMAT = Format("model", "scenebrush_model", 3, _Header)


def write_model(model: Model, path: Path) -> None:
    models = [model, model.prior] if model.prior else [model]
    header = _Header(
        scenebrush_model=_FORMAT.version,
        pixels=model.pixels,
        channels=[dictionary.channel for dictionary in model.dictionaries],
        parts=[
            _Part(
                classes=list(one.classes),
                layout=one.layout,
                crf=one.crf,
                has_vote=bool(one.vote),
                live=one.live,
                head_weight=one.head.weight if one.head else None,
                has_none=one.has_none,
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
        if one.head:
            own |= {"head_first": one.head.first, "head_second": one.head.second}
        arrays |= {f"part{index}/{name}": array for name, array in own.items()}
    _FORMAT.write(path, header, arrays)


def read_model(path: Path) -> Model:
    with _FORMAT.reading(path) as (header, arrays):
        return _assemble(header, arrays)


def _assemble(header: _Header, arrays: Arrays) -> Model:
    """Kernels do not check their indices, so every shape and index is checked here."""
    array = arrays.checked
    textons = len(array("textons0/centres", None, None))
    require(textons <= 4096)
    dictionaries = []
    for index, channel in enumerate(header.channels):
        whitening = array(f"textons{index}/whitening", CHANNELS[channel].length, None)
        dictionaries.append(
            Dictionary(channel, whitening, array(f"textons{index}/centres", textons, whitening.shape[1]))
        )
    model = None
    for index, part in reversed(list(enumerate(header.parts))):
        outputs = ClassList(part.classes).with_none() if part.has_none else ClassList(part.classes)
        at, classes = f"part{index}/", len(outputs)
        require(all(0 <= level <= 255 for one in part.classes for level in one.colour))
        require(all(0 <= weight <= 1000 for weight in vars(part.crf).values()))
        filters = array(at + "filters", None, None, 5, dtype=np.int32)
        count, depth, _ = filters.shape
        planes = part.layout.names(textons, outputs.names)
        require(filters[..., 0].min() >= 0 and filters[..., 0].max() < len(planes))
        upright, level = spans(filters, 0), spans(filters, 1)
        ends = [filters[upright][..., [2, 4]], filters[~upright][..., [1, 3]]]
        for reach in ends if (upright | level).all() else [filters[..., 1:]]:
            require(((reach >= -_MAX_REACH) & (reach <= _MAX_REACH)).all())
        trees = Trees(
            filters, array(at + "thresholds", count, depth), array(at + "leaves", count, 2**depth, classes)
        )
        vote = None
        if part.has_vote:
            windows = array(at + "windows", None, 4, dtype=np.int64)
            require(windows.min() >= -_MAX_WINDOW and windows.max() <= _MAX_WINDOW)
            weights = array(at + "weights", len(dictionaries), len(windows), textons, classes)
            vote = Vote(windows, weights, array(at + "biases", len(windows), classes))
        head = None
        if part.head_weight is not None:
            second = array(at + "head_second", None, QUARTERS, classes)
            first = array(at + "head_first", dino.LENGTH + 1, classes + len(second))
            head = Head(first, second, part.head_weight)
        require(bool(head) == (part.layout.kind == "beliefs") and (head or not model or not model.head))
        locations = array(at + "locations", None, None, classes)
        require(locations.min() >= 0)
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
            curve=array(at + "curve", None, 3, finite=False),
            live=part.live,
            prior=model,
            head=head,
            has_none=part.has_none,
        )
    assert model
    return model
