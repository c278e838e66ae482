"""`scenebrush context`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import scenebrush
from scenebrush.errors import ScenebrushError
from scenebrush_labeler.cli.options import Jobs, check_output, open_dataset
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars

context = typer.Typer(help="Tag whole photos, and find where to look for a class.", no_args_is_help=True)

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@context.command()
def train(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Tagged in the window, or with a subfolder a tag.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    features: Annotated[
        Literal["textons", "pretrained"], typer.Option(help="pretrained downloads a network, once.")
    ] = "textons",
    jobs: Jobs = None,
) -> None:
    """Learn to tag photos by place, by camera tilt or by anything else."""
    check_output(output, b"scenebrush_tagger", "tagging model")
    photos = scenebrush.context.tagged_photos(folder)
    with progress_bars() as progress:
        tagger, problems = scenebrush.context.train_tagger(photos, features, progress)
    tagger.save(output)
    typer.echo(f"Wrote {output}: {len(tagger.tags)} tags from {len(tagger.examples)} photos")
    exit_if_any(problems)


@context.command()
def classify(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model from `context train`.")],
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Photos, folders or videos.")],
    temporal: Annotated[
        bool, typer.Option("--temporal", help="The inputs are sequences: let neighbours correct a frame.")
    ] = False,
    as_json: Json = False,
    download: Annotated[
        bool, typer.Option("--download", help="Fetch the pretrained network if the model needs it.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Print a tag and its confidence for each photo or frame."""
    tagger = scenebrush.context.Tagger.load(model)
    with progress_bars() as progress:
        if download and tagger.describer.features == "pretrained":
            from scenebrush.pretrained.networks import DINO

            DINO.fetch(progress)
        tagged, problems = scenebrush.context.classify(tagger, inputs, temporal, progress)
    if as_json:
        _print_json([one._replace(confidence=round(one.confidence, 4)) for one in tagged])
    else:
        for one in tagged:
            frame = "" if one.frame is None else f"#{one.frame}"
            typer.echo(f"{typer.format_filename(one.file)}{frame}\t{one.tag}\t{one.confidence:.2f}")
    exit_if_any(problems)


@context.command()
def search(
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A dataset or project to learn from, or a saved model.")
    ],
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Photos, or folders of them.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for drawings.")],
    label: Annotated[
        str | None, typer.Option("--class", metavar="CLASS", help="What to look for: a name or an id.")
    ] = None,
    points: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Learn from this CSV of file, x, y; not from masks.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="MODEL", help="Also write what was learnt.")] = None,
    as_json: Json = False,
    jobs: Jobs = None,
) -> None:
    """Draw where to look for a class, inside and beyond the frame."""
    if save:
        check_output(save, b"scenebrush_search", "search model")
    model, unused = _learn(source, label, points) if source.is_dir() else _load(source, label, points)
    if save:
        model.save(save)
    with progress_bars() as progress:
        drawn, problems = scenebrush.context.draw_searches(model, inputs, output, progress)
    if as_json:
        _print_json(drawn)
    else:
        for one in drawn:
            chances = ", ".join(f"{side} {chance:.0%}" for side, chance in one.chances.items())
            typer.echo(f"{typer.format_filename(one.drawing)}\t{chances}")
        if drawn:
            typer.echo("A corner is past two sides and counts for both, so the sum may pass 100%.", err=True)
    exit_if_any(unused + problems)


_Learnt = tuple["scenebrush.context.SearchModel", list[str]]


def _learn(source: Path, label: str | None, points: Path | None) -> _Learnt:
    dataset = open_dataset(source)
    if label is None:
        known = f" The classes are: {', '.join(dataset.classes.names)}." if dataset.classes else ""
        raise ScenebrushError(f"Say what to look for with --class.{known}")
    marked = scenebrush.context.read_points(points, dataset) if points else None
    with progress_bars() as progress:
        return scenebrush.context.train_search(dataset, label, marked, progress)


def _load(source: Path, label: str | None, points: Path | None) -> _Learnt:
    model = scenebrush.context.SearchModel.load(source)
    if points or label not in (None, model.name):
        raise ScenebrushError(f'{source} has learnt "{model.name}". To learn anew, give a dataset instead.')
    return model, []


def _print_json(records: list[Any]) -> None:
    """Named tuples as objects, without the fields that do not apply."""
    objects = [{key: value for key, value in one._asdict().items() if value is not None} for one in records]
    typer.echo(json.dumps(objects, default=str, indent=1))
