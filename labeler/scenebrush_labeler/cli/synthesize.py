"""`scenebrush synthesize`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import scenebrush
from scenebrush.errors import ScenebrushError
from scenebrush_labeler.cli.options import Jobs, load_model
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars

if TYPE_CHECKING:
    from scenebrush.compose import Pin


def synthesize(
    sketch: Annotated[
        Path, typer.Argument(help="A mask, or a drawing in the colours of the library's classes.")
    ],
    library: Annotated[
        Path, typer.Option(metavar="DATASET", help="The labelled photos to take pieces from.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="For the best result.")],
    count: Annotated[int, typer.Option(min=1, metavar="N", help="Results. The others get -2, -3...")] = 4,
    pin: Annotated[
        list[str] | None,
        typer.Option(metavar="PHOTO:X,Y", help="Use the object at that pixel for a region of its class."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="Label the photos that have no mask.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Make photos that match a sketch of class regions, from pieces of labelled photos."""
    from scenebrush.compose import Library, read_sketch
    from scenebrush.compose.composite import checked_format
    from scenebrush.compose.synthesis import check_request

    project = scenebrush.Project.open(library)
    dataset, loaded = project.dataset, load_model(model) if model else None
    classes = dataset.classes or (loaded.classes if loaded else None)
    if not classes:
        raise ScenebrushError(f"{library} has no labels. Label some of its photos, or give --model starter.")
    labels, pins = read_sketch(sketch, classes), [_pin(text, dataset) for text in pin or []]
    check_request(labels, count)
    checked_format(output, [sketch, *dataset.photos])
    others = [output.with_stem(f"{output.stem}-{number}") for number in range(2, count + 1)]
    for path in others:
        checked_format(path, [sketch, *dataset.photos])
    with progress_bars() as progress:
        indexed = Library(dataset, loaded, project.kinds, progress)
        results = scenebrush.synthesize(labels, indexed, pins=pins, count=count, progress=progress)
    for path, result in zip([output, *others], results, strict=False):
        result.save(path)
        typer.echo(f"Wrote {path} from {', '.join(map(dataset.name_of, result.photos))}")
    exit_if_any(results[0].problems)


def _pin(text: str, dataset: "scenebrush.Dataset") -> "Pin":
    from scenebrush.compose import Pin

    match = re.fullmatch(r"(.+):\s*(\d{1,9})\s*,\s*(\d{1,9})\s*", text)
    if not match:
        raise ScenebrushError(
            f'--pin is a photo and a pixel of the object, like dog.jpg:320,200, not "{text}".'
        )
    within = dataset.photos_folder / match[1]
    return Pin(within if within.is_file() else Path(match[1]), (int(match[2]), int(match[3])))
