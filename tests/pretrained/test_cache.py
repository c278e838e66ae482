import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scenebrush import ScenebrushError
from scenebrush.pretrained import cache

VALUES = np.arange(50, dtype=np.float16)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.FOLDER_VARIABLE, str(tmp_path / "缓存"))


def key(number):
    return cache.key_of("test", np.array([number]))


def test_an_array_is_computed_once_for_each_kind_and_content():
    pixels, computed = np.zeros((4, 6), np.uint8), []
    asked = [("a", pixels), ("b", pixels), ("a", pixels.T), ("a", pixels + 1)]
    for kind, given in asked * 2:
        found = cache.cached(kind, given.copy(), lambda: computed.append(1) or VALUES)
        assert found.dtype == VALUES.dtype and np.array_equal(found, VALUES)
    assert len(computed) == len(asked)


def test_damage_anywhere_is_a_miss_or_harmless():
    cache.write(key(0), VALUES)
    (path,) = cache.folder().iterdir()
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            found = cache.read(key(0))
            assert found is None or np.array_equal(found, VALUES)


def test_a_cache_that_cannot_be_written_only_costs_time():
    cache.folder().parent.write_text("a file in the way")
    assert np.array_equal(cache.cached("a", VALUES, lambda: VALUES), VALUES)


def test_the_limit_drops_what_went_unused_longest_and_no_other_file(monkeypatch):
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "1")
    cache.folder().mkdir(parents=True)
    (cache.folder() / "mine.npz").write_text("the user's")
    os.utime(cache.folder() / "mine.npz", (0, 0))
    for number in range(6):
        cache.write(key(number), np.zeros(300_000, np.uint8))
        os.utime(cache.folder() / f"{key(number)}.npz", (number + 1, number + 1))
        cache.read(key(0))
    cache.write(key(6), np.zeros(2_000_000, np.uint8))
    assert [number for number in range(7) if cache.read(key(number)) is not None] == [0, 4, 5]
    assert (cache.folder() / "mine.npz").exists()


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "2 GB")
    with pytest.raises(ScenebrushError, match="whole number of megabytes"):
        cache.write(key(0), VALUES)


def test_users_get_right_values_while_others_write_and_delete(monkeypatch):
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "1")

    def use(step):
        if step % 7 == 0:
            shutil.rmtree(cache.folder(), ignore_errors=True)
        wanted = np.full(40_000, step % 5)
        return np.array_equal(cache.cached("test", wanted[:1], lambda: wanted), wanted)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(120)))
