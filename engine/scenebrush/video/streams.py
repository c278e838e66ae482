"""Going through frames whose number is only roughly known, and which may break off."""

from collections.abc import Iterable, Iterator

from scenebrush.errors import ScenebrushError
from scenebrush.progress import Item, Progress

FRAMES_AHEAD = 4
"""In flight in one stage, however many cores there are: each holds a decoded frame."""


def until_error(items: Iterable[Item], problems: list[str]) -> Iterator[Item]:
    """End where `items` fails and add why to `problems`, so that work on the earlier ones is finished."""
    try:
        yield from items
    except ScenebrushError as error:
        problems.append(str(error))


def counted_roughly(
    items: Iterable[Item], stage: str, total: int, progress: Progress, done: int = 0
) -> Iterator[Item]:
    """Like `counted`, for a `total` that may be wrong, after `done` earlier items."""
    progress(stage, done, max(total, done + 1))
    for item in items:
        yield item
        done += 1
        progress(stage, done, max(total, done + 1))
    progress(stage, done, done)
