"""Active search: each texton votes for the displacements at which it has seen a class."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy.special import softmax

from scenebrush.archive import Format
from scenebrush.arrays import Flags, Floats, Image
from scenebrush.context.search_map import SearchMap
from scenebrush.context.textons import SIZES, SceneTextons, cell_shares
from scenebrush.errors import ScenebrushError
from scenebrush.parallel import single_blas
from scenebrush.scaling import Size, size_of
from scenebrush.textons.dictionary import TextonMaps

# Where each bin of displacement starts, in cells of 2 x 2 points. The last has no end, so places farther
# away than any in the training photos get votes too.
_DOWN, _ACROSS = (1, 2, 4, 7, 11, 16), (1, 3, 7, 15)
_UNSEEN = 0.5  # added to every count, so that a rare texton has little to say
_LOCATION = 0.15  # the weight of where photos lay round the class, whatever their textons
_SHARPNESS = 2


def _bin_sizes(starts: tuple[int, ...]) -> tuple[Floats, Floats]:
    """The distance to each bin's middle, and its width, from the most negative bin on."""
    edges = np.array([0, *starts, 1.5 * starts[-1]], np.float32)
    middles, widths = (edges[:-1] + edges[1:] - 1) / 2, np.diff(edges)
    return np.r_[middles[:0:-1], middles], np.r_[widths[:0:-1], widths]


(_ROWS_AWAY, _HEIGHTS), (_COLUMNS_AWAY, _WIDTHS) = _bin_sizes(_DOWN), _bin_sizes(_ACROSS)
_SAY = (np.hypot(_ROWS_AWAY[:, None], _COLUMNS_AWAY / 2) + 1) ** -2
"""The weight of a vote from each bin. Scenes change less sideways than upwards."""


class _Header(BaseModel):
    scenebrush_search: int
    name: str


_FORMAT = Format("search model", "scenebrush_search", 1, _Header)


@dataclass(frozen=True, eq=False)
class SearchModel:
    name: str
    """Of the class."""
    textons: SceneTextons
    votes: Floats
    """The log of how much commoner each texton is at each displacement from the class than from any place,
    (textons of all channels, bins down, bins across)."""

    @classmethod
    def fit(cls, name: str, textons: SceneTextons, examples: Iterable[tuple[TextonMaps, Flags]]) -> Self:
        """From photos' textons, each with flags of any size that are true where the class is known to be.

        A flag that is false says nothing, so whole masks, strokes and single points all serve.
        """
        near, anywhere = np.zeros((2, sum(SIZES.values()), *_SAY.shape))
        with single_blas():
            for maps, flags in examples:
                shares = _shares(maps)
                marked = any_in_cells(flags, _grid(maps)).astype(np.float32)
                if marked.any():
                    # A large region counts for more than a point, but its cells are far from independent.
                    near += _seen_from(marked / np.sqrt(marked.sum()), shares)
                    anywhere += _seen_from(np.ones_like(marked), shares)
        if not near.any():
            raise ScenebrushError(f'"{name}" is not marked in any photo, so there is nothing to learn from.')
        return cls(name, textons, _votes(near, anywhere))

    def search(self, image: Image) -> SearchMap:
        return self.search_textons(self.textons.maps(image))

    def search_textons(self, maps: TextonMaps) -> SearchMap:
        shares = _shares(maps)
        down, across = _bins(_grid(maps), beyond=True)
        with single_blas():
            cast = np.tensordot(shares, self.votes * _SAY, 1)
            totals = np.tensordot(np.tensordot(down, cast, ((1, 2), (2, 0))), across, ((1, 2), (2, 1)))
            voters = down.sum(axis=2) @ _SAY @ across.sum(axis=2).T
        return SearchMap(softmax(_SHARPNESS * totals / voters).astype(np.float32))

    def save(self, path: Path | str) -> None:
        header = _Header(scenebrush_search=_FORMAT.version, name=self.name)
        _FORMAT.write(Path(path), header, self.textons.arrays() | {"votes": self.votes})

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with _FORMAT.reading(Path(path)) as (header, arrays):
            votes = arrays.checked("votes", sum(SIZES.values()), *_SAY.shape)
            return cls(header.name, SceneTextons.from_arrays(arrays), votes)


def _grid(maps: TextonMaps) -> Size:
    return maps.shape[1] // 2, maps.shape[2] // 2


def any_in_cells(flags: Flags, grid: Size) -> Flags:
    """Shrink flags to a grid without losing a single one."""
    for axis, cells in enumerate(grid):
        flags = np.logical_or.reduceat(flags, np.arange(cells) * flags.shape[axis] // cells, axis)
    return flags


def _shares(maps: TextonMaps) -> Floats:
    """(rows, columns, textons of all channels)."""
    grid = _grid(maps)
    channels = [cell_shares(textons, size, grid) for textons, size in zip(maps, SIZES.values(), strict=True)]
    return np.hstack(channels).reshape(*grid, -1)


def _votes(near: np.ndarray, anywhere: np.ndarray) -> Floats:
    """From the textons in each bin as seen from the class, and as seen from any place."""
    rates = near.sum(axis=0) / np.maximum(anywhere.sum(axis=0), 1)
    location = np.log(rates * anywhere.sum() / near.sum() + 0.05)
    unseen = _UNSEEN * np.sqrt(np.outer(_HEIGHTS, _WIDTHS))
    return (np.log((near + unseen) / (anywhere * rates + unseen)) + _LOCATION * location).astype(np.float32)


def _seen_from(places: Floats, shares: Floats) -> Floats:
    """How much of each texton lies in each bin, summed over places with these weights."""
    down, across = _bins(size_of(places), beyond=False)
    weights = np.tensordot(down, np.tensordot(places, across, 1), (0, 0))
    return np.tensordot(shares, weights, ((0, 1), (1, 3)))


def _bins(grid: Size, beyond: bool) -> list[Floats]:
    """For rows and for columns, 1 where a cell lies in a bin as seen from a place, (places, bins, cells).
    The places are the cells, and if `beyond` half as many again on either side."""
    tables = []
    for cells, starts in zip(grid, (_DOWN, _ACROSS), strict=True):
        margin = cells // 2 * beyond
        away = np.arange(cells) - np.arange(-margin, cells + margin)[:, None]
        bins = np.sign(away) * np.searchsorted(starts, abs(away), "right") + len(starts)
        tables.append(np.eye(2 * len(starts) + 1, dtype=np.float32)[bins].transpose(0, 2, 1))
    return tables
