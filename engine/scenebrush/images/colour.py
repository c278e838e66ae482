"""Converting to sRGB through an embedded ICC profile."""

from functools import lru_cache
from io import BytesIO

import numpy as np
import PIL.Image
from PIL import ImageCms

_PROBE = np.random.default_rng(0).bytes(4 * 1024)


def to_srgb(picture: PIL.Image.Image, profile: bytes | None) -> PIL.Image.Image:
    """An RGB picture from one in mode L, RGB or CMYK."""
    transform = srgb_transform(profile, picture.mode)
    return transform.apply(picture) if transform else picture.convert("RGB")


@lru_cache(maxsize=16)
def srgb_transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile changes nothing, as sRGB's many variants do, or cannot be used."""
    if not profile:
        return None
    try:
        transform = ImageCms.buildTransform(
            BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # Threads share the transform.
        )
    except ImageCms.PyCMSError:
        return None
    probe = PIL.Image.frombytes(mode, (32, 32), _PROBE)
    change = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 1 else None
