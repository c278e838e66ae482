import itertools
import operator
import sys

import pytest

from scenebrush import ScenebrushError, tasks


def test_results_come_in_order_from_an_endless_stream():
    assert list(itertools.islice(tasks.run(operator.mul, 3, itertools.count()), 50)) == list(range(0, 150, 3))


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "scenebrush.tasks.cluster", raising=False)
    with pytest.raises(ScenebrushError, match=r"\[cluster\]"):
        list(tasks.run(operator.mul, 3, [1], "tcp://127.0.0.1:0"))
