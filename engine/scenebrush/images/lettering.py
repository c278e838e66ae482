"""Legends on pictures, in whatever fonts the system has.

Pillow chooses no font by itself, and OpenCV's own has no Greek, Chinese or Vietnamese.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from math import ceil
from pathlib import Path
from unicodedata import normalize

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from scenebrush.arrays import Image

Entry = tuple[Image | None, str]
"""A swatch of any size, and what it means."""

_FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "$WINDIR/Fonts",
)
_NO_CHARACTER = "\uffff"
_PAPER, _INK = (24, 24, 24), (240, 240, 240)
_SMALLEST, _LINES_A_PICTURE = 9, 40
_LONGEST_TEXT = 80


def legend(entries: Sequence[Entry], size: tuple[int, int]) -> Image:
    """A band for the foot of a picture of `size`, and as wide. It has no rows if the picture is too small."""
    height, width = size
    largest = max(_SMALLEST, min(size) // _LINES_A_PICTURE)
    for letters in range(largest, _SMALLEST - 1, -1):
        if (band := _band(entries, width, letters)).height <= height / 4:
            return np.asarray(band)
    return np.zeros((0, width, 3), np.uint8)


def can_write(text: str) -> bool:
    """Whether the system has fonts for all of it."""
    return all(_has(font, character) for font, run in _runs(text) for character in run)


def _band(entries: Sequence[Entry], width: int, letters: int) -> PIL.Image.Image:
    gap, line = letters // 2, letters * 3 // 2
    x, y, placed = gap, gap // 2, []
    for piece in (_lettered(swatch, text, letters, line) for swatch, text in entries):
        if x > gap and x + piece.width > width:
            x, y = gap, y + line
        placed.append((piece, (x, y)))
        x += piece.width + 2 * gap
    band = PIL.Image.new("RGB", (width, (y + line + gap // 2) * bool(entries)), _PAPER)
    for piece, corner in placed:
        band.paste(piece, corner)
    return band


def _lettered(swatch: Image | None, text: str, letters: int, line: int) -> PIL.Image.Image:
    runs = [(_sized(font, letters), run) for font, run in _runs(text)]
    x: float = 0 if swatch is None else line
    piece = PIL.Image.new("RGB", (ceil(x + sum(font.getlength(run) for font, run in runs)) + 1, line), _PAPER)
    if swatch is not None:
        piece.paste(PIL.Image.fromarray(swatch).resize((letters, letters)), (0, (line - letters) // 2))
    for font, run in runs:
        ImageDraw.Draw(piece).text((x, 0.75 * line), run, _INK, font, anchor="ls")
        x += font.getlength(run)
    return piece


@cache
def _runs(text: str) -> list[tuple[Path | None, str]]:
    """The text in one font if any has it all, else in as many as it takes."""
    text = normalize("NFC", " ".join(text.split()))
    text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
    if font := _font_for(text):
        return [(font, text)]
    return [(font, "".join(run)) for font, run in groupby(text, _font_for)]


@cache
def _font_for(text: str) -> Path | None:
    """None is Pillow's own, which has little more than English. It also stands in where no font will do."""
    if all(_has(None, character) for character in text):
        return None
    return next((font for font in _system_fonts() if all(_has(font, each) for each in text)), None)


def _has(font: Path | None, character: str) -> bool:
    with suppress(OSError):  # Not every font can be read, or has every size.
        sized = _sized(font, 16)
        ours, missing = ((bytes(sized.getmask(it)), sized.getlength(it)) for it in (character, _NO_CHARACTER))
        return ours != missing or character == " "
    return False


@lru_cache(16)
def _sized(font: Path | None, letters: int) -> ImageFont.FreeTypeFont:
    if font:
        return ImageFont.truetype(font, letters)
    return ImageFont.load_default(letters)  # type: ignore[return-value]


@cache
def _system_fonts() -> list[Path]:
    """Plain ones first, which have the shortest names."""
    folders = (Path(os.path.expandvars(folder)).expanduser() for folder in _FONT_FOLDERS)
    fonts = [font for folder in folders for font in folder.rglob("*.[ot]t[fc]")]
    styles = ("bold", "italic", "oblique", "mono")
    return sorted(
        fonts,
        key=lambda font: (
            any(style in font.name.lower() for style in styles),
            "sans" not in font.name.lower(),
            len(font.name),
            font,
        ),
    )
