"""How long work reports to its caller."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all. It may raise `Cancelled`."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller who does not care."""
