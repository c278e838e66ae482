"""What a photo and a task cost, on local threads and on a Dask cluster of two workers on this machine."""

import logging
import operator
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import PIL.Image
import psutil
from distributed import Client, SubprocessCluster

import scenebrush
from harness import data_folder, link, table
from scenebrush import tasks

EMPTY_TASKS = 1000
LARGE_COPIES = 16


def cost(work: Callable[[], Sequence], machines: Sequence[Sequence[int]]) -> list[str]:
    """For each result of `work`: the time, and the CPU time of each group of process ids."""

    def clocks() -> list[float]:
        used = [sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in group) for group in machines]
        return [time.perf_counter(), *used]

    before, count, after = clocks(), len(work()), clocks()
    spent = [(end - start) / count for start, end in zip(before, after, strict=True)]
    return [*(f"{1000 * seconds:.1f} ms" for seconds in spent), f"{sum(spent[1:]) * 10**6 / 3600:.1f}"]


def rows(data: Path, scratch: Path, client: Client) -> Iterator[list[str]]:
    model = scenebrush.train(scenebrush.Dataset.open(data / "msrc21/val"))
    photos, address = scenebrush.Dataset.open(data / "msrc21/test").photos, client.scheduler.address
    PIL.Image.open(photos[0]).resize((4000, 3000)).save(scratch / "large.jpg", quality=92)
    link(photos[0].parent, scratch / "small")
    for copy in range(LARGE_COPIES):
        link(scratch / "large.jpg", scratch / f"large/{copy}.jpg")
    machines = [os.getpid()], [client.run_on_scheduler(os.getpid)], list(client.run(os.getpid).values())

    def predict(source: str, output: str, scheduler: str | None) -> Callable[[], Sequence]:
        return lambda: scenebrush.predict(model, scratch / source, scratch / output, scheduler=scheduler)[0]

    scenebrush.predict(model, photos[:8], scratch / "warm", scheduler=address)
    jobs = {
        "320x213 photo, local threads": predict("small", "local", None),
        "320x213 photo, cluster": predict("small", "remote", address),
        "The same, already up to date": predict("small", "remote", address),
        "12-megapixel photo, cluster": predict("large", "remote", address),
        "An empty task, cluster": lambda: list(tasks.run(operator.add, 0, range(EMPTY_TASKS), address)),
    }
    for name, work in jobs.items():
        yield [name, *cost(work, [machines[0], [], []] if "local" in name else machines)]


def main() -> None:
    data, loopback = data_folder(__doc__), "127.0.0.1:0"
    cluster = SubprocessCluster(
        dashboard_address=loopback,
        scheduler_kwargs={"dashboard": False},
        worker_class="distributed.Worker",
        worker_kwargs={"dashboard_address": loopback},
        n_workers=2,
        threads_per_worker=1,
        silence_logs=logging.ERROR,
    )
    with cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as scratch:
        client.wait_for_workers(2)
        titles = ["Each", "Time", "Client's CPU", "Scheduler's CPU", "Workers' CPU", "Core-hours a million"]
        table(titles, rows(data, Path(scratch), client))


if __name__ == "__main__":
    main()
