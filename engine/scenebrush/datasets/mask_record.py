"""What our masks record in PNG text: their photo, the names of their ids, and what their gaps mean."""

import base64
import json
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from PIL.PngImagePlugin import PngInfo, PngStream
from pydantic import BaseModel, Field, TypeAdapter

from scenebrush.arrays import Flags
from scenebrush.datasets.classes import CheckedColour, ClassList, LabelClass
from scenebrush.errors import ScenebrushError
from scenebrush.images.fingerprint import Fingerprint
from scenebrush.stamps import until_changed

Style = Literal["palette", "grey", "colour", "binary"]
"""How ids become pixels. "binary" is 0 for the background and 255 for the one other class."""

OWNER_TAG = "Scenebrush photo"
"""Every mask that we write names its photo in this. Those of 0.3.0 and before record nothing else."""
IGNORED_TAG, GAPS_TAG = "Scenebrush ignored", "Scenebrush gaps"
_CLASSES_TAG, _RECORD_TAG = "Scenebrush classes", "Scenebrush labels"
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CLASSES = TypeAdapter(list[tuple[str, CheckedColour, str]])


class MaskRecord(BaseModel, frozen=True):
    style: Style = "palette"
    photo: Fingerprint | None = None
    finished: bool = True
    absent: tuple[Annotated[int, Field(ge=0, lt=255)], ...] = ()
    """With `finished`, as `Truth` has it."""


class MaskHeader(NamedTuple):
    """All that a mask says beside its pixels. Another program's says nothing."""

    owner: str | None = None
    """The `ascii` of its photo's name."""
    classes: ClassList | None = None
    record: MaskRecord = MaskRecord()


@until_changed
def read_header(path: Path) -> MaskHeader:
    return header_in(read_texts(path))


def header_in(texts: dict[str, str]) -> MaskHeader:
    with suppress(KeyError, ValueError, ScenebrushError):
        record = MaskRecord.model_validate_json(texts[_RECORD_TAG])
        return MaskHeader(texts.get(OWNER_TAG, ""), _classes_in(texts[_CLASSES_TAG]), record)
    return MaskHeader(texts.get(OWNER_TAG))


def as_texts(photo_name: str, classes: ClassList, record: MaskRecord) -> PngInfo:
    texts = PngInfo()
    texts.add_text(OWNER_TAG, ascii(photo_name))
    texts.add_text(_CLASSES_TAG, _text_of(classes))
    texts.add_text(_RECORD_TAG, record.model_dump_json())
    return texts


def read_texts(path: Path) -> dict[str, str]:
    """Without decoding the pixels, which Pillow does to find the text that ImageMagick puts behind them."""
    try:
        with path.open("rb") as file:
            stream = PngStream(file)
            is_png = file.read(len(_SIGNATURE)) == _SIGNATURE
            while is_png and (chunk := stream.read())[0] != b"IEND":
                kind, start, length = chunk
                if kind in (b"tEXt", b"zTXt", b"iTXt"):
                    stream.call(kind, start, length)
                file.seek(start + length + 4)
            return dict(stream.im_text)
    except Exception:  # A damaged file is named when its pixels are read.
        return {}


def packed(flags: Flags) -> str:
    return base64.b64encode(zlib.compress(np.packbits(flags).data, 1)).decode()


def unpacked(text: str, shape: tuple[int, ...], path: Path) -> Flags:
    count = shape[0] * shape[1]
    with suppress(ValueError, zlib.error):
        bits = zlib.decompressobj().decompress(base64.b64decode(text), count // 8 + 2)
        if len(bits) == -(-count // 8):
            return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).view(np.bool_).reshape(shape)
    raise ScenebrushError(f"{path} is damaged: its record of ignored pixels does not fit it.")


@lru_cache(16)
def _classes_in(text: str) -> ClassList:
    return ClassList(LabelClass(*each) for each in _CLASSES.validate_json(text))


@lru_cache(16)
def _text_of(classes: ClassList) -> str:
    """ASCII, which every program that keeps PNG text keeps as it is."""
    return json.dumps([(each.name, each.colour, each.key) for each in classes], separators=(",", ":"))
