"""`scenebrush evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import scenebrush
from scenebrush_labeler.cli.options import Jobs, ModelPath, check_output, load_model, open_dataset
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars


def evaluate(
    model: ModelPath,
    dataset: Annotated[Path, typer.Argument(help="A dataset or project with masks.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with pictures.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Compare a model's labels with a dataset's masks."""
    if report:
        check_output(report, b"Scenebrush", "report")
    loaded, opened = load_model(model), open_dataset(dataset)
    with progress_bars() as progress:
        evaluation = scenebrush.evaluate(loaded, opened, progress)
    if report:
        scenebrush.write_report(loaded, opened, evaluation, report)
    if as_json:
        typer.echo(json.dumps(evaluation.figures(), indent=2))
    else:
        _print(evaluation)
    if evaluation.unknown:
        typer.echo(
            f"The model does not know, so always gets wrong: {', '.join(evaluation.unknown)}.", err=True
        )
    exit_if_any(evaluation.problems)


def _print(evaluation: "scenebrush.Evaluation") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        "Class", *(Column(title, justify="right") for title in ("Pixels", "Accuracy", "IoU")), box=None
    )
    for row in evaluation.class_rows():
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)
    typer.echo()
    for title, value in evaluation.headlines():
        typer.echo(f"{title:<16}{value:>7}")
