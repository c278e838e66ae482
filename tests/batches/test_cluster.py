import itertools
import operator
import os
import socket
from dataclasses import replace
from pathlib import Path

import PIL.Image
import pytest

import scenebrush
from scenebrush import ScenebrushError, tasks
from scenebrush.training.presets import PRESETS
from scenebrush_labeler.cli import main

pytestmark = pytest.mark.extra
pytest.importorskip("distributed")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_endless_stream_comes_in_order_with_the_shared_part_sent_once(cluster):
    psutil = pytest.importorskip("psutil")
    pickled = []

    class Large:
        def __reduce__(self):
            pickled.append(1)
            return bytes, (bytes(12_000_000),)

    numbers = itertools.count()
    results = tasks.run(lambda shared, item: (len(shared), item), Large(), numbers, cluster.address, batch=4)
    assert list(itertools.islice(results, 100)) == [(12_000_000, number) for number in range(100)]
    assert next(numbers) < 150 and len(pickled) == 1
    assert psutil.CONN_LISTEN not in [each.status for each in psutil.Process().net_connections()]
    results.close()
    cluster.wait_until(lambda: not any(cluster.client.has_what().values()))


def test_a_tasks_error_reaches_the_caller(cluster):
    with pytest.raises(ScenebrushError, match=r"Cannot read nothing\.jpg"):
        list(tasks.run(operator.call, scenebrush.read_image, ["nothing.jpg"], cluster.address))


def test_a_worker_that_cannot_read_the_files_is_named(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A relative path is a file that only this process sees.
    Path("here.jpg").touch()
    with pytest.raises(ScenebrushError, match=r"worker tcp://127\.0\.0\.1:\d+ cannot read here\.jpg"):
        list(tasks.run(operator.mul, 3, [1], cluster.address, reads=[Path("here.jpg")]))


def test_the_masks_are_those_of_a_local_run_though_a_worker_is_killed(
    cluster, scene_model, scene, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    for seed in range(30):
        PIL.Image.fromarray(scene(seed)[0]).save(f"photos/{seed}.jpg")
    Path("photos/broken.jpg").write_text("x")

    def kill(stage, done, total):
        if done == 2:
            cluster.kill(cluster.living()[0])

    _, problems = scenebrush.predict(scene_model, "photos", "remote", kill, scheduler=cluster.address)
    assert problems == scenebrush.predict(scene_model, "photos", "local")[1] and len(problems) == 1
    assert contents(Path("remote")) == contents(Path("local")) and len(cluster.living()) == 1
    scene_model.save("m")
    Path("remote/7.png").unlink()
    with pytest.raises(SystemExit, match="1"):
        main(["predict", "m", "photos", "-o", "remote", "--scheduler", cluster.address])
    assert capsys.readouterr().out == "Wrote 1 mask to remote\n29 masks were already up to date in remote\n"


def test_the_model_is_that_of_a_local_run_though_a_worker_is_killed(
    cluster, write_scenes, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    dataset, preset = write_scenes(Path("data"), 8), replace(PRESETS["quick"], member_photos=2)
    members = []

    def kill(stage, done, total):
        if "other members" in stage and done == 1:
            members.append(total)
            cluster.kill(cluster.living()[0])

    scenebrush.train(dataset, preset, scheduler=cluster.address, progress=kill).save("remote")
    scenebrush.train(dataset, preset).save("local")
    assert members == [3] and Path("remote").read_bytes() == Path("local").read_bytes()


def test_an_item_that_kills_workers_costs_only_its_own_result(cluster):
    def work(_, item):
        return os._exit(1) if item == 3 else item

    cluster.add_workers(3)
    results = tasks.run(work, None, range(8), cluster.address, if_fatal=operator.neg)
    assert list(results) == [0, 1, 2, -3, 4, 5, 6, 7]


def test_no_workers_and_another_version_are_refused(running_cluster, tmp_path, monkeypatch):
    cluster = running_cluster
    monkeypatch.setattr("scenebrush.tasks.cluster.WORKER_SECONDS", 0.2)
    cluster.kill(*cluster.living())
    cluster.settle()
    with pytest.raises(ScenebrushError, match="has no workers"):
        list(tasks.run(operator.mul, 3, [1], cluster.address))
    (tmp_path / "scenebrush-99.dist-info").mkdir()
    (tmp_path / "scenebrush-99.dist-info/METADATA").write_text("Name: scenebrush\nVersion: 99\n")
    cluster.add_workers(1, PYTHONPATH=str(tmp_path))
    with pytest.raises(ScenebrushError, match="has Scenebrush 99"):
        list(tasks.run(operator.mul, 3, [1], cluster.address))
    cluster.kill(*cluster.living())


def test_an_address_with_no_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr("scenebrush.tasks.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ScenebrushError, match="No Dask scheduler answers"):
            list(tasks.run(operator.mul, 3, [1], f"127.0.0.1:{deaf.getsockname()[1]}"))
    for address in ("", "127.0.0.1", "127.0.0.1:port", "http://127.0.0.1:0"):
        with pytest.raises(ScenebrushError, match="is not the address"):
            list(tasks.run(operator.mul, 3, [1], address))


def test_a_lost_scheduler_ends_the_job_with_a_message(running_cluster):
    """Last, as it ends the cluster."""
    running_cluster.add_workers(1)
    with pytest.raises(ScenebrushError, match="was lost"):
        for _ in tasks.run(operator.mul, 3, itertools.count(), running_cluster.address):
            running_cluster.kill(running_cluster.scheduler)
