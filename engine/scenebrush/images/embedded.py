"""Reading what a photo's file holds beside its pixels.

Cameras write tags that Pillow fails on in many ways. The pixels are still good, so those are passed over.
"""

import re
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path

import PIL.Image
from PIL.ExifTags import IFD, Interop
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile
from PIL.IptcImagePlugin import getiptcinfo

from scenebrush.images.header import header_exif
from scenebrush.images.metadata import capture_tags, exif_bytes
from scenebrush.images.raw import preview_jpeg

_IPTC_CHARSET, _IPTC_UTF8, _IPTC_APPLICATION = (1, 90), b"\x1b%G", 2
_CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f]")


def profile_of(picture: ImageFile) -> bytes | None:
    """A camera that is set to Adobe RGB embeds no profile, but says so in its EXIF."""
    if not picture.info.get("icc_profile") and picture.format in ("JPEG", "MPO") and picture.mode == "RGB":
        with suppress(Exception):
            if header_exif(picture).get_ifd(IFD.Interop).get(Interop.InteropIndex) == "R03":
                return _adobe_rgb()
    return picture.info.get("icc_profile")


def upright_exif(path: Path, picture: ImageFile) -> bytes | None:
    """If it cannot all be written again, the capture data alone."""
    if picture.format == "TIFF":
        return _tiff_exif(path)
    if picture.info.get("exif"):
        exif = PIL.Image.Exif()
        with suppress(Exception):
            exif.load(picture.info["exif"])
            exif.pop(Tag.Orientation, None)
            return exif_bytes(exif)
        with suppress(Exception):
            exif = PIL.Image.Exif()
            exif.load(picture.info["exif"])
            return _capture_data(exif)
    return None


def raw_exif(path: Path) -> bytes | None:
    """Most camera RAW is a TIFF. The other kinds have their capture data in their preview."""
    if exif := _tiff_exif(path):
        return exif
    with suppress(Exception), path.open("rb") as file, PIL.Image.open(BytesIO(preview_jpeg(file))) as preview:
        tags = preview.getexif()
        if Tag.DateTime in tags:  # Where LibRaw puts the time of capture
            tags.get_ifd(IFD.Exif).setdefault(Tag.DateTimeOriginal, tags[Tag.DateTime])
        return _capture_data(tags)
    return None


def xmp_of(picture: ImageFile) -> bytes | None:
    xmp = picture.info.get("xmp")
    return xmp if isinstance(xmp, bytes) else None


def iptc_of(picture: ImageFile) -> dict[int, list[str]]:
    fields: dict = {}
    with suppress(Exception):
        fields = getiptcinfo(picture) or {}
    encoding = "utf-8" if fields.get(_IPTC_CHARSET) == _IPTC_UTF8 else "cp1252"
    lists = {key: value if isinstance(value, list) else [value] for key, value in fields.items()}
    return {
        number: [_CONTROLS.sub("", text.decode(encoding, "replace")) for text in texts if text]
        for (record, number), texts in lists.items()
        if record == _IPTC_APPLICATION
    }


def _tiff_exif(path: Path) -> bytes | None:
    """A TIFF has its capture data among the tags that describe its pixels."""
    exif = PIL.Image.Exif()
    with suppress(Exception), path.open("rb") as file:
        exif.load_from_fp(file)
        return _capture_data(exif)
    return None


def _capture_data(exif: PIL.Image.Exif) -> bytes | None:
    tags = capture_tags(exif, location=True, owner=True)
    return exif_bytes(tags) if tags else None


@cache
def _adobe_rgb() -> bytes:
    import imagecodecs

    return imagecodecs.cms_profile("adobergb")
