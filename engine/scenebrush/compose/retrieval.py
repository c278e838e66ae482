"""Finding the photo, and the place for it, whose labels best match a region of a sketch.

Scenery is matched from front to back. A photo brings its class with the outline that it really has, and
what lies below that, so the next one back only has to fill what is still open.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Mask
from scenebrush.compose.blending import Place
from scenebrush.compose.library import SIDE, Library
from scenebrush.compose.sketches import Sketch
from scenebrush.errors import ScenebrushError
from scenebrush.parallel import each, kernel
from scenebrush.scaling import Size, resize_mask, size_of, size_with

_CELLS = 36 * 27
_SHORTLIST, _FINALISTS = 40, 8
_ZOOMS = (0.55, 0.7, 0.85, 1.0, 1.2, 1.45, 1.75, 2.1)
_SKY_STRETCHES = (1.0, 1.5, 2.2)

_OUTSIDE, _FOREIGN, _SKY, _CLASS, _BELOW, _CLUTTER = range(6)  # what a photo has at a cell
_HIDDEN, _WANTED, _UNWANTED, _FREE = range(4)  # what the canvas needs there
_COSTS = np.array(
    [[0, 0, 0, 0, 0, 0], [1.2, 1, 1, 0, 0.7, 2], [0, 0, 0, 1.2, 0, 0], [0, 0, 0, 0.3, 0, 0]], np.float32
)
_CUT = 5.0  # for each cell where a photo's edge shows
_TORN_TOP, _TORN_SIDE = 0.5, 4.0  # and where the outline was not against sky, so that it may be another's
_ZOOM, _BLUR, _CLASH, _REPEAT = 0.1, 0.15, 0.005, 0.15
_UNBROKEN = 0.12  # the gain from going on with the photo in front, where it lies


class Match(NamedTuple):
    photo: int
    place: Place
    label: int
    wanted: Flags
    """On a coarse grid: where this or a nearer region was sketched."""


class Chooser:
    """Picks among close matches those whose light agrees, and that earlier results have not used."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.used: Counter[tuple[int, int]] = Counter()
        self.chosen: list[int] = []
        self.cost = 0.0
        """Of the chosen photos, without the price of repeating them."""
        self.unreadable: dict[int, str] = {}

    def start(self, given: Iterable[int]) -> None:
        """Begin another result."""
        self.chosen, self.cost = list(given), 0.0

    def repeats(self, photos: Iterable[int], label: int) -> np.ndarray:
        return np.array(
            [np.inf if at in self.unreadable else _REPEAT * self.used[at, label] for at in photos]
        )

    def pick(self, photos: Sequence[int], costs: np.ndarray, label: int) -> int:
        """The index of the best of `photos`."""
        costs, finals = costs + self.repeats(photos, label), {}
        for index in np.argsort(costs, kind="stable"):
            try:
                finals[int(index)] = costs[index] + _CLASH * self._clash(photos[index])
            except ScenebrushError as error:
                self.unreadable[photos[index]] = str(error)
            if len(finals) == _FINALISTS:
                break
        if not finals:
            raise self.library.lacks(label, self.unreadable.values())
        best = min(finals, key=finals.__getitem__)
        self.cost += finals[best] - _REPEAT * self.used[photos[best], label]
        self.used[photos[best], label] += 1
        self.chosen.append(photos[best])
        return best

    def _clash(self, photo: int) -> float:
        """The mean distance in Lab between this photo and the chosen ones, in the classes that they share."""
        colours = self.library.colours(photo)
        distances = [np.linalg.norm(colours - self.library.colours(other), axis=1) for other in self.chosen]
        shared = np.array(distances)[np.isfinite(distances)]
        return float(shared.mean()) if len(shared) else 20


def match_scenery(sketch: Sketch, size: Size, chooser: Chooser) -> list[Match]:
    """A match for each region that is still open once the nearer ones are placed, from front to back."""
    library, grid = chooser.library, size_with(_CELLS, size)
    drawn = resize_mask(sketch.drawn.astype(np.uint8), grid) > 0
    hidden, wanted = np.zeros(grid, np.bool_), np.zeros(grid, np.bool_)
    matches: list[Match] = []
    for region in sketch.scenery:
        last = region is sketch.scenery[-1]
        own = resize_mask(region.area.astype(np.uint8), grid) > 0
        wanted = wanted | own | last
        chooser.cost += hidden[own].sum() / max(own.sum(), 1) * min(1, 10 * own.mean())
        if not last and not (own & ~hidden).any():
            continue
        needs = np.select([hidden, wanted, drawn], [_HIDDEN, _WANTED, _UNWANTED], _FREE).astype(np.uint8)
        photos = _shortlist(region.label, own, chooser)
        if matches and matches[-1].photo not in photos and region.label in library.maps[matches[-1].photo]:
            photos.append(matches[-1].photo)
        states = {at: _states(library, at, region.label, last) for at in photos}
        fitting = _Fitting(needs, size, library.is_sky[region.label], matches[-1] if matches else None)
        found = each(partial(fitting.best, library), states.items())
        best = chooser.pick(photos, np.array([cost for cost, _ in found]), region.label)
        place = found[best][1]
        matches.append(Match(photos[best], place, region.label, wanted))
        placed, near = place.drawn(states[photos[best]], grid, exact=True), place.box(grid).slices
        hidden[near] |= ((placed == _CLASS) | ((placed >= _BELOW) & wanted))[near]
    return matches


