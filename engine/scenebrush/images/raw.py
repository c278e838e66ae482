"""Camera RAW files, developed by LibRaw (the `raw` extra)."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from scenebrush.errors import missing_extra

RAW_SUFFIXES = frozenset(
    (".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw")
)
_SRGB_CURVE = (2.4, 12.92)
_SWAPS_SIDES = 4  # A bit of LibRaw's `flip`.


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def raw_size(file: BinaryIO) -> tuple[int, int]:
    with _open(file) as raw:
        sizes = raw.sizes
        return (sizes.width, sizes.height) if sizes.flip & _SWAPS_SIDES else (sizes.height, sizes.width)


def develop(file: BinaryIO) -> NDArray[np.uint16]:
    """Upright sRGB, (H, W, 3), with the camera's white balance."""
    with _open(file) as raw:
        return raw.postprocess(use_camera_wb=True, output_bps=16, gamma=_SRGB_CURVE)


def preview_jpeg(file: BinaryIO) -> bytes:
    """The camera's own JPEG. LibRaw gives it EXIF if it has none."""
    with _open(file) as raw:
        return bytes(raw.extract_thumb().data)


def _open(file: BinaryIO) -> Any:
    try:
        import rawpy
    except ImportError:
        raise ImportError(missing_extra("camera RAW", "raw")) from None
    return rawpy.imread(file)
