"""The one reader of masks: what the values in a file mean."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.datasets.classes import VOID_COLOUR, ClassList, Colour, hex_colour
from scenebrush.datasets.mask_file import BLACK, WHITE, MaskFile, values_in
from scenebrush.datasets.mask_record import (
    GAPS_TAG,
    IGNORED_TAG,
    MaskHeader,
    Style,
    header_in,
    read_header,
    unpacked,
)
from scenebrush.datasets.renumbering import checked_renumbering, keeps_ids, renumbering
from scenebrush.datasets.truth import Truth, renumbered_ids
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import open_picture
from scenebrush.images.pixels import strips

Coding = Literal["ids", "colours"]

_NEIGHBOURS_ASKED = 64

PREDICTION_TAG = "Scenebrush prediction"
"""Marks a mask that is nobody's work, so a later prediction may replace it."""


def read_mask(path: Path | str, classes: ClassList, shape: tuple[int, ...] | None = None) -> Mask:
    """Ids of `classes` from a palette, grey or colour file, which must have the photo's `shape`."""
    return read_truth(Path(path), classes, shape).mask


def read_truth(
    path: Path,
    classes: ClassList,
    shape: tuple[int, ...] | None = None,
    coding: Callable[[], Coding | None] = lambda: None,
    unrecorded_classes: ClassList | None = None,
) -> Truth:
    """`coding` is asked how the masks beside this one are written if it holds only black and white.

    `unrecorded_classes` are what its ids mean if it does not say, and they are not those of `classes`.
    """
    file = MaskFile.read(path)
    if file.snapped:
        raise ScenebrushError(f"{path} is a JPEG, not a PNG. `scenebrush import` can round it to a mask.")
    if shape is not None:
        check_shape(path, file.indices.shape, shape)
    return truth_of(file, classes, coding, unrecorded_classes)


def truth_of(
    file: MaskFile,
    classes: ClassList,
    coding: Callable[[], Coding | None],
    unrecorded_classes: ClassList | None = None,
) -> Truth:
    """Give the file's values their meaning. Its pixels are reused."""
    header = header_in(file.texts)
    earlier = header.classes or unrecorded_classes or classes
    if header.classes:  # An editor may have painted a class that was added since.
        earlier = _with_later(earlier, classes)
    mask = _decode_ours(file, header, earlier) if header.owner is not None else _decode(file, earlier, coding)
    if not keeps_ids(earlier, classes):
        looked_up(mask, checked_renumbering(file.path, values_in(mask), earlier, classes))
    ignored = unpacked(file.texts[IGNORED_TAG], mask.shape, file.path) if IGNORED_TAG in file.texts else None
    absent = renumbered_ids(frozenset(header.record.absent), renumbering(earlier, classes))
    return Truth(mask, header.record.finished, absent, ignored)


def white_class(classes: ClassList) -> int | None:
    """What 255 is in a mask of only 0 and 255, if the classes tell."""
    if len(classes) == 2 and classes.background is not None:
        return 1 - classes.background
    colours = [each.colour for each in classes]
    return colours.index(WHITE) if BLACK in colours and WHITE in colours else None


def is_prediction(path: Path) -> bool:
    with suppress(ScenebrushError), open_picture(path) as picture:
        return PREDICTION_TAG in picture.info
    return False


def check_shape(name: object, shape: tuple[int, ...], photo_shape: tuple[int, ...]) -> None:
    if shape != photo_shape[:2]:
        ours, theirs = (f"{size[1]}x{size[0]}" for size in (shape, photo_shape))
        raise ScenebrushError(f"{name} is for {ours} pixels, but its photo has {theirs}.")


def _with_later(earlier: ClassList, classes: ClassList) -> ClassList:
    later = classes[len(earlier) :] if keeps_ids(earlier, classes) else ()
    names, colours = set(earlier.names), {each.colour for each in earlier}
    clashes = any(each.name in names or each.colour in colours for each in later)
    return ClassList([*earlier, *later]) if later and not clashes else earlier


def _decode(file: MaskFile, classes: ClassList, coding: Callable[[], Coding | None]) -> Mask:
    chosen = coding() if file.black_and_white else _coding_of(file, classes)
    if chosen is None:
        return _looked_up(file, _black_and_white(file, classes))
    return _by_colour(file, classes) if chosen == "colours" else _by_id(file, classes)


