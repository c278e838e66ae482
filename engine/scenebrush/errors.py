"""The errors that are meant for users."""

import sys

PIP_INSTALL = f'"{sys.executable}" -m pip install'


class ScenebrushError(Exception):
    """Bad input. The message names the file or value and says what to do."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def missing_extra(what: str, extra: str) -> ScenebrushError:
    """`what` needs an optional part that is not installed."""
    command = f'{PIP_INSTALL} "scenebrush[{extra}]"'
    return ScenebrushError(f'{what} needs the "{extra}" extra. Run this, then start again:\n{command}')
