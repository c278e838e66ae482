"""Choosing the metadata that an edited copy may carry.

Only what is known to be harmless is kept. Thumbnails, depth maps and makers' notes can show the photo as it
was, and makers hide positions in tags of their own.
"""

from xml.etree import ElementTree

import PIL.Image
from PIL.ExifTags import IFD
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
_LONGEST_VALUE = 2000  # bytes: more than any caption, less than a picture
_LONGEST_XMP = 60_000  # what a JPEG holds

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
}
_STALE = ("Thumbnails", "MakerNote", "PixelXDimension", "PixelYDimension", "DocumentAncestors")
_PLACES = ("GPS", "Location", "City", "State", "Country", "coverage")


def capture_tags(exif: PIL.Image.Exif, location: bool) -> PIL.Image.Exif:
    """The camera, its settings, the date, the caption and the credit."""
    kept = PIL.Image.Exif()
    kept.update({tag: exif[tag] for tag in _MAIN_TAGS if tag in exif and _is_short(exif[tag])})
    capture = {tag: v for tag, v in exif.get_ifd(IFD.Exif).items() if tag in _CAPTURE_TAGS and _is_short(v)}
    if capture:
        kept[IFD.Exif] = capture
    if location and (position := exif.get_ifd(IFD.GPSInfo)):
        kept[IFD.GPSInfo] = position
    return kept


def exported_exif(
    original: bytes | None, size: tuple[int, int], location: bool, software: str = SOFTWARE
) -> bytes:
    exif = PIL.Image.Exif()
    exif.load(original or b"")
    kept = capture_tags(exif, location)
    kept[Tag.Software] = software
    if IFD.Exif in kept:
        kept[IFD.Exif] |= {Tag.ExifImageHeight: size[0], Tag.ExifImageWidth: size[1]}
    return kept.tobytes()


def exported_xmp(original: bytes | None, location: bool) -> bytes | None:
    """None if nothing is left, or if it cannot be read and so cannot be vouched for."""
    try:
        root = ElementTree.fromstring((original or b"").rstrip(b"\0"))
    except (ElementTree.ParseError, LookupError, ValueError):
        return None
    kept = ElementTree.Element(f"{_RDF}Description", {f"{_RDF}about": ""})
    for rdf in root.iter(f"{_RDF}RDF"):
        for description in rdf.findall(f"{_RDF}Description"):
            kept.attrib |= {name: v for name, v in description.items() if _is_harmless(name, location)}
            kept.extend([child for child in description if _is_wholly_harmless(child, location)])
    if len(kept) + len(kept.attrib) == 1:
        return None
    for prefix, address in (_NAMESPACES | {"x": "adobe:ns:meta/"}).items():
        ElementTree.register_namespace(prefix, address)
    packet = ElementTree.Element("{adobe:ns:meta/}xmpmeta")
    ElementTree.SubElement(packet, f"{_RDF}RDF").append(kept)
    text = ElementTree.tostring(packet, "utf-8")
    return text if len(text) <= _LONGEST_XMP else None


def _is_short(value: object) -> bool:
    return not isinstance(value, bytes | str | tuple) or len(value) <= _LONGEST_VALUE


def _is_harmless(name: str, location: bool) -> bool:
    namespace, _, local = name.lstrip("{").partition("}")
    return namespace in _NAMESPACES.values() and not local.startswith(_STALE + (() if location else _PLACES))


def _is_wholly_harmless(element: ElementTree.Element, location: bool) -> bool:
    names = [name for part in element.iter() for name in (part.tag, *part.attrib)]
    structure = (_RDF, "{http://www.w3.org/XML/1998/namespace}")
    return all(name.startswith(structure) or _is_harmless(name, location) for name in names)
