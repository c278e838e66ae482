"""The one writer of masks."""

import io
import zlib
from pathlib import Path

import numpy as np
import PIL.Image

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets.classes import ClassList
from scenebrush.datasets.mask_file import BLACK, values_in
from scenebrush.datasets.mask_record import GAPS_TAG, IGNORED_TAG, MaskRecord, Style, as_texts, packed
from scenebrush.datasets.masks import PREDICTION_TAG, check_id, white_class
from scenebrush.datasets.truth import Truth
from scenebrush.errors import ScenebrushError
from scenebrush.images.fingerprint import Fingerprint


def write_mask(
    path: Path | str, mask: Mask, classes: ClassList, *, photo_name: str = "", grey: bool = False
) -> None:
    """Write a palette (or grey) PNG, atomically. It records the names of its ids, and of its photo."""
    write_truth(Path(path), Truth(mask), classes, photo_name=photo_name, style="grey" if grey else "palette")


def write_truth(
    path: Path,
    truth: Truth,
    classes: ClassList,
    *,
    photo_name: str = "",
    photo: Fingerprint | None = None,
    style: Style = "palette",
) -> None:
    """A palette takes the place of a `style` that cannot tell these classes apart."""
    if truth.mask.dtype != np.uint8 or truth.mask.ndim != 2:
        raise ScenebrushError(f"Cannot write {path}: a mask is a 2-D array of uint8.")
    for value in values_in(truth.mask):
        check_id(f"The mask for {path}", value, classes)
    style = style if suits(style, classes) else "palette"
    record = MaskRecord(style=style, photo=photo, finished=truth.finished, absent=tuple(sorted(truth.absent)))
    png = _encoded(truth, classes, photo_name, record)
    with atomic_write(path) as file:
        file.write(png)


def encode_prediction(mask: Mask, classes: ClassList, photo_name: str, origin: str) -> bytes:
    """The PNG of a model's labels. The text `origin` marks it as that, and tells how it was made."""
    return _encoded(Truth(mask), classes, photo_name, MaskRecord(), origin)


def suits(style: Style, classes: ClassList) -> bool:
    if style == "binary":
        return len(classes) == 2 and white_class(classes) is not None
    return style != "colour" or len({each.colour for each in classes}) == len(classes)


def _encoded(
    truth: Truth, classes: ClassList, photo_name: str, record: MaskRecord, origin: str = ""
) -> bytes:
    texts, mask = as_texts(photo_name, classes, record), truth.mask
    if truth.absent and truth.ignored is not None:
        texts.add_text(IGNORED_TAG, packed(truth.ignored))
    if origin:
        texts.add_text(PREDICTION_TAG, origin)
    if record.style == "binary":
        if mask.max() == UNLABELLED:
            texts.add_text(GAPS_TAG, packed(mask == UNLABELLED))
        mask = (mask == white_class(classes)) * np.uint8(255)
    picture, palette = PIL.Image.fromarray(mask), classes.palette()
    if record.style == "colour" and all(each.colour != BLACK for each in classes):
        palette[UNLABELLED] = BLACK
    if record.style in ("palette", "colour"):
        picture.putpalette(palette.tobytes())
    file = io.BytesIO()
    picture = picture.convert("RGB") if record.style == "colour" else picture
    picture.save(file, "PNG", pnginfo=texts, compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()
