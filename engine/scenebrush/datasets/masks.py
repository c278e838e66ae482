"""The one reader and writer of masks."""

import io
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
import PIL.Image
from PIL.PngImagePlugin import PngInfo

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets.classes import VOID_COLOUR, ClassList, Colour, hex_colour
from scenebrush.datasets.mask_file import BLACK, OWNER_TAG, WHITE, MaskFile, values_in
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import open_picture
from scenebrush.images.pixels import strips

Coding = Literal["ids", "colours"]

_NEIGHBOURS_ASKED = 64

PREDICTION_TAG = "Scenebrush prediction"
"""Marks a mask that is nobody's work, so a later prediction may replace it."""


def read_mask(
    path: Path | str,
    classes: ClassList,
    shape: tuple[int, ...] | None = None,
    coding: Callable[[], Coding | None] = lambda: None,
) -> Mask:
    """Class ids from a palette, grey or colour file, which must have the photo's `shape`.

    `coding` is asked how the masks beside this one are written if it holds only black and white.
    """
    file = MaskFile.read(Path(path))
    if file.snapped:
        raise ScenebrushError(f"{path} is a JPEG, not a PNG. `scenebrush import` can round it to a mask.")
    if shape is not None:
        check_shape(path, file.indices.shape, shape)
    return decode(file, classes, coding)


def write_mask(
    path: Path | str,
    mask: Mask,
    classes: ClassList,
    *,
    photo_name: str = "",
    grey: bool = False,
) -> None:
    """Write a palette (or grey) PNG, atomically. It records the name of the photo that it belongs to."""
    if mask.dtype != np.uint8 or mask.ndim != 2:
        raise ScenebrushError(f"Cannot write {path}: a mask is a 2-D array of uint8.")
    for value in values_in(mask):
        _check_id(f"The mask for {path}", value, classes)
    png = encode_mask(mask, classes, photo_name=photo_name, grey=grey)
    with atomic_write(Path(path)) as file:
        file.write(png)


def encode_mask(
    mask: Mask, classes: ClassList, *, photo_name: str, grey: bool = False, prediction: str = ""
) -> bytes:
    """The PNG of a valid mask. The text `prediction` marks it as one, and may tell how it was made."""
    picture = PIL.Image.fromarray(mask)
    if not grey:
        picture.putpalette(classes.palette().tobytes())
    text = PngInfo()
    text.add_text(OWNER_TAG, ascii(photo_name))
    if prediction:
        text.add_text(PREDICTION_TAG, prediction)
    file = io.BytesIO()
    picture.save(file, "PNG", pnginfo=text, compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def is_prediction(path: Path) -> bool:
    with suppress(ScenebrushError), open_picture(path) as picture:
        return PREDICTION_TAG in picture.info
    return False


def check_shape(name: object, shape: tuple[int, ...], photo_shape: tuple[int, ...]) -> None:
    if shape != photo_shape[:2]:
        ours, theirs = (f"{size[1]}x{size[0]}" for size in (shape, photo_shape))
        raise ScenebrushError(f"{name} is for {ours} pixels, but its photo has {theirs}.")


def decode(file: MaskFile, classes: ClassList, coding: Callable[[], Coding | None]) -> Mask:
    """Give the file's values their meaning. Its pixels are reused."""
    chosen = coding() if file.black_and_white else _coding_of(file, classes)
    if chosen is None:
        return _looked_up(file, _black_and_white(file, classes))
    if chosen == "colours":
        return by_colour(file, classes)
    return _looked_up(file, {at: _check_id(file.path, id_, classes) for at, id_ in file.ids.items()})


def by_colour(file: MaskFile, classes: ClassList) -> Mask:
    return _looked_up(file, {at: _class_of(file.path, rgb, classes) for at, rgb in file.colours.items()})


def shared_coding(paths: Iterable[Path], classes: ClassList) -> Coding | None:
    """How a set of masks is written, going by the first of them that shows it."""
    for path in islice(paths, _NEIGHBOURS_ASKED):
        with suppress(ScenebrushError):  # A bad mask is named when it is read for itself.
            file = MaskFile.read(path)
            if not (file.indexed or file.black_and_white):
                decode(file, classes, lambda: None)
                return _coding_of(file, classes)
    return None


def looked_up(mask: Mask, table: Mask) -> Mask:
    """`table[mask]` in place; numpy would make an index of eight bytes a pixel."""
    for rows in strips(*mask.shape):
        mask[rows] = table.take(mask[rows])
    return mask


def _looked_up(file: MaskFile, meanings: dict[int, int]) -> Mask:
    if file.indexed and all(index == id_ for index, id_ in meanings.items()):
        return file.indices
    table = np.full(256, UNLABELLED, np.uint8)
    table[list(meanings)] = list(meanings.values())
    return looked_up(file.indices, table)


def _coding_of(file: MaskFile, classes: ClassList) -> Coding:
    """Greys are ids, unless the classes' colours are those greys."""
    if file.indexed:
        return "ids"
    declared = {each.colour for each in classes}
    colours = set(file.colours.values())
    are_ids = all(id_ < len(classes) or id_ == UNLABELLED for id_ in file.ids.values())
    return "colours" if file.coloured or colours <= declared | (set() if are_ids else {BLACK}) else "ids"


def _black_and_white(file: MaskFile, classes: ClassList) -> dict[int, int]:
    colours = [each.colour for each in classes]
    if len(classes) == 2 and classes.background is not None:
        meaning = {BLACK: classes.background, WHITE: 1 - classes.background}
    elif BLACK in colours and WHITE in colours:
        meaning = {BLACK: colours.index(BLACK), WHITE: colours.index(WHITE)}
    elif len(set(file.colours.values())) < 2:
        meaning = {BLACK: 0, WHITE: UNLABELLED}
    else:
        raise ScenebrushError(
            f"{file.path} holds only 0 and 255, so 255 may mean an object or unlabelled. For an object, "
            'declare two classes, "background" and the object. Otherwise import it with "void" for '
            "pixels without a label."
        )
    return {at: _check_id(file.path, meaning[colour], classes) for at, colour in file.colours.items()}


def _check_id(name: object, id_: int, classes: ClassList) -> int:
    if len(classes) <= id_ != UNLABELLED:
        declared = (
            f"their ids end at {len(classes) - 1}"
            if classes
            else "there are none, as classes.txt is missing or empty"
        )
        raise ScenebrushError(f"{name} holds the id {id_}, which is not among the classes: {declared}.")
    return id_


def _class_of(path: Path, colour: Colour, classes: ClassList) -> int:
    ids = [id_ for id_, each in enumerate(classes) if each.colour == colour]
    if len(ids) == 1:
        return ids[0]
    if not ids and colour in (BLACK, VOID_COLOUR):
        return UNLABELLED
    owners = " and ".join(f'"{classes[id_].name}"' for id_ in ids) + " share" if ids else "no class has"
    raise ScenebrushError(f"{path} holds the colour {hex_colour(colour)} {colour}, which {owners}.")
