import json
import os
import subprocess
import sys
import time

import PIL.Image
import pytest


@pytest.fixture
def photos(tmp_path, scene):
    (tmp_path / "photos").mkdir()
    for seed in range(4):
        PIL.Image.fromarray(scene(seed)[0]).save(tmp_path / f"photos/{seed}.bmp")
    return tmp_path / "photos"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


class Cluster:
    """A real `dask scheduler` and `dask worker` processes, on loopback and ports of the system's choice."""

    def __init__(self, folder):
        self.folder, self.workers, self.processes = folder, [], []

    def start(self):
        from distributed import Client

        file = self.folder / "scheduler.json"
        options = "--port", "0", "--scheduler-file", file
        self.scheduler = self._spawn("scheduler", *options, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="1")
        self.wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def add_workers(self, count, **variables):
        options = self.address, "--nthreads", "1", "--no-nanny", "--local-directory", self.folder
        self.workers += [self._spawn("worker", *options, **variables) for _ in range(count)]
        self.settle()

    def settle(self):
        """Wait until the scheduler knows just the workers that live."""
        self.wait_until(lambda: len(self.client.nthreads()) == len(self.living()))

    def living(self):
        return [worker for worker in self.workers if worker.poll() is None]

    def kill(self, *processes):
        for process in processes:
            process.kill()
            process.wait()

    def wait_until(self, holds):
        deadline = time.monotonic() + 120
        while not holds():
            assert time.monotonic() < deadline, (self.folder / "log").read_text()
            time.sleep(0.05)

    def _spawn(self, *arguments, **variables):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *arguments, *local]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=self.folder, env=os.environ | variables, stderr=log)
        self.processes.append(process)
        return process


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    pytest.importorskip("distributed")
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        with cluster.client:
            yield cluster
    finally:
        cluster.kill(*cluster.processes)


@pytest.fixture
def cluster(running_cluster):
    """With two workers."""
    running_cluster.add_workers(2 - len(running_cluster.living()))
    return running_cluster
