"""Running gradient descent twice side by side: on all examples, and without those that are held out."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from scenebrush.arrays import Flags, Ints
from scenebrush.parallel import each
from scenebrush.progress import Progress, counted

Learned = TypeVar("Learned")

_STEPS_AT_ONCE = 25


def descend(
    run: Callable[[Ints, np.random.Generator], Iterator[Learned | None]],
    steps: int,
    held_out: Flags,
    rng: np.random.Generator,
    stage: str,
    progress: Progress,
) -> tuple[Learned, Learned]:
    """`run` takes the rows to learn from, and yields None after each of `steps` steps, then its result."""
    subsets = [np.arange(len(held_out))]
    if held_out.any():
        subsets.append(np.flatnonzero(~held_out))
    runs = [run(rows, own) for rows, own in zip(subsets, rng.spawn(len(subsets)), strict=True)]
    turns = range(0, steps + 1, _STEPS_AT_ONCE)
    for _ in counted(turns, stage, len(turns), progress):
        last = each(lambda run: list(islice(run, _STEPS_AT_ONCE))[-1], runs)
    assert last[0] and last[-1]
    return last[0], last[-1]
