"""Labels made small, for undo and for the pipe between processes. Python's lock is free meanwhile."""

import zlib

import numpy as np

from scenebrush.arrays import Mask


def pack(labels: Mask) -> bytes:
    return zlib.compress(labels.data, 1)


def unpack(packed: bytes, shape: tuple[int, ...]) -> Mask:
    """Read-only."""
    return np.frombuffer(zlib.decompress(packed, bufsize=shape[0] * shape[1]), np.uint8).reshape(shape)
