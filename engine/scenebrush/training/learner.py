"""Live learning: a new model within moments of each stroke."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scenebrush.arrays import Flags, Image, Mask
from scenebrush.crf.potentials import location_counts
from scenebrush.datasets import ClassList, Dataset
from scenebrush.images import read_image
from scenebrush.models.model import Features, Model, Sight
from scenebrush.models.planes import grid_size
from scenebrush.parallel import each, imap
from scenebrush.pretrained.networks import DINO
from scenebrush.progress import Progress, counted, silent
from scenebrush.scaling import resize_scores
from scenebrush.stamps import Stamp, stamp
from scenebrush.textons.dictionary import Dictionary
from scenebrush.textons.scales import SCALES, at_scale
from scenebrush.training.dictionaries import fit_dictionaries
from scenebrush.training.forest import Forest
from scenebrush.training.presets import LIVE
from scenebrush.training.sources import Source, class_areas, gather, nothing_painted
from scenebrush.training.survey import survey
from scenebrush.training.views import Variation, View

_MOST_PHOTOS = 40
_PHOTOS_OF_A_CLASS = 2
_MOST_SEARCHED = 400
_GROWTH = 3
"""With no prior, the scale and the textons are chosen again each time that the photos have grown so much."""


@dataclass
class _Kept:
    """What is cached of one photo."""

    photo_stamp: Stamp
    image: Image
    mask_stamp: Stamp = None
    mask: Mask | None = None
    views: list[View] | None = None


class Learner:
    """Learns a dataset's masks on top of what `start` knows, from textons that it keeps between updates.

    Each update starts again from `start`, so what was erased from the masks is forgotten. For the same
    reason, a `start` that a learner made is replaced by the model that it started from.

    `features` are those of `start` unless given. With "textons", a pretrained start is dropped.
    """

    def __init__(self, start: Model | None = None, features: Features | None = None) -> None:
        self._preset = LIVE.using(features or (start.features if start else "textons"))
        self._prior = start.prior if start and start.live else start
        if self._prior and self._prior.head and self._preset.features == "textons":
            self._prior = None
        self._pixels = self._prior.pixels if self._prior else SCALES[0]
        self._dictionaries: tuple[Dictionary, ...] = self._prior.dictionaries if self._prior else ()
        self._dictionary_photos = 0
        self._classes = ClassList()
        self._kept: dict[Path, _Kept] = {}
        self._shown: dict[Path, tuple[Stamp, Flags]] = {}
        """Which classes each mask has."""

    def update(self, dataset: Dataset, progress: Progress = silent) -> Model:
        classes, sources = gather([dataset], self._prior)
        if classes != self._classes:
            self._classes, self._shown = classes, {}
            self._kept = {photo: _Kept(kept.photo_stamp, kept.image) for photo, kept in self._kept.items()}
        stamps = {source.photo: stamp(source.mask_file) for source in sources}
        sources = self._choose(sources, stamps)
        outgrown = self._prior is None and len(sources) >= _GROWTH * self._dictionary_photos
        if outgrown:
            self._choose_scale(sources)
        read = each(lambda source: self._read(source, stamps[source.photo]), sources)
        self._kept = {source.photo: kept for source, (kept, _) in zip(sources, read, strict=True)}
        masks = [mask for _, mask in read]
        areas = np.array([own for mask in masks if (own := class_areas(mask, len(classes))).any()])
        if not len(areas):
            raise nothing_painted([dataset])
        if self._preset.features == "pretrained":
            DINO.load(progress)
        if outgrown:
            self._learn_textons(progress)
        viewed = counted(imap(self._views, self._kept.values()), "Finding textons", len(masks), progress)
        views = [
            replace(view, mask=mask, unchecked=source.unchecked(classes))
            for own, mask, source in zip(viewed, masks, sources, strict=True)
            for view in own
        ]
        locations = np.sum([location_counts(mask, len(classes)) for mask in masks], axis=0)
        preset = self._preset.for_data(len(areas), areas.sum() / self._pixels, self._pixels)
        preset = replace(preset, textons=len(self._dictionaries[0]))
        forest = Forest(classes, areas.sum(axis=0), locations, preset)
        member = forest.fit_member(views, np.random.default_rng(0), progress)
        return replace(forest.model([member], self._pixels, self._dictionaries, self._prior), live=True)

    def _choose(self, sources: list[Source], stamps: dict[Path, Stamp]) -> list[Source]:
        """The photos labelled last, and older ones for the classes that those hardly show."""
        if len(sources) <= _MOST_PHOTOS:
            return sources
        wanted = np.full(len(self._classes), _PHOTOS_OF_A_CLASS)
        chosen: set[Path] = set()
        for source in sorted(sources, key=lambda source: stamps[source.photo] or (), reverse=True)[
            :_MOST_SEARCHED
        ]:
            if len(chosen) >= _MOST_PHOTOS and wanted.max(initial=0) <= 0:
                break
            seen = stamps[source.photo]
            if source.photo not in self._shown or self._shown[source.photo][0] != seen:
                self._shown[source.photo] = seen, class_areas(source.mask(self._pixels), len(wanted)) > 0
            shown = self._shown[source.photo][1]
            if len(chosen) < _MOST_PHOTOS or (wanted[shown] > 0).any():
                chosen.add(source.photo)
                wanted -= shown
        return [source for source in sources if source.photo in chosen]

    def _choose_scale(self, sources: list[Source]) -> None:
        found = survey(sources, len(self._classes), self._preset.finest, silent)
        if found and found.pixels != self._pixels:
            self._pixels, self._kept = found.pixels, {}

    def _image(self, source: Source) -> Image:
        if self._preset.features == "textons":
            return source.image(self._pixels)
        return at_scale(read_image(source.photo), self._pixels)  # as in labelling, whose features are cached

    def _read(self, source: Source, mask_stamp: Stamp) -> tuple[_Kept, Mask]:
        kept, seen = self._kept.get(source.photo), stamp(source.photo)
        if kept is None or kept.photo_stamp != seen:
            kept = _Kept(seen, self._image(source))
        if kept.mask is None or kept.mask_stamp != mask_stamp:
            kept.mask, kept.mask_stamp = source.mask(self._pixels), mask_stamp
        return kept, kept.mask

    def _learn_textons(self, progress: Progress) -> None:
        images = [kept.image for kept in self._kept.values()]
        self._dictionaries = fit_dictionaries(images, self._preset, np.random.default_rng(0), progress)
        self._dictionary_photos = len(images)
        for kept in self._kept.values():
            kept.views = None

    def _views(self, kept: _Kept) -> list[View]:
        if kept.views is None:
            assert kept.mask is not None
            rng = np.random.default_rng(int(kept.image.sum()))
            kept.views = [
                self._view(kept.image, kept.mask, Variation.draw(copy, rng))
                for copy in range(self._preset.copies)
            ]
        return kept.views

    def _view(self, image: Image, mask: Mask, variation: Variation) -> View:
        layout, features = self._preset.layout, self._preset.features
        sight = Sight.of(variation.image(image), self._dictionaries, features, keep=True)
        view = View(image, mask, variation, sight.textons, patches=sight.patches)
        view.kept_planes = layout.planes(lambda: sight.appearance, sight.textons, len(self._dictionaries[0]))
        if self._prior:
            scores = self._prior.as_prior(sight, self._classes)
            view.prior = resize_scores(scores, grid_size(sight.textons, layout.cell))
        return view
