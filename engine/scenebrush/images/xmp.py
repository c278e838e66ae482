"""The XMP that an edited copy may carry: what is known to be harmless in the original's XMP and IPTC."""

from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, register_namespace, tostring

_LONGEST = 60_000  # bytes that a JPEG holds
_MOST_PARTS = 500  # of one property

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_XML = "{http://www.w3.org/XML/1998/namespace}"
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
_STALE = (
    *("Thumbnails", "MakerNote", "PixelXDimension", "PixelYDimension"),
    *("DocumentAncestors", "History", "TextLayers"),
)
_PLACES = ("GPS", "Location", "City", "State", "Country", "coverage")
_OWNERS = (
    "OwnerName",
    "CameraOwnerName",
    "SerialNumber",
    "BodySerialNumber",
    "LensSerialNumber",
    "ImageUniqueID",
)
_FROM_IPTC = {
    5: ("dc", "title", "Alt"),
    25: ("dc", "subject", "Bag"),
    40: ("photoshop", "Instructions", None),
    80: ("dc", "creator", "Seq"),
    85: ("photoshop", "AuthorsPosition", None),
    90: ("photoshop", "City", None),
    92: ("Iptc4xmpCore", "Location", None),
    95: ("photoshop", "State", None),
    100: ("Iptc4xmpCore", "CountryCode", None),
    101: ("photoshop", "Country", None),
    105: ("photoshop", "Headline", None),
    110: ("photoshop", "Credit", None),
    115: ("photoshop", "Source", None),
    116: ("dc", "rights", "Alt"),
    120: ("dc", "description", "Alt"),
    122: ("photoshop", "CaptionWriter", None),
}
"""For an IPTC number: the namespace and name of the same field in XMP, and its kind of list."""


def exported_xmp(
    original: bytes | None, iptc: Mapping[int, Sequence[str]], location: bool = False, owner: bool = False
) -> bytes | None:
    """IPTC records, which few formats hold, fill in what the XMP lacks. None if nothing is left."""
    properties = {each.tag: each for each in (*_from_iptc(iptc), *_properties(original))}
    unwanted = _STALE + _PLACES * (not location) + _OWNERS * (not owner)
    kept = [each for each in properties.values() if _is_harmless(each, unwanted)]
    if not kept:
        return None
    for prefix, address in (_NAMESPACES | {"x": "adobe:ns:meta/"}).items():
        register_namespace(prefix, address)
    packet = Element("{adobe:ns:meta/}xmpmeta")
    description = SubElement(SubElement(packet, f"{_RDF}RDF"), f"{_RDF}Description", {f"{_RDF}about": ""})
    description.extend(sorted(kept, key=lambda each: len(tostring(each))))
    while len(text := tostring(packet, "utf-8")) > _LONGEST:
        del description[len(description) * 9 // 10 :]
    return text


def _properties(xmp: bytes | None) -> Iterator[Element]:
    """There are none in XMP that cannot be read, and so cannot be vouched for."""
    try:
        root = fromstring((xmp or b"").rstrip(b"\0"))
    except (ParseError, LookupError, ValueError):
        return
    for rdf in root.iter(f"{_RDF}RDF"):
        for description in rdf.findall(f"{_RDF}Description"):
            yield from (_plain(name, text) for name, text in description.items())
            yield from description


def _from_iptc(iptc: Mapping[int, Sequence[str]]) -> Iterator[Element]:
    for number, (prefix, name, kind) in _FROM_IPTC.items():
        if texts := iptc.get(number):
            field = _plain(f"{{{_NAMESPACES[prefix]}}}{name}", None if kind else texts[0])
            if kind:
                language = {f"{_XML}lang": "x-default"} if kind == "Alt" else {}
                items = SubElement(field, _RDF + kind)
                for text in texts:
                    SubElement(items, f"{_RDF}li", language).text = text
            yield field


def _plain(name: str, text: str | None) -> Element:
    element = Element(name)
    element.text = text
    return element


def _is_harmless(field: Element, unwanted: tuple[str, ...]) -> bool:
    def is_known(name: str) -> bool:
        namespace, _, local = name.lstrip("{").partition("}")
        return namespace in _NAMESPACES.values() and not local.startswith(unwanted)

    parts = list(field.iter())
    names = [name for part in parts for name in (part.tag, *part.attrib) if not name.startswith((_RDF, _XML))]
    return len(parts) <= _MOST_PARTS and is_known(field.tag) and all(map(is_known, names))
