"""Choosing the EXIF that an edited copy may carry.

Only what is known to be harmless is kept. Thumbnails, depth maps and makers' notes can show the photo as it
was, and makers hide positions in tags of their own.
"""

import PIL.Image
from PIL.ExifTags import IFD, Interop
from PIL.ExifTags import Base as Tag

SOFTWARE = "Scenebrush"

_MAIN_TAGS = (
    *(Tag.Make, Tag.Model, Tag.DateTime, Tag.Artist, Tag.Copyright, Tag.ImageDescription, Tag.Rating),
    *(Tag.XResolution, Tag.YResolution, Tag.ResolutionUnit, Tag.XPTitle, Tag.XPAuthor, Tag.XPKeywords),
)
_CAPTURE_TAGS = {tag for tag in Tag if Tag.ExposureTime <= tag <= Tag.Gamma} - {
    *(Tag.MakerNote, Tag.ExifInteroperabilityOffset, Tag.ImageResources, Tag.SubjectLocation),
    *(Tag.ExifOffset, Tag.GPSInfo, Tag.InterColorProfile, Tag.IPTCNAA),
}
_OWNER_TAGS = {Tag.CameraOwnerName, Tag.BodySerialNumber, Tag.LensSerialNumber, Tag.ImageUniqueID}
_LONGEST_VALUE = 2000  # bytes: more than any caption, less than a picture


def capture_tags(exif: PIL.Image.Exif, location: bool, owner: bool) -> PIL.Image.Exif:
    """The camera, its settings, the date, the caption and the credit.

    `location` adds the GPS position, and `owner` the camera's owner and serial numbers.
    """
    allowed = _CAPTURE_TAGS if owner else _CAPTURE_TAGS - _OWNER_TAGS
    kept = PIL.Image.Exif()
    kept.update({tag: exif[tag] for tag in _MAIN_TAGS if tag in exif and _is_short(exif[tag])})
    capture = {tag: v for tag, v in exif.get_ifd(IFD.Exif).items() if tag in allowed and _is_short(v)}
    if capture:
        kept[IFD.Exif] = capture
    if location and (position := exif.get_ifd(IFD.GPSInfo)):
        kept[IFD.GPSInfo] = position
    return kept


def exported_exif(
    original: bytes | None,
    size: tuple[int, int],
    location: bool = False,
    owner: bool = False,
    software: str = SOFTWARE,
) -> bytes:
    exif = PIL.Image.Exif()
    exif.load(original or b"")
    kept = capture_tags(exif, location, owner)
    kept[Tag.Software] = software
    if IFD.Exif in kept:
        kept[IFD.Exif] |= {Tag.ExifImageHeight: size[0], Tag.ExifImageWidth: size[1]}
    return exif_bytes(kept)


def shareable_exif(original: bytes | None, private: bool = False, colour_space: bool = True) -> bytes | None:
    """For a copy of the unedited photo. `colour_space` keeps the tag by which cameras declare Adobe RGB."""
    exif = PIL.Image.Exif()
    exif.load(original or b"")
    kept = capture_tags(exif, location=private, owner=private)
    has_interop = colour_space and IFD.Interop in exif.get_ifd(IFD.Exif)
    if has_interop and (index := exif.get_ifd(IFD.Interop).get(Interop.InteropIndex)):
        kept[IFD.Exif] = kept.get(IFD.Exif, {}) | {IFD.Interop: {Interop.InteropIndex: index}}
    return exif_bytes(kept) if kept else None


def exif_bytes(exif: PIL.Image.Exif) -> bytes:
    """Pillow reads each byte of a text as a letter, but writes "?" for all beyond ASCII."""

    def restored(value: object) -> object:
        if isinstance(value, dict):
            return {tag: restored(part) for tag, part in value.items()}
        return value.encode("latin-1", "replace") if isinstance(value, str) and not value.isascii() else value

    if isinstance(exif.get(IFD.Exif), int) and IFD.Interop in exif.get_ifd(IFD.Exif):
        exif.get_ifd(IFD.Exif)[IFD.Interop] = exif.get_ifd(IFD.Interop)
    for tag, value in list(exif.items()):
        is_pointer = tag in (IFD.Exif, IFD.GPSInfo) and not isinstance(value, dict)
        exif[tag] = restored(exif.get_ifd(tag) if is_pointer else value)
    return exif.tobytes()


def _is_short(value: object) -> bool:
    return not isinstance(value, bytes | str | tuple) or len(value) <= _LONGEST_VALUE
