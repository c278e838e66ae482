"""The settings of the one trainer."""

from dataclasses import dataclass, replace
from typing import get_args

from scenebrush.boosting.booster import Growth
from scenebrush.crf.inference import CrfWeights
from scenebrush.errors import ScenebrushError
from scenebrush.models.model import Features
from scenebrush.models.planes import Layout
from scenebrush.textons.scales import SCALES

_SPARSE = 0.25  # photos with less of them labelled hold strokes, as does less than half a photo in all
_MANY_PHOTOS = 16  # strokes on so many teach context as masks do


@dataclass(frozen=True)
class Preset:
    """Counts of examples and rounds are upper limits: a small job uses fewer."""

    channels: tuple[str, ...]
    textons: int
    """In each channel."""
    finest: int
    """The largest working scale, in pixels."""
    copies: int
    """Of each photo: itself, then flipped, rescaled and lit differently."""
    views: int
    """Copies of all photos together, at the smallest working scale."""
    vote_examples: int
    """0 leaves the linear vote out."""
    vote_passes: int
    layout: Layout
    examples: int
    rounds: int
    growth: Growth
    pool: int
    """Candidate filters held in memory at once."""
    pools: int
    reach: int
    """How far a filter looks, in pixels of the working scale."""
    mixture: tuple[float, ...]
    """Unless tuned, the weights of the vote's near windows and its windows on the scene, or else of the
    head; then of the trees."""
    crf: CrfWeights
    positional: bool = True
    """Whether the trees may ask where in the photo a pixel is."""
    first_photos: int = 2
    """Strokes on no more photos than this teach only what is right under them. 0 treats them as masks."""
    rarity: float = 0.5
    """A class's examples weigh its frequency to the minus this."""
    tuned: bool = True
    """Whether photos are held out to choose the rounds and all weights."""
    crf_tuned: bool = True
    member_photos: int = 1000
    """A member of the forest holds its photos in memory: at most this many at the smallest working scale."""
    head_steps: int = 0
    """0 leaves the head, and with it the pretrained features, out."""
    head_units: int = 256
    separable: bool = False
    """Whether two sets of trees classify whole columns and whole rows, in place of one for the cells."""

    @property
    def features(self) -> Features:
        return "pretrained" if self.head_steps else "textons"

    def using(self, features: str) -> "Preset":
        """With pretrained features a head takes the vote's place, and the trees refine what it believes."""
        if features not in get_args(Features):
            raise ScenebrushError(f'There are no features "{features}". Choose from: textons, pretrained.')
        if features == "textons" or (self.head_steps and not self.separable):
            return self
        if self.separable or not self.vote_examples:
            raise ScenebrushError(
                "Pretrained features go with neither the paper preset nor separable filters."
            )
        return replace(
            self,
            channels=self.channels[:1],
            copies=self.copies // 2 + 1,
            views=self.views // 2,
            vote_examples=0,
            head_steps=self.vote_examples // 25,
            head_units=256 if self.tuned else 32,
            layout=Layout(self.layout.cell, "beliefs"),
            rounds=self.rounds // 2,
            pool=self.pool * 2 // 3,
            reach=24,
            first_photos=2,
            mixture=(1, 1),
            crf=replace(self.crf, contrast=2, bias=0.2, location=0),
        )

    def for_data(self, photos: int, painted: float, pixels: int) -> "Preset":
        """Suited to few photos. `painted` is the area of all their labels, in photos."""
        suited = self._for_a_head(photos, pixels) if self.head_steps else self
        sparse = painted < max(_SPARSE * photos, 0.5)
        return suited._for_strokes(photos) if sparse and self.first_photos else suited

    def _for_a_head(self, photos: int, pixels: int) -> "Preset":
        """A head that has seen few photos spills over borders, so the photo's edges must count for more.

        That would erase the thin classes that a fine scale is chosen for. A few held-out photos, being like
        the rest, do not show the spilling, and would tune it away.
        """
        contrast = max(min(300 / photos, 12) * SCALES[0] / pixels, self.crf.contrast)
        return replace(self, crf=replace(self.crf, contrast=contrast), crf_tuned=photos >= 40)

    def _for_strokes(self, photos: int) -> "Preset":
        """Any place or far neighbour would explain the strokes on a few photos, so look close to them."""
        if photos <= self.first_photos:
            *others, trees = self.mixture
            trust = 1 / 2 if self.head_steps else 1 / 7
            mixture = *(trust * weight for weight in others), trees
            return replace(self, reach=2, positional=False, mixture=mixture)
        return replace(self, reach=24, positional=False) if photos < _MANY_PHOTOS else self

    def separated(self) -> "Preset":
        return replace(self, separable=True, tuned=False, first_photos=0)

    def rounds_for(self, views: int) -> int:
        return (
            min(self.rounds, self.rounds * (views + 10) // 150 + self.growth.block)
            if self.tuned
            else self.rounds
        )


DEFAULT = Preset(
    channels=("spread", "hog4", "hog2", "hog8", "patch1", "patch2", "bank", "colour", "position"),
    textons=256,
    finest=SCALES[2],
    copies=6,
    views=1700,
    vote_examples=42_000,
    vote_passes=5,
    layout=Layout(2, "raw"),
    examples=200_000,
    rounds=400,
    growth=Growth(
        6, False, rate=0.25, damping=2e-4, block=5, sample=20_000, tried=400, shortlist=32, wildcards=32
    ),
    pool=1200,
    pools=1,
    reach=120,
    mixture=(0.6, 0.3, 0.5),
    crf=CrfWeights(contrast=5, bias=0.5, colour=0.7, location=0.05),
)

QUICK = replace(
    DEFAULT,
    channels=("spread", "hog4", "patch1", "position"),
    finest=SCALES[1],
    copies=3,
    views=800,
    vote_examples=25_000,
    layout=Layout(4, "raw"),
    examples=50_000,
    rounds=40,
    growth=replace(DEFAULT.growth, rate=0.3, sample=10_000, tried=200, shortlist=16, wildcards=16),
    pool=400,
)

LIVE = replace(
    QUICK,
    copies=2,
    vote_examples=3000,
    vote_passes=3,
    examples=12_000,
    rounds=30,
    growth=replace(QUICK.growth, depth=5, rate=0.4, damping=1e-3, sample=4000, tried=100),
    pool=250,
    mixture=(0.7, 0.2, 0.6),
    crf=replace(DEFAULT.crf, location=0),
    first_photos=6,  # It is judged mostly on the photo being painted, where context helps least.
    tuned=False,
)
"""The `Learner`'s."""

PAPER = Preset(
    channels=("bank",),
    textons=400,
    finest=SCALES[0],
    copies=4,
    views=1200,
    vote_examples=0,
    vote_passes=0,
    layout=Layout(8, "textons"),
    examples=120_000,
    rounds=5000,
    growth=Growth(1, True, rate=0.4, damping=1e-4, block=25, sample=6000, tried=600, shortlist=32),
    pool=1500,
    pools=12,
    reach=100,
    mixture=(1,),
    crf=CrfWeights(contrast=8, bias=1.5, colour=3, location=0.1),
    first_photos=0,
    rarity=0.25,
    tuned=False,
)

PRESETS = {"quick": QUICK, "default": DEFAULT, "paper": PAPER}
