"""Running one function over many items: on this machine's threads, or on a dask.distributed cluster."""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from scenebrush.errors import missing_extra
from scenebrush.parallel import imap

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


def run(
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Iterable[Item],
    scheduler: str | None = None,
    *,
    reads: Sequence[Path] = (),
    batch: int = 1,
    if_fatal: Callable[[Item], Result] | None = None,
) -> Generator[Result, None, None]:
    """Yield `function(shared, item)` for each item, in order and only a little ahead of the consumer.

    The rest matters only with the address of a `scheduler`. `shared` is sent once, and up to `batch` items
    travel together. `function` must be importable, and may run twice if a worker dies. `reads` are the files
    that it opens, by absolute paths: workers are first asked for a sample of them. An item that kills one
    worker after another is an error, or has the result `if_fatal(item)`.
    """
    if scheduler is None:
        yield from imap(partial(function, shared), items)
        return
    try:
        from scenebrush.tasks.cluster import connected
    except ModuleNotFoundError as error:
        raise missing_extra("Working on a cluster", "cluster") from error
    with connected(scheduler) as cluster:
        cluster.check(reads)
        yield from cluster.map(function, shared, items, batch, if_fatal)
