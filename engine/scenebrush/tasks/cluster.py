"""The client's side of a dask.distributed cluster. It connects outwards, and listens on no port."""

import importlib.metadata
import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError
from distributed.comm.addressing import get_address_host_port

from scenebrush.errors import ScenebrushError

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 60.0
"""How long a cluster may be without any worker."""

_POLL_SECONDS = 1.0
_TASKS_A_THREAD = 4
_FILES_ASKED = 16
_ASK_VERSION = importlib.metadata.version, "scenebrush"
_VERSION = importlib.metadata.version("scenebrush")


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    try:
        get_address_host_port(address)
    except (ValueError, NotImplementedError) as error:
        raise ScenebrushError(
            f'"{address}" is not the address of a scheduler, such as tcp://10.0.0.5:8786.'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
    except (OSError, RuntimeError, TypeError) as error:
        raise ScenebrushError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give the address "
            "that it prints."
        ) from error
    with client:
        try:
            yield Cluster(client, address)
        except (CancelledError, CommClosedError) as error:
            raise ScenebrushError(f"The scheduler at {address} was lost before the work was done.") from error


class Cluster:
    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        self._threads, self._counted = 0, 0.0

    def check(self, reads: Sequence[Path]) -> None:
        """Refuse at once what would otherwise fail in every task."""
        self._count_threads()
        try:
            _check_version("The scheduler", self._client.run_on_scheduler(*_ASK_VERSION), _VERSION)
        except ModuleNotFoundError as error:
            _check_version("The scheduler", error, _VERSION)
        versions = self._client.run(*_ASK_VERSION, on_error="return")
        for worker, version in versions.items():
            if not isinstance(version, OSError):  # That one has just died.
                _check_version(f"The worker {worker}", version, _VERSION)
        sample = reads[:: len(reads) // _FILES_ASKED + 1]
        sizes = {path: size for path in sample if (size := _readable_size(path)) is not None}
        for worker, path in self._client.run(_first_unlike, sizes, on_error="ignore").items():
            if path:
                raise ScenebrushError(
                    f"The worker {worker} cannot read {path}, or has another file there. Every worker needs "
                    "the files at the same paths as this machine, such as on a shared disk."
                )

    def map(
        self, function: Callable, shared: object, items: Iterable, batch: int, if_fatal: Callable | None
    ) -> Iterator:
        # As a task and not as scattered data, so that the scheduler can make it again if its holders die.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            held = self._client.submit(pickle.loads, pickle.dumps(shared), pure=False)

        def submit(part: list) -> Future:
            return self._client.submit(_run_part, _VERSION, function, held, pickle.dumps(part), pure=False)

        def collect(part: list, future: Future, alone: bool = False) -> list:
            try:
                return self._result(future)
            except KilledWorker as error:
                if if_fatal and not alone:  # Dask also blames what merely ran beside the culprit.
                    return [collect([item], submit([item]), alone=True)[0] for item in part]
                if if_fatal:
                    return [if_fatal(part[0])]
                raise ScenebrushError(
                    "One worker after another died on the same task. Give them more memory (--memory-limit)."
                ) from error

        pending: deque[tuple[list, Future]] = deque()
        waiting, sent = iter(items), 0
        # The first parts are small, so that a short job is spread over all the workers too.
        while part := list(
            islice(waiting, min(batch, 1 + sent // (_TASKS_A_THREAD * self._count_threads())))
        ):
            pending.append((part, submit(part)))
            sent += len(part)
            while len(pending) > _TASKS_A_THREAD * self._count_threads():
                yield from collect(*pending.popleft())
        while pending:
            yield from collect(*pending.popleft())

    def _result(self, future: Future) -> Any:
        while True:
            try:
                return future.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                if future.status == "error":  # The task's own.
                    raise
                self._count_threads()

    def _count_threads(self) -> int:
        """Of all workers, which come and go. With none it waits for one."""
        start = time.monotonic()
        while not self._threads or time.monotonic() > self._counted + _POLL_SECONDS:
            if self._client.status != "running":
                raise CommClosedError
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
            if not self._threads:
                if self._counted > start + WORKER_SECONDS:
                    raise ScenebrushError(
                        f"The scheduler has no workers. Start some with `dask worker {self._address}`."
                    )
                time.sleep(_POLL_SECONDS / 10)
        return self._threads


def _run_part(version: str, function: Callable, shared: object, part: bytes) -> list:
    """Items come pickled, as Dask would search them for its own keys and futures."""
    _check_version("A worker that has joined", _VERSION, version)
    return [function(shared, item) for item in pickle.loads(part)]


def _check_version(who: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        has = f"Scenebrush {theirs}" if isinstance(theirs, str) else "no Scenebrush"
        raise ScenebrushError(f"{who} has {has}. Install version {ours} there, as on this machine.")


def _first_unlike(sizes: dict[Path, int]) -> Path | None:
    return next((path for path, size in sizes.items() if _readable_size(path) != size), None)


def _readable_size(path: Path) -> int | None:
    return path.stat().st_size if os.access(path, os.R_OK) else None
