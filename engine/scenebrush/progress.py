"""How long work reports to its caller."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all. It may raise `Cancelled`."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller who does not care."""


def counted(items: Iterable[Item], stage: str, total: int, progress: Progress) -> Iterator[Item]:
    """Pass `items` on, and report each one once the consumer is done with it."""
    progress(stage, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, done, total)
