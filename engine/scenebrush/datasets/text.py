"""Reading and writing the text files of a dataset."""

import unicodedata
from pathlib import Path

from scenebrush.atomic import atomic_write
from scenebrush.errors import ScenebrushError

MAX_TEXT_BYTES = 10**9


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise ScenebrushError(f"{path} is over the limit of {MAX_TEXT_BYTES // 10**9} GB a text file.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(path) from error
    except OSError as error:
        raise ScenebrushError(f"Cannot read {path}: {error.strerror}.") from error


def not_utf8(path: Path) -> ScenebrushError:
    return ScenebrushError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.")


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, each with its number."""
    lines = enumerate(read_text(path).splitlines(), 1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def placed_lines(path: Path) -> dict[str, str]:
    """Those lines by their place, as a message names it."""
    return {f"{path}, line {number}": line for number, line in read_lines(path)}


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="surrogateescape"))


def folded(text: str) -> str:
    """The same for texts that differ only in case or in how their accents and spaces are encoded."""
    return unicodedata.normalize("NFKC", text).casefold()
