"""Arrays as Qt's images."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage

_Format = QImage.Format


def as_qimage(pixels: NDArray) -> QImage:
    """Of RGB, RGBA, or premultiplied RGBA packed in one channel. Copy it if it is to outlive the array."""
    pixels = np.ascontiguousarray(pixels)
    layouts = {
        (3,): _Format.Format_RGB888,
        (4,): _Format.Format_RGBA8888,
        (): _Format.Format_RGBA8888_Premultiplied,
    }
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], layouts[pixels.shape[2:]])
