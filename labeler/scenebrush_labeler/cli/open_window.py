"""`scenebrush [PATH]`."""

from pathlib import Path
from typing import Annotated

import typer


def open_window(
    path: Annotated[
        Path | None, typer.Argument(help="A photo, folder or project. Default: the last one.")
    ] = None,
) -> None:
    """Open the window. The word "open" may be left out."""
    from scenebrush_labeler import launch

    raise typer.Exit(launch.open_window(path))
