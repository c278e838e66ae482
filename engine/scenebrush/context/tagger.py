"""The classifier of whole photos: kernel ridge regression on their descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import scipy.linalg
from pydantic import BaseModel, ConfigDict, Field
from scipy.special import softmax

from scenebrush.archive import Format
from scenebrush.arrays import Floats
from scenebrush.context.description import Describer, Description, Features
from scenebrush.context.photos import spread
from scenebrush.context.textons import SceneTextons
from scenebrush.errors import ScenebrushError
from scenebrush.parallel import single_blas

MAX_TAGS = 1000
MAX_EXAMPLES = 3000

_FALLOFF = 0.5  # likeness is exp(-0.5) for two examples that lie the mean distance apart
_RIDGE = 0.02
_FEW = 10  # a tag with this many examples tends to score half as high as one with very many
_AT_ONCE = 256


class _Header(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    scenebrush_tagger: int
    features: Features
    tags: Annotated[list[str], Field(min_length=2, max_length=MAX_TAGS)]
    falloff: Annotated[float, Field(gt=0, le=1e6)]


_FORMAT = Format("tagging model", "scenebrush_tagger", 1, _Header)


@dataclass(frozen=True, eq=False)
class Tagger:
    describer: Describer
    tags: tuple[str, ...]
    examples: Description
    """(examples, length of a description)."""
    weights: Floats
    """What likeness to each example adds to each tag's log chance, (examples, tags)."""
    falloff: float
    """Likeness is exp(-falloff * squared distance)."""

    @classmethod
    def fit(cls, describer: Describer, descriptions: Sequence[Description], tags: Sequence[str]) -> Self:
        """From a tag for each description. One photo a tag is enough."""
        if len(descriptions) != len(tags):
            raise ScenebrushError(f"There are {len(descriptions)} photos but {len(tags)} tags.")
        names = tuple(dict.fromkeys(tags))
        kept = examples_to_keep(tags)
        examples = np.array([descriptions[index] for index in kept], np.float16)
        points = examples.astype(np.float32)
        targets = np.eye(len(names))[[names.index(tags[index]) for index in kept]]
        boosts = 1 + _FEW / targets.sum(axis=0)
        sharpness = min(6 + len(names), 12)  # makes chances about as often right as they claim
        targets *= sharpness * boosts / boosts.mean()
        with single_blas():
            distances = _squared_distances(points, points).astype(np.float64)
            falloff = _FALLOFF / max(distances.sum() / (len(kept) * (len(kept) - 1)), 1e-2)
            likeness = np.exp(-falloff * distances) + _RIDGE * np.eye(len(kept))
            weights = scipy.linalg.solve(likeness, targets, assume_a="sym")
        return cls(describer, names, examples, weights.astype(np.float32), float(falloff))

    def chances(self, descriptions: Sequence[Description]) -> Floats:
        """The chance of each of `tags` for each description, (descriptions, tags). Rows sum to one."""
        chances = np.empty((len(descriptions), len(self.tags)), np.float32)
        with single_blas():
            for start in range(0, len(descriptions), _AT_ONCE):
                points = np.array(descriptions[start : start + _AT_ONCE], np.float32)
                likeness = np.exp(-self.falloff * _squared_distances(points, self._points))
                chances[start : start + _AT_ONCE] = softmax(likeness @ self.weights, axis=1)
        return chances

    def best(self, chances: Floats) -> list[tuple[str, float]]:
        """The likeliest tag of each row, and its chance."""
        return [(self.tags[row.argmax()], float(row.max())) for row in chances]

    def save(self, path: Path | str) -> None:
        header = _Header(
            scenebrush_tagger=_FORMAT.version,
            features=self.describer.features,
            tags=list(self.tags),
            falloff=self.falloff,
        )
        textons = self.describer.textons.arrays() if self.describer.textons else {}
        _FORMAT.write(Path(path), header, textons | {"examples": self.examples, "weights": self.weights})

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with _FORMAT.reading(Path(path)) as (header, arrays):
            describer = Describer(SceneTextons.from_arrays(arrays) if header.features == "textons" else None)
            examples = arrays.checked("examples", None, describer.length, dtype=np.float16)
            weights = arrays.checked("weights", len(examples), len(header.tags))
            return cls(describer, tuple(header.tags), examples, weights, header.falloff)

    @cached_property
    def _points(self) -> Floats:
        return self.examples.astype(np.float32)


def examples_to_keep(tags: Sequence[str]) -> list[int]:
    """The places of at most `MAX_EXAMPLES` tags. The commonest are thinned out, evenly."""
    places: dict[str, list[int]] = {}
    for index, tag in enumerate(tags):
        places.setdefault(tag, []).append(index)
    if not 2 <= len(places) <= MAX_TAGS:
        raise ScenebrushError(f"Learning needs photos of 2 to {MAX_TAGS} different tags, not {len(places)}.")
    kept: list[int] = []
    for done, own in enumerate(sorted(places.values(), key=len)):
        kept += spread(own, (MAX_EXAMPLES - len(kept)) // (len(places) - done))
    return sorted(kept)


def _squared_distances(ours: Floats, theirs: Floats) -> Floats:
    lengths = [np.einsum("ij,ij->i", points, points) for points in (ours, theirs)]
    return np.maximum(lengths[0][:, None] + lengths[1] - 2 * (ours @ theirs.T), 0)
