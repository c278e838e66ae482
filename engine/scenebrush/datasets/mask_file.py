"""Decoding a mask as other tools save it, before its values are given a meaning."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from scenebrush.arrays import UNLABELLED
from scenebrush.datasets.classes import VOID_COLOUR, Colour
from scenebrush.datasets.mask_record import OWNER_TAG
from scenebrush.errors import ScenebrushError
from scenebrush.images.deep import decode_deep, is_deep
from scenebrush.images.header import open_picture, pending_turn
from scenebrush.images.pixels import strips, to_array

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


@dataclass
class MaskFile:
    """An index for each pixel, and the id and colour that each index in use may stand for.

    Transparent indices have neither. In a colour file only the greys have ids.
    """

    path: Path
    indices: NDArray[np.uint8]
    ids: dict[int, int] = field(default_factory=dict)
    colours: dict[int, Colour] = field(default_factory=dict)
    indexed: bool = False
    """It has a palette of colours, or is a grey mask of ours, so its values may well be ids."""
    has_our_palette: bool = False
    """Its palette ends as we write it, so no program has renumbered it."""
    texts: dict[str, str] = field(default_factory=dict)
    snapped: bool = False
    """It was a JPEG of black and white, and its greys were rounded."""

    @classmethod
    def read(cls, path: Path) -> Self:
        with open_picture(path) as picture:
            turn = pending_turn(picture)
            if is_deep(picture):
                return cls._from_grey(path, _narrowed(path, decode_deep(path, picture)))
            if picture.format in ("JPEG", "MPO"):
                mask = cls._from_grey(path, _snapped(path, to_array(picture, "RGB", turn)))
                mask.snapped = True
            elif picture.mode == "P":
                mask = cls._from_grey(path, to_array(picture, "P", turn))
                palette = bytes(picture.getpalette() or ()).ljust(768, b"\0")
                mask.colours = {at: _colour(palette[3 * at : 3 * at + 3]) for at in mask.ids}
                mask.indexed = any(colour != (at, at, at) for at, colour in mask.colours.items())
                mask.has_our_palette = _colour(palette[-3:]) == VOID_COLOUR
            elif picture.mode in ("1", "L"):
                mask = cls._from_grey(path, to_array(picture, "L", turn))
            else:
                mask = cls._from_colour(path, to_array(picture, "RGBA", turn))
            mask.texts = {str(key): text for key, text in picture.info.items() if isinstance(text, str)}
            mask.indexed |= OWNER_TAG in mask.texts and picture.mode == "L"
            return mask

    @property
    def black_and_white(self) -> bool:
        """Whether 255 might mean "object" as well as "unlabelled", and 0 "void" as well as class 0."""
        return not self.indexed and set(self.colours.values()) <= {BLACK, WHITE}

    @property
    def coloured(self) -> bool:
        return len(self.ids) < len(self.colours)

    @classmethod
    def _from_grey(cls, path: Path, grey: NDArray[np.uint8]) -> Self:
        used = values_in(grey)
        return cls(path, grey, {value: value for value in used}, {value: (value,) * 3 for value in used})

    @classmethod
    def _from_colour(cls, path: Path, rgba: NDArray[np.uint8]) -> Self:
        counted = PIL.Image.fromarray(rgba).getcolors(256)
        if counted is None:
            raise ScenebrushError(
                f"{path} has over 256 colours, so it is a photo, or a mask that was smoothed or resized."
            )
        packed = np.sort(np.array([colour for _, colour in counted], np.uint8).view(np.uint32).ravel())
        mask = cls(path, np.empty(rgba.shape[:2], np.uint8))
        for rows in strips(*mask.indices.shape):
            mask.indices[rows] = np.searchsorted(packed, rgba[rows].view(np.uint32)[..., 0])
        entries = packed.view(np.uint8).reshape(-1, 4)
        # Some programs leave the alpha of a whole drawing at 0.
        shown = entries[:, 3] > 0 if entries[:, 3].any() or len(entries) == 1 else np.ones(len(entries))
        mask.colours = {int(at): _colour(entries[at, :3].tobytes()) for at in np.flatnonzero(shown)}
        mask.ids = {at: colour[0] for at, colour in mask.colours.items() if len(set(colour)) == 1}
        return mask


def values_in(mask: NDArray[np.uint8]) -> list[int]:
    """`np.unique`, without its sort."""
    return np.flatnonzero(PIL.Image.fromarray(mask).histogram()).tolist()


def _colour(rgb: bytes) -> Colour:
    return rgb[0], rgb[1], rgb[2]


def _narrowed(path: Path, samples: NDArray) -> NDArray[np.uint8]:
    """Ids stored in 16 or 32 bits, where void may be -1 or 65535."""
    ids = samples[..., 0]
    if samples.shape[2] >= 3 and (samples[..., 1:3] != samples[..., :1]).any():
        raise ScenebrushError(f"{path} is a colour mask of 16 bits a channel. Save it with 8.")
    ids = np.where((ids == -1) | (ids == 65535), UNLABELLED, ids)
    wrong = ids[~((ids >= 0) & (ids <= UNLABELLED) & (ids % 1 == 0))]
    if wrong.size:
        raise ScenebrushError(f"{path} holds the value {wrong[0]}, but class ids go from 0 to 254.")
    return ids.astype(np.uint8)


def _snapped(path: Path, rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Black and white survive JPEG, as the only greys lie beside an edge. Ids and colours do not."""
    from scipy.ndimage import maximum_filter, minimum_filter

    grey = rgb[..., 1]
    reach = 33  # Two JPEG blocks, either way.
    at_edge = (maximum_filter(grey, reach) > 200) & (minimum_filter(grey, reach) < 55)
    blurred = (grey > 0) & (grey < 250)
    if (
        np.ptp(rgb, axis=2).max() > 16
        or (blurred & ~at_edge).any()
        or np.mean(np.abs(grey - 127.5) < 90) > 0.05
    ):
        raise ScenebrushError(f"{path} is a JPEG, which blurs class ids and colours. Save masks as PNG.")
    return np.where(grey > 127, np.uint8(255), np.uint8(0))
