"""`scenebrush edit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import scenebrush
from scenebrush.errors import ScenebrushError
from scenebrush_labeler.cli.options import Jobs, load_model, window_starter
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars


def _edits(metavar: str, help_: str) -> Any:
    return typer.Option(metavar=metavar, help=help_, rich_help_panel="Edits")


def _output(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Output", **settings)


def edit(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Photos, or folders of them.")],
    output: Annotated[Path, _output("-o", "--output", metavar="DIR", help="The folder for the copies.")],
    model: Annotated[Path | None, typer.Option("--model", metavar="MODEL", help="Label with this.")] = None,
    mask: Annotated[Path | None, typer.Option(metavar="FILE", help="The labels of a single photo.")] = None,
    classes: Annotated[Path | None, typer.Option(metavar="FILE", help="The mask's classes.txt.")] = None,
    recipe: Annotated[Path | None, _edits("FILE", "Edits that were saved from the window.")] = None,
    erase: Annotated[list[str] | None, _edits("CLASS", "Fill in over a class.")] = None,
    apply: Annotated[
        list[str] | None, _edits("EFFECT:CLASS[:NAME=VALUE]...", "Any effect: exposure:sky:stops=-1.")
    ] = None,
    pixelate: Annotated[list[str] | None, _edits("CLASS", "Hide a class behind blocks.")] = None,
    blur_except: Annotated[list[str] | None, _edits("CLASS", "Blur all but these classes.")] = None,
    cut_out: Annotated[list[str] | None, _edits("CLASS", "Make all but these classes transparent.")] = None,
    format_: Annotated[
        str | None,
        _output("--format", metavar="F", help="jpeg, png, tiff, webp or heic. Default: as it was."),
    ] = None,
    quality: Annotated[int, _output(min=1, max=100, help="Of jpeg, webp and heic.")] = 95,
    size: Annotated[int | None, _output(min=1, metavar="PIXELS", help="Shrink to this long side.")] = None,
    keep_location: Annotated[bool, _output("--keep-location", help="Keep the GPS position.")] = False,
    keep_owner: Annotated[bool, _output("--keep-owner", help="Keep the camera's owner and serials.")] = False,
    matte: Annotated[bool, _output("--matte", help="Also save the changed area as NAME.matte.png.")] = False,
    jobs: Jobs = None,
) -> None:
    """Edit photos by class. Labels come from --model or --mask, else the project, else the starter."""
    from scenebrush_labeler.workers.model_file import pretrained_starter

    edits = scenebrush.edits
    wanted = [("pixelate", [name]) for name in pixelate or ()]
    wanted += [("erase", erase or []), ("blur_background", blur_except or []), ("cut_out", cut_out or [])]
    steps = (
        *(edits.Recipe.load(recipe).edits if recipe else ()),
        *map(_parsed, apply or ()),
        *(edits.Edit(effect=name, target=edits.Target(classes=tuple(of))) for name, of in wanted if of),
    )
    if not steps and not recipe:
        raise ScenebrushError("Say what to do, for example with --erase, --blur-except, --apply or --recipe.")
    if classes and not mask:
        raise ScenebrushError("--classes names the classes of --mask. Give that too.")
    options = edits.ExportOptions(quality=quality, long_side=size, keep_location=keep_location, matte=matte)
    options = options.changed(format=format_, keep_owner=keep_owner)
    copies: dict[Path, Path] = {}
    with progress_bars() as progress:
        report = edits.edit_photos(
            photos,
            output,
            edits.Recipe(edits=steps),
            load_model(model) if model else None,
            mask=mask,
            classes=scenebrush.ClassList.read(classes) if classes else None,
            fallback=None if model or mask else window_starter(),
            network=pretrained_starter,
            options=options,
            progress=progress,
            left_out=copies.__setitem__,
        )
    for copy, original in copies.items():
        typer.echo(f"Left out {copy}: it is an edited copy of {original.name}. Name it to edit it.", err=True)
    for line in report.describe_origins():
        typer.echo(line)
    if count := len(report.written):
        typer.echo(f"Wrote {count} file{'s' * (count > 1)} to {output}")
    skipped = [
        f'{photo}: "{title}" was skipped, as its class or object was not found.'
        for photo, titles in report.not_found.items()
        for title in titles
    ]
    exit_if_any([*skipped, *report.problems])


def _parsed(text: str) -> "scenebrush.Edit":
    """Settings are taken from the end, so that a class may have a colon in its name, and so may a path."""
    rest, _, photo = text.partition(":photo=")
    effect, *parts = rest.split(":")
    settings: dict[str, Any] = {}
    while len(parts) > 1 and "=" in parts[-1]:
        name, _, value = parts.pop().partition("=")
        settings[name] = value
    if not parts:
        raise ScenebrushError(f'--apply takes EFFECT:CLASS, such as exposure:sky:stops=-1, not "{text}".')
    return scenebrush.Edit(
        effect=effect.replace("-", "_"),
        target=scenebrush.edits.Target(classes=(":".join(parts),)),
        feather=settings.pop("feather", 0),
        settings=settings,
        photo=photo or None,
    )