def _decode_ours(file: MaskFile, header: MaskHeader, classes: ClassList) -> Mask:
    """An editor may have saved it in another mode, or renumbered its palette. The colours stay."""
    style = header.record.style if header.classes else None
    if file.has_our_palette:
        return _by_id(file, classes) if style else _decode(file, classes, lambda: None)
    if style == "binary":
        mask = _looked_up(file, _black_and_white(file, classes))
        if GAPS_TAG in file.texts:
            mask[unpacked(file.texts[GAPS_TAG], mask.shape, file.path) & (mask != white_class(classes))] = 255
        return mask
    greys = {at: colour[0] for at, colour in file.colours.items() if len(set(colour)) == 1}
    if style in ("grey", None) and len(greys) == len(file.colours):
        return _looked_up(file, {at: check_id(file.path, id_, classes) for at, id_ in greys.items()})
    return _by_colour(file, classes)


def _by_id(file: MaskFile, classes: ClassList) -> Mask:
    return _looked_up(file, {at: check_id(file.path, id_, classes) for at, id_ in file.ids.items()})


def _by_colour(file: MaskFile, classes: ClassList) -> Mask:
    return _looked_up(file, {at: _class_of(file.path, rgb, classes) for at, rgb in file.colours.items()})


def shared_coding(paths: Iterable[Path], classes: ClassList) -> Coding | None:
    """How a set of masks is written, going by the first of them that shows it."""
    for path in islice(paths, _NEIGHBOURS_ASKED):
        header = read_header(path)
        if header.record.style == "colour":
            return "colours"
        with suppress(ScenebrushError):  # A bad mask is named when it is read for itself.
            if header.owner is None and not ((file := MaskFile.read(path)).indexed or file.black_and_white):
                _decode(file, classes, lambda: None)
                return _coding_of(file, classes)
    return None


def shared_style(paths: Iterable[Path], classes: ClassList, coding: Callable[[], Coding | None]) -> Style:
    """How to write one more of a set of masks, so that one reader serves for all of them."""
    for path in islice(paths, _NEIGHBOURS_ASKED):
        header = read_header(path)
        if header.classes:
            return header.record.style
        with suppress(ScenebrushError):
            if header.owner is None:
                file = MaskFile.read(path)
                chosen = coding() if file.black_and_white else _coding_of(file, classes)
                if file.indexed or (chosen is None and white_class(classes) is None):
                    return "palette"
                return "binary" if chosen is None else "grey" if chosen == "ids" else "colour"
    return "palette"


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
    """Greys are ids, unless the classes' colours are those greys.

    Programs renumber a palette, so its colours go before its indices if each is that of one class.
    """
    uses = Counter(each.colour for each in classes)
    declared, colours = set(uses), set(file.colours.values())
    if file.indexed:
        is_told = all(uses[each] == 1 or (each == VOID_COLOUR and not uses[each]) for each in colours)
        return "colours" if is_told and len(colours) == len(file.colours) else "ids"
    are_ids = all(id_ < len(classes) or id_ == UNLABELLED for id_ in file.ids.values())
    return "colours" if file.coloured or colours <= declared | (set() if are_ids else {BLACK}) else "ids"


def _black_and_white(file: MaskFile, classes: ClassList) -> dict[int, int]:
    colours = [each.colour for each in classes]
    if others := set(file.colours.values()) - {BLACK, WHITE}:
        raise ScenebrushError(f"{file.path} holds the colour {hex_colour(min(others))}, not only 0 and 255.")
    if (white := white_class(classes)) is not None:
        meaning = {BLACK: 1 - white if len(classes) == 2 else colours.index(BLACK), WHITE: white}
    elif len(set(file.colours.values())) < 2:
        meaning = {BLACK: 0, WHITE: UNLABELLED}
    else:
        raise ScenebrushError(
            f"{file.path} holds only 0 and 255, so 255 may mean an object or unlabelled. For an object, "
            'declare two classes, "background" and the object. Otherwise import it with "void" for '
            "pixels without a label."
        )
    return {at: check_id(file.path, meaning[colour], classes) for at, colour in file.colours.items()}


def check_id(name: object, id_: int, classes: ClassList) -> int:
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
