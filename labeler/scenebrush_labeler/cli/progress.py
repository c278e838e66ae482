"""Progress and problems, on standard error."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer

from scenebrush.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage on a terminal; elsewhere a line as each stage starts."""
    import rich.progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    tasks: dict[str, rich.progress.TaskID] = {}
    with rich.progress.Progress(*columns, console=console, disable=not console.is_terminal) as bars:

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
                if not console.is_terminal:
                    typer.echo(f"{stage}...", err=True)
            bars.update(tasks[stage], completed=done, total=total)

        yield report


def exit_if_any(problems: Sequence[str]) -> None:
    for problem in problems:
        typer.echo(f"Not done: {problem}", err=True)
    if problems:
        raise typer.Exit(1)
