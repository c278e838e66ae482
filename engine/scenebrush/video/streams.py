"""Going through frames whose number is only roughly known, and which may break off."""

from collections.abc import Iterable, Iterator
from typing import Generic

from scenebrush.errors import ScenebrushError
from scenebrush.progress import Item, Progress


class UntilError(Generic[Item]):
    """Ends where `items` fails, so that the work in flight on the earlier ones is finished first."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = items
        self._error: ScenebrushError | None = None

    def __iter__(self) -> Iterator[Item]:
        try:
            yield from self._items
        except ScenebrushError as error:
            self._error = error

    def raise_error(self) -> None:
        if self._error:
            raise self._error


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
