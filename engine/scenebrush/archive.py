"""The file that every kind of model is stored in: a zip of one JSON header and NumPy arrays, and no code."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from pydantic import BaseModel, Field, create_model

from scenebrush.atomic import atomic_write
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import refuse_to_replace_photo

Header = TypeVar("Header", bound=BaseModel)

MAX_BYTES = 2 << 30
"""Of the arrays, once unpacked."""

_HEADER = "model.json"
_MAX_HEADER_BYTES = 1 << 20
_MOST_PACKED = 200  # We do not compress, so a small file that unpacks to much more is none of ours.
_LARGEST = 1e9  # A product of three such numbers is still a float32.


def require(holds: object) -> None:
    """For checks within `Format.reading`, which reports the file as damaged if one fails."""
    if not holds:
        raise ValueError("The model's parts do not fit together.")


@dataclass(frozen=True)
class Arrays:
    _entries: Mapping[str, np.ndarray]

    def checked(
        self, name: str, *shape: int | None, dtype: type = np.float32, finite: bool = True
    ) -> np.ndarray:
        """An array of this shape, where None is any length. If `finite`, it is not empty, NaN or huge."""
        found = np.asarray(self._entries[name])
        require(found.dtype == dtype and found.ndim == len(shape))
        require(all(side in (None, actual) for side, actual in zip(shape, found.shape, strict=True)))
        require(
            not finite
            or (found.size > 0 and -_LARGEST <= float(found.min()) <= float(found.max()) <= _LARGEST)
        )
        return np.ascontiguousarray(found)


@dataclass(frozen=True)
class Format(Generic[Header]):
    kind: str
    """What messages call such a file."""
    marker: str
    """The header's first field. It tells the kind of file and holds its version."""
    version: int
    """The newest that can be read."""
    header: type[Header]

    def write(self, path: Path, header: Header, arrays: Mapping[str, np.ndarray]) -> None:
        with atomic_write(refuse_to_replace_photo(path)) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_HEADER), header.model_dump_json(indent=1))
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                    np.save(entry, array, allow_pickle=False)

    @contextmanager
    def reading(self, path: Path) -> Iterator[tuple[Header, Arrays]]:
        """Whatever is found wrong, here or within the block, becomes one message that names the file."""
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
                assert archive.zip
                unpacked = sum(entry.file_size for entry in archive.zip.infolist())
                require(unpacked <= min(MAX_BYTES, _MOST_PACKED * path.stat().st_size))
                require(archive.zip.getinfo(_HEADER).file_size <= _MAX_HEADER_BYTES)
                text = archive.zip.read(_HEADER)
                if (version := self._version_in(text)) <= self.version:
                    yield self.header.model_validate_json(text), Arrays(archive)
                    return
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise ScenebrushError(f"Cannot read the {self.kind} {path}: {error.strerror}.") from error
        except Exception as error:  # zipfile, its codecs and NumPy raise errors of a dozen kinds.
            raise ScenebrushError(f"{path} is damaged, or is not a Scenebrush {self.kind}.") from error
        raise ScenebrushError(
            f"{path} was made by a newer Scenebrush (format {version}). Upgrade to open it."
        )

    def _version_in(self, text: bytes) -> int:
        """Read on its own, as a newer header need not have today's other fields."""
        marked = create_model("Marked", version=(int, Field(alias=self.marker)))
        return marked.model_validate_json(text).model_dump()["version"]
