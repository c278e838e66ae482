"""Copying a photo's pixels as they are, without what tells where it was taken and whose camera took it."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from PIL.ExifTags import Base as Tag
from PIL.PngImagePlugin import putchunk

from scenebrush.images.embedded import iptc_of, raw_exif, upright_exif, xmp_of
from scenebrush.images.header import decoding, open_picture
from scenebrush.images.metadata import shareable_exif
from scenebrush.images.raw import is_raw
from scenebrush.images.xmp import exported_xmp

_SOS, _EOI, _COMMENT, _APP0, _APP1 = 0xDA, 0xD9, 0xFE, 0xE0, 0xE1
_JPEG_NEEDS = {_APP0: b"JFIF\0", 0xE2: b"ICC_PROFILE\0", 0xEE: b"Adobe"}
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd8\x01]")
_PNG_NEEDS = b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT pHYs bKGD".split()
_PNG_CREDIT = (b"Author\0", b"Copyright\0", b"Title\0", b"Description\0")
_TIFF_PRIVATE = {
    *(Tag.ExifOffset, Tag.GPSInfo, Tag.XMLPacket, Tag.IPTCNAA, Tag.ImageResources, Tag.HostComputer),
    *(Tag.CameraOwnerName, Tag.BodySerialNumber, Tag.CameraSerialNumber),
}


def copy_shareable(path: Path, target: Path) -> None:
    """Copy a JPEG, PNG, TIFF or BMP. It keeps its profile, camera settings, date, caption and credit."""
    with open_picture(path) as picture:
        kind = picture.format
    if kind == "TIFF":
        _copy_tiff(path, target)
    elif kind == "BMP":
        shutil.copyfile(path, target)
    else:
        exif, xmp, iptc = _embedded(path)
        with decoding(path) as source:
            data = source.read()
        with target.open("wb") as file:
            (_write_png if kind == "PNG" else _write_jpeg)(
                file, data, shareable_exif(exif), exported_xmp(xmp, iptc)
            )


def read_metadata(path: Path, private: bool = False) -> tuple[bytes | None, bytes | None]:
    """EXIF and XMP for an upright sRGB copy. `private` keeps the position, owner and serial numbers."""
    exif, xmp, iptc = _embedded(path)
    return shareable_exif(exif, private, colour_space=False), exported_xmp(xmp, iptc, private, private)


def _embedded(path: Path) -> tuple[bytes | None, bytes | None, dict[int, list[str]]]:
    if is_raw(path):
        return raw_exif(path), None, {}
    with open_picture(path) as picture:
        if picture.format == "PNG":
            picture.load()  # Its metadata may follow its pixels.
        return upright_exif(path, picture), xmp_of(picture), iptc_of(picture)


def _write_jpeg(file: BinaryIO, data: bytes, exif: bytes | None, xmp: bytes | None) -> None:
    """What follows the picture goes too: phones put other pictures and videos there."""
    added = [exif, xmp and b"http://ns.adobe.com/xap/1.0/\0" + xmp]
    file.write(data[:2])
    for marker, segment in _jpeg_segments(data):
        if marker != _APP0:
            for each in (each for each in added if each and len(each) < 65534):
                file.write(bytes([0xFF, _APP1]) + (len(each) + 2).to_bytes(2) + each)
            added = []
        is_metadata = marker == _COMMENT or marker & 0xF0 == _APP0
        if not is_metadata or (marker in _JPEG_NEEDS and segment[4:].startswith(_JPEG_NEEDS[marker])):
            file.write(segment)


def _jpeg_segments(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each marker with its bytes, up to the end of the picture. A scan includes its coded pixels."""
    at = 2
    while found := _JPEG_MARKER.search(data, at):
        start, marker = found.start(), found[0][1]
        at = start + 2 + (0 if marker == _EOI else int.from_bytes(data[start + 2 : start + 4]))
        if marker == _SOS:
            following = _JPEG_MARKER.search(data, at)
            at = following.start() if following else len(data)
        yield marker, data[start:at]
        if marker == _EOI:
            return


def _write_png(file: BinaryIO, data: bytes, exif: bytes | None, xmp: bytes | None) -> None:
    file.write(data[: (at := 8)])
    kind = b""
    while at < len(data) and kind != b"IEND":
        end, kind = at + 12 + int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8]
        if kind in _PNG_NEEDS or (
            kind in (b"tEXt", b"zTXt", b"iTXt") and data.startswith(_PNG_CREDIT, at + 8)
        ):
            file.write(data[at:end])
        if kind == b"IHDR" and exif:
            putchunk(file, b"eXIf", exif.removeprefix(b"Exif\0\0"))
        if kind == b"IHDR" and xmp:
            putchunk(file, b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0", xmp)
        at = end


def _copy_tiff(path: Path, target: Path) -> None:
    """One that has such tags is written again, with the same values in every pixel."""
    import tifffile

    with decoding(path) as file, tifffile.TiffFile(file) as tiff:
        pages = [page.aspage() for page in tiff.pages]
        if not any(tag.code in _TIFF_PRIVATE for page in pages for tag in page.tags):
            shutil.copyfile(path, target)
            return
        xmp = read_metadata(path)[1]
        with tifffile.TiffWriter(target, bigtiff=tiff.is_bigtiff, byteorder=tiff.byteorder) as writer:
            for page in (page for page in pages if not page.is_reduced):
                credit = [
                    tag for tag in page.tags if tag.code in (Tag.Artist, Tag.Copyright, Tag.Make, Tag.Model)
                ]
                extra = [(tag.code, "s", 0, str(tag.value).encode(), True) for tag in credit]
                writer.write(
                    page.asarray(),
                    photometric="rgb"
                    if page.compression in (6, 7) and page.samplesperpixel > 2
                    else page.photometric,
                    planarconfig=page.planarconfig if page.samplesperpixel > 1 else None,
                    extrasamples=page.extrasamples,
                    colormap=page.colormap,
                    compression="zlib",
                    description=page.description.encode() or None,
                    resolution=page.resolution,
                    resolutionunit=page.resolutionunit,
                    iccprofile=page.iccprofile,
                    extratags=[*extra, *([(Tag.XMLPacket, "B", len(xmp), xmp, True)] if xmp else [])],
                    metadata=None,
                    software=False,
                )
