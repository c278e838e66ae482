"""Painting pieces of photos over each other, from back to front."""

import numpy as np

from scenebrush.arrays import Flags, Floats, Image, blank_mask
from scenebrush.compose.blending import Place, continued, eight_bit, in_floats, tints
from scenebrush.compose.library import Library, Source, class_means
from scenebrush.compose.outlines import matte
from scenebrush.compose.regions import of_kinds, parts, union
from scenebrush.compose.retrieval import Match, below
from scenebrush.distances import depth_in
from scenebrush.edits.fields import blurred, ramp
from scenebrush.inpainting import inpaint
from scenebrush.projects import Kind
from scenebrush.scaling import Size, resize_image, resize_mask, resize_scores, size_of, size_within

_FRINGE = 0.012  # as a share of the long side
_ADAPTING, _MOST_GAIN = 0.3, 1.15
_GRID_PIXELS = 40_000
_SCRAP = 0.1  # A part with less of its class than this would float on its own.
_SHADOW = 0.45


class Canvas:
    def __init__(self, size: Size, library: Library) -> None:
        self.size, self.library = size, library
        self.colours = np.zeros((*size, 3), np.float32)
        self.labels = blank_mask(size)
        self._owners = np.zeros(size, np.uint8)

    def source(self, match: Match) -> Source:
        pixels = 1.5 * self.size[0] * self.size[1] * min(match.place.width * match.place.height, 3)
        return self.library.source(self.library.photos[match.photo], pixels)

    def paint_backdrop(self, match: Match) -> None:
        """The backmost region. Sky is carried on below its photo's skyline, as haze."""
        source = self.source(match)
        if not self.library.is_sky[match.label]:
            source = self._without_things(source, match)
        self.colours = in_floats(match.place.drawn(source.image, self.size))
        self.labels = match.place.drawn(source.labels, self.size, exact=True)
        inside = self._inside(match.place)
        if self.library.is_sky[match.label]:
            own, fringe = inside & (self.labels == match.label), _FRINGE * max(self.size)
            depth = depth_in(own)
            trust = ramp(depth, min(fringe, depth.max() / 4), min(4 * fringe, depth.max()) + 1e-3)[..., None]
            self.colours += (1 - trust) * (continued(self.colours, trust[..., 0] ** 4) - self.colours)
            self.labels[:] = match.label
        elif inside.any() and not inside.all():
            self.colours, labels = inpaint(self.colours, ~inside, self.labels)
            self.labels = self.labels if labels is None else labels

    def paint_scenery(self, match: Match) -> None:
        source = self._without_things(self.source(match), match)
        wanted, inside = (
            resize_image(match.wanted.astype(np.float32), self.size) > 0.5,
            self._inside(match.place),
        )

        def on_canvas(area: Flags) -> Flags:
            return inside & (match.place.drawn(area.astype(np.uint8), self.size, exact=True) > 0)

        def belongs(part: Flags) -> bool:
            shown = on_canvas(part)
            return bool((shown & wanted).sum() > 0.25 * shown.sum())

        own = source.labels == match.label
        own = union(filter(belongs, parts(own, _SCRAP * own.mean())), own.shape)
        area, fringe = own | below(own, source.labels, self.library.is_sky), _FRINGE * max(self.size)
        fading = ramp(depth_in(~(wanted | on_canvas(own))), 4 * fringe, fringe) * ramp(
            depth_in(inside), 0, fringe / 2
        )
        leafy = of_kinds([Kind.VEGETATION], self.library.classes, self.library.kinds)[match.label]
        share = matte(source.image, area, self.library.is_sky[source.labels] if leafy else None)
        self._paint(source, share, match.place, fading)

    def paint_thing(self, source: Source, area: Flags, place: Place) -> None:
        inside = self._inside(place)
        self._cast_shadow(inside & (place.drawn(area.astype(np.uint8), self.size, exact=True) > 0))
        self._paint(source, matte(source.image, area), place, inside.astype(np.float32))

    def even_out(self) -> None:
        """Where two photos meet within one class, such as grass and grass."""
        grid = size_within(_GRID_PIXELS, self.size)
        owners, labels = resize_mask(self._owners, grid), resize_mask(self.labels, grid)
        tint = tints(resize_image(self.colours, grid), owners, labels, np.zeros(grid, np.bool_))
        self.colours += resize_scores(tint, self.size)

    def image(self) -> Image:
        return eight_bit(self.colours)

    def _inside(self, place: Place) -> Flags:
        inside = np.zeros(self.size, np.bool_)
        inside[place.box(self.size).slices] = True
        return inside

    def _paint(self, source: Source, share: Floats, place: Place, fading: Floats) -> None:
        """Edge pixels take the colour of the inside, so that none of the old background comes along."""
        colours = in_floats(source.image)
        pure = ramp(depth_in(share > 0.9), 0, 2)
        colours += (1 - pure[..., None]) * (continued(colours, pure**2) - colours)
        colours = place.drawn(colours * self._gain(source), self.size)
        opacity = place.drawn(share, self.size).clip(0, 1) * fading
        self.colours += opacity[..., None] * (colours - self.colours)
        shown = opacity > 0.5
        self.labels[shown] = place.drawn(source.labels, self.size, exact=True)[shown]
        self._owners[shown] = self._owners.max() + 1

    def _gain(self, source: Source) -> Floats:
        """Part of the way to the canvas's light, going by the scenery that both have."""
        ours = class_means(self.colours[::4, ::4].reshape(-1, 3), self.labels[::4, ::4].ravel())
        theirs = class_means(
            in_floats(source.image[::4, ::4].reshape(-1, 3)), source.labels[::4, ::4].ravel()
        )
        ratios = np.log((ours.clip(0) + 0.05) / (theirs + 0.05))[~self.library.is_thing]
        ratios = ratios[np.isfinite(ratios[:, 0])]
        mean = ratios.sum(axis=0) / max(len(ratios), 1)
        return (
            np.exp(_ADAPTING * (mean + mean.mean()) / 2).clip(1 / _MOST_GAIN, _MOST_GAIN).astype(np.float32)
        )

    def _without_things(self, source: Source, match: Match) -> Source:
        """Nobody asked for the cows that stand in the grass."""
        things = self.library.is_thing[source.labels] & (source.labels != match.label)
        own = source.labels == match.label
        within = below(own, source.labels, self.library.is_sky) | match.wanted.all()
        erased = union((part for part in parts(things, 1e-4) if within[part].mean() > 0.3), things.shape)
        hole = depth_in(~erased) < _FRINGE * max(size_of(erased))
        if not hole.any() or hole.mean() > 0.7:
            return source
        colours, labels = inpaint(in_floats(source.image), hole, source.labels)
        return Source(eight_bit(colours), source.labels if labels is None else labels)

    def _cast_shadow(self, area: Flags) -> None:
        """A soft shadow under the lowest part, as on a dull day, so that a thing does not float."""
        rows = np.flatnonzero(area.any(axis=1))
        if not len(rows):
            return
        height, bottom = rows[-1] - rows[0] + 1, rows[-1]
        ys = np.arange(self.size[0], dtype=np.float32)[:, None]
        across = area[rows[0] + height // 2 :].mean(axis=0, dtype=np.float32)
        body = np.exp(-(((ys - bottom + 0.04 * height) / (0.07 * height)) ** 2)) * np.minimum(3 * across, 1)
        feet = np.roll(area, max(1, height // 60), 0) * ramp(
            ys, bottom - 0.15 * height, bottom - 0.03 * height
        )
        shadow = np.maximum(blurred(body, 0.04 * height + 0.3), blurred(feet, 0.015 * height + 0.3))
        self.colours *= 1 - _SHADOW * (shadow * ~self.library.is_sky[self.labels])[..., None]
