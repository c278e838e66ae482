"""Recognising a photo after it has been renamed, retagged or saved again."""

import base64
import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image

from scenebrush.arrays import Floats
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import image_size
from scenebrush.images.pixels import turned
from scenebrush.images.reading import read_preview
from scenebrush.stamps import stamp, until_changed

_BLOCK, _TAIL = 4096, 256
_UNCOMPRESSED = (b"II", b"MM", b"BM", b"P5", b"P6")
_BLOCKS, _BLOCKS_UNCOMPRESSED = 3, 64  # In a compressed file, one changed pixel moves all that follows.
_CELLS = 16
_LEAST_CELL = 8  # JPEG keeps the mean of a block of this side, but not of a smaller one.
_STEPS_A_LEVEL = 256
_SAVING_AGAIN = 4.0
"""Saving a photo again, even at a low quality, changes no cell by more levels than this."""
_ANOTHER_SCENE = 8 * _SAVING_AGAIN


class Fingerprint(NamedTuple):
    file_size: int
    digest: str
    """Of blocks spread through the file, so that a large one is as quick to check as a small one."""
    tail: str = ""
    """A digest of the end of a compressed file, which new metadata leaves as it is."""
    shape: tuple[int, int] = (0, 0)
    cells: str = ""
    """The mean brightness of up to 16x16 cells of the upright photo, if it could be read."""

    def is_file(self, photo: Path) -> bool:
        """Whether `photo` is the very file that this was taken of, or a copy."""
        return self[:2] == file_fingerprint(photo)[:2]

    def find_among(self, photos: Iterable[Path]) -> Path | None:
        of_our_size = (photo for photo in photos if (seen := stamp(photo)) and seen[1] == self.file_size)
        return next(filter(self.is_file, of_our_size), None)

    def is_retagged(self, photo: Path) -> bool:
        """Whether `photo` has the same coded pixels, with other metadata."""
        same_end = bool(self.tail) and self.tail == file_fingerprint(photo).tail
        return same_end and self._distance(fingerprint_of(photo)) == 0

    def is_picture(self, photo: Path, neighbours: Iterable[Path] = (), since: int = 0) -> bool:
        """Whether `photo` shows the same picture, though its bytes differ.

        A fixed camera's frames all look alike. So it must be far closer to us than to its `neighbours`.
        Unless those show other scenes, it must also have been written `since` that time in nanoseconds:
        a frame that was only renamed is older.
        """
        theirs = fingerprint_of(photo)
        if not self.resembles(theirs):
            return False
        nearest = min((theirs._distance(fingerprint_of(other)) for other in neighbours), default=None)
        is_alone = nearest is not None and nearest > _ANOTHER_SCENE
        is_later = (stamp(photo) or (0,))[0] >= since
        is_closer = nearest is None or 2 * self._distance(theirs) <= nearest
        return is_alone or (is_later and is_closer) or self.is_retagged(photo)

    def resembles(self, other: "Fingerprint") -> bool:
        return self._distance(other) <= _SAVING_AGAIN

    def turn_to(self, photo: Path) -> PIL.Image.Transpose | None:
        """The rotation or mirroring that makes our picture `photo`, if there is one."""
        theirs = fingerprint_of(photo)
        if sorted(self.shape) != sorted(theirs.shape) or self.resembles(theirs):
            return None
        best = min(PIL.Image.Transpose, key=lambda turn: self._distance(theirs, turn))
        return best if self._distance(theirs, best) <= 2 * _SAVING_AGAIN else None

    def _distance(self, other: "Fingerprint", turn: PIL.Image.Transpose | None = None) -> float:
        with suppress(ValueError):  # no cells, or damaged ones
            ours, theirs = turned(self._brightness(), turn), other._brightness()
            if ours.shape == theirs.shape and (turn is not None or self.shape == other.shape):
                return float(np.abs(ours - theirs).max())
        return np.inf

    def _brightness(self) -> Floats:
        steps = np.frombuffer(base64.b64decode(self.cells), "<u2").reshape(_grid(self.shape))
        return steps / np.float32(_STEPS_A_LEVEL)


@until_changed
def file_fingerprint(photo: Path) -> Fingerprint:
    """Without the cells, which take decoding. A file that cannot be read gets one that matches no other."""
    try:
        with photo.open("rb", buffering=0) as file:
            blocks, size = [file.read(_BLOCK)], file.seek(0, 2)
            is_compressed = blocks[0][:2] not in _UNCOMPRESSED
            count = _BLOCKS if is_compressed else _BLOCKS_UNCOMPRESSED
            for block in range(1, count):
                file.seek(max(size - _BLOCK, 0) * block // (count - 1))
                blocks.append(file.read(_BLOCK))
            digest = hashlib.sha256(b"".join(blocks))
            if 2 * len(set(blocks)) < count:  # On a blank ground, the blocks may miss all that there is.
                file.seek(0)
                digest = hashlib.file_digest(file, "sha256")
    except OSError:
        return Fingerprint(-1, str(photo))
    tail = hashlib.sha256(blocks[-1][-_TAIL:]).hexdigest()[:12] if is_compressed else ""
    return Fingerprint(size, digest.hexdigest()[:24], tail)


@until_changed
def fingerprint_of(photo: Path) -> Fingerprint:
    of_file = file_fingerprint(photo)
    try:
        shape, preview = image_size(photo), read_preview(photo, 32 * _CELLS)
    except ScenebrushError:
        return of_file
    grey = PIL.Image.fromarray(preview).convert("F").resize(_grid(shape)[::-1], PIL.Image.Resampling.BOX)
    steps = np.rint(np.asarray(grey) * _STEPS_A_LEVEL).astype("<u2")
    return of_file._replace(shape=shape, cells=base64.b64encode(steps.tobytes()).decode())


def _grid(shape: tuple[int, int]) -> tuple[int, int]:
    rows, columns = (min(max(side // _LEAST_CELL, 1), _CELLS) for side in shape)
    return rows, columns
