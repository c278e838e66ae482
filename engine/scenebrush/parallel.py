"""The one thread pool, and the decorator for kernels that may run on it.

Work is split the same way, or into parts that share nothing, on every machine. That and single-threaded
BLAS make results independent of the number of threads.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

from scenebrush.errors import ScenebrushError

Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_threads: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_this_thread = threading.local()
_blas_lock, _blas_limit, _blas_users = threading.RLock(), ExitStack(), 0


def kernel(function: Function) -> Function:
    """Compile `function`. It may call kernels of its own file only: the cache misses changes in others."""
    fastmath = {"reassoc", "nsz", "contract"}
    compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled.enable_caching()
    return compiled


def set_threads(count: int) -> None:
    """Use `count` threads from now on. The default is one for each core."""
    global _threads
    if count < 1:
        raise ScenebrushError(f"The number of threads must be at least 1, not {count}.")
    _threads = count


def threads_here() -> int:
    """How many threads the caller may use: one, if it is itself on the pool."""
    return 1 if hasattr(_this_thread, "in_pool") else _threads


@contextmanager
def single_blas() -> Iterator[None]:
    """While any thread is in here, a matrix product runs on the thread that asks for it."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


def imap(function: Callable[[Item], Result], items: Iterable[Item], ahead: int = 0) -> Iterator[Result]:
    """`map` on the pool, in order and at most `ahead` items, or two a thread, ahead of the consumer.

    Nested calls run in place.
    """
    if hasattr(_this_thread, "in_pool"):
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with single_blas():
        try:
            for item in items:
                pending.append(_pool(_threads).submit(function, item))
                if len(pending) > (ahead or 2 * _threads):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                if not future.cancel():
                    future.exception()


def each(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(imap(function, items))


def in_parts(function: Callable[[int, int], Result], count: int) -> list[Result]:
    """Call `function(start, stop)` on one part of `range(count)` a thread. The parts must share nothing."""
    parts = max(1, min(threads_here(), count))
    spans = [(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
    others = [_pool(_threads).submit(function, *span) for span in spans[1:]]
    return [function(*spans[0]), *(other.result() for other in others)]


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "scenebrush", lambda: setattr(_this_thread, "in_pool", True))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


if hasattr(os, "register_at_fork"):  # A forked child has none of the pool's threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