def below(own: Flags, labels: Mask, is_sky: Flags) -> Flags:
    """What a region stands on or holds."""
    return np.logical_or.accumulate(own, axis=0) & ~own & ~is_sky[labels]


def _shortlist(label: int, own: Flags, chooser: Chooser) -> list[int]:
    """The photos that have the class at about the same heights, against sky, and with little clutter."""
    library = chooser.library
    rows = (library.maps == label).mean(axis=2, dtype=np.float32)
    profile = resize_mask(own.astype(np.uint8), (SIDE, SIDE)).mean(axis=1)
    common = np.minimum(rows, profile).sum(axis=1) / np.maximum(rows, profile).sum(axis=1).clip(1e-6)
    enough = np.minimum(rows.sum(axis=1) / max(profile.sum(), 1e-6), 1)
    clutter = (library.is_thing[library.maps] & (library.maps != label)).mean(axis=(1, 2))
    skyline = ((library.maps[:, 1:] == label) & library.is_sky[library.maps[:, :-1]]).any(axis=1).mean(axis=1)
    costs = clutter - common - 0.4 * enough - 0.3 * skyline + chooser.repeats(range(len(rows)), label)
    having = np.flatnonzero(rows.any(axis=1))
    return having[np.argsort(costs[having], kind="stable")[:_SHORTLIST]].tolist()


def _states(library: Library, at: int, label: int, backmost: bool) -> Mask:
    labels = library.maps[at]
    own = labels == label
    own[:2] |= own[2] & (labels[:2] == UNLABELLED)  # It is as good as cut by the photo's top.
    under = np.full_like(own, not library.is_sky[label]) if backmost else below(own, labels, library.is_sky)
    clutter = under & (library.is_thing[labels] | (labels == UNLABELLED))
    choices = {_CLASS: own, _CLUTTER: clutter, _BELOW: under, _SKY: library.is_sky[labels]}
    return np.select(list(choices.values()), list(choices), _FOREIGN).astype(np.uint8)


class _Fitting(NamedTuple):
    needs: Mask
    size: Size
    is_sky: bool
    in_front: Match | None

    def best(self, library: Library, candidate: tuple[int, Mask]) -> tuple[float, Place]:
        """The cost and place of a photo's best fit."""
        (at, states), grid = candidate, size_of(self.needs)
        photo = library.sizes[at]
        cover = max(self.size / photo) if self.is_sky else self.size[1] / photo[1]
        area = max((self.needs == _WANTED).sum(), 0.1 * self.needs.size)
        best = np.inf, Place(0, 0, 1, 1)
        if self.in_front and self.in_front.photo == at:
            place = self.in_front.place
            left, top, width, height = np.rint(np.multiply(place[:4], grid[::-1] * 2)).astype(int)
            cost = _cost(_scaled(states, (height, width), place.mirrored), self.needs, top, left, 1e9)
            best = cost / area - _UNBROKEN, place
        for zoom, stretch, mirrored in product(_ZOOMS, _SKY_STRETCHES if self.is_sky else [1], (False, True)):
            cells = photo * cover * zoom * (stretch, 1) / self.size * grid
            height, width = cells.round().clip(2, _CELLS).astype(int)
            price = _ZOOM * abs(np.log(zoom * stretch**0.7)) + _BLUR * max(0, np.log(cover * zoom)) ** 2
            price += 0.01 * mirrored
            if price < best[0]:
                cost, top, left = _slide(
                    _scaled(states, (height, width), mirrored), self.needs, (best[0] - price) * area
                )
                if cost / area + price < best[0] - 1e-6:
                    shares = np.divide((left, top, width, height), grid[::-1] * 2).tolist()
                    best = cost / area + price, Place(*shares)._replace(mirrored=mirrored)
        return best


def _scaled(states: Mask, size: Size, mirrored: bool) -> Mask:
    return resize_mask(np.ascontiguousarray(states[:, ::-1] if mirrored else states), size)


@kernel
def _slide(states: Mask, needs: Mask, limit: float) -> tuple[float, int, int]:
    """The least cost of any position, if it is under `limit`, and that position's top and left."""
    (height, width), (rows, columns) = states.shape, needs.shape
    best, best_top, best_left = min(limit, 1e9), 0, 0
    for top in range(min(0, rows - height) - rows // 2, rows - 1):
        for left in range(min(0, columns - width), max(0, columns - width) + 1):
            if left % 2 == 0 or left == columns - width:
                cost = _cost(states, needs, top, left, best)
                if cost < best:
                    best, best_top, best_left = cost, top, left
    return best, best_top, best_left


@kernel
def _cost(states: Mask, needs: Mask, top: int, left: int, limit: float) -> float:
    (height, width), (rows, columns) = states.shape, needs.shape
    cost = 0.0
    for y in range(rows):
        for x in range(columns):
            need, v, u = needs[y, x], y - top, x - left
            if need == _HIDDEN:
                continue
            state = states[v, u] if 0 <= v < height and 0 <= u < width else _OUTSIDE
            cost += _COSTS[need, state]
            if state == _CLASS or (state > _CLASS and need == _WANTED):
                sides = (u == 0 and x > 0) or (u == width - 1 and x < columns - 1)
                ends = (v == 0 and y > 0) or (v == height - 1 and y < rows - 1)
                cost += _CUT * (sides or ends) + _TORN_TOP * (states[max(v - 1, 0), u] == _FOREIGN)
                beside = states[v, max(u - 1, 0)] == _FOREIGN or states[v, min(u + 1, width - 1)] == _FOREIGN
                cost += _TORN_SIDE * beside
        if cost >= limit:
            break
    return cost
