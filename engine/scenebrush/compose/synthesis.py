"""Photo synthesis: a sketch of class regions becomes a picture made of pieces of labelled photos."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Image, Mask
from scenebrush.compose.canvas import Canvas
from scenebrush.compose.composite import Composite, check_size
from scenebrush.compose.library import Library
from scenebrush.compose.retrieval import Chooser, Match, match_scenery
from scenebrush.compose.sketches import taken_apart
from scenebrush.compose.things import Outlines, Pin, Thing, pinned
from scenebrush.datasets import Dataset
from scenebrush.datasets.mask_file import values_in
from scenebrush.errors import ScenebrushError
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent
from scenebrush.scaling import Size, size_of

MAX_MEGAPIXELS = 12
MAX_RESULTS = 20

_SPARE = 2  # More are planned than made, and the worst are dropped.


class _Plan(NamedTuple):
    cost: float
    scenery: list[Match]
    things: list[Thing]


def synthesize(
    sketch: Mask,
    library: Library | Dataset,
    *,
    pins: Sequence[Pin] = (),
    count: int = 4,
    progress: Progress = silent,
) -> list[Composite]:
    """Up to `count` different pictures of the sketch's size, the best match first.

    The sketch holds ids of the library's classes, and 255 where anything will do.
    """
    check_request(sketch, count)
    if isinstance(library, Dataset):
        library = Library(library, progress=progress)
    if strange := [id_ for id_ in values_in(sketch) if len(library.classes) <= id_ != UNLABELLED]:
        raise ScenebrushError(
            f"The sketch holds the id {strange[0]}, which is not among the library's classes."
        )
    size, chooser = size_of(sketch), Chooser(library)
    given, sketch = pinned(pins, sketch, library)
    parts = taken_apart(sketch, library.classes, library.kinds)
    outlines = {label: Outlines(library, label) for label in {region.label for region in parts.things}}
    plans = {}
    for _ in counted(range(count + _SPARE), "Searching", count + _SPARE, progress):
        chooser.start(library.photos.index(thing.photo) for thing in given)
        matches = match_scenery(parts, size, chooser)
        things = [outlines[label].best(area, parts, size, chooser) for label, area in parts.things]
        plans[tuple(chooser.chosen)] = _Plan(chooser.cost, matches, things)
    best = sorted(plans, key=lambda choice: plans[choice].cost)[:count]
    problems = (*library.problems, *chooser.unreadable.values())
    images = imap(lambda choice: _stitched(plans[choice], given, size, library), best, ahead=1)
    return [
        Composite(image, tuple(library.photos[at] for at in dict.fromkeys(choice)), problems)
        for image, choice in zip(counted(images, "Stitching", len(best), progress), best, strict=True)
    ]


def _stitched(plan: _Plan, given: list[Thing], size: Size, library: Library) -> Image:
    canvas = Canvas(size, library)
    canvas.paint_backdrop(plan.scenery[-1])
    for match in plan.scenery[-2::-1]:
        canvas.paint_scenery(match)
    canvas.even_out()
    for thing in sorted(given + plan.things, key=lambda thing: thing.box.bottom):
        source, area = thing.cut_from(library)
        canvas.paint_thing(source, area, thing.place(area, size))
    return canvas.image()


def check_request(sketch: Mask, count: int) -> None:
    if not isinstance(sketch, np.ndarray) or sketch.dtype != np.uint8 or sketch.ndim != 2:
        raise ScenebrushError("A sketch is a 2-D array of uint8. scenebrush.compose.read_sketch reads one.")
    check_size("sketch", size_of(sketch), MAX_MEGAPIXELS)
    if not 1 <= count <= MAX_RESULTS:
        raise ScenebrushError(f"A synthesis gives 1 to {MAX_RESULTS} results, not {count}.")
