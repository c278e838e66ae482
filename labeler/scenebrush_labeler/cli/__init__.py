"""The `scenebrush` command. Each subcommand imports the engine only when it runs."""

import atexit
import gc
import sys
from collections.abc import Callable

import typer

from scenebrush.errors import ScenebrushError
from scenebrush_labeler.cli.collage import collage
from scenebrush_labeler.cli.context import context
from scenebrush_labeler.cli.edit import edit
from scenebrush_labeler.cli.evaluate import evaluate
from scenebrush_labeler.cli.export_labels import export_labels
from scenebrush_labeler.cli.import_labels import import_labels
from scenebrush_labeler.cli.open_window import open_window
from scenebrush_labeler.cli.predict import predict
from scenebrush_labeler.cli.synthesize import synthesize
from scenebrush_labeler.cli.train import train

COMMANDS: dict[str, Callable[..., None]] = {
    "open": open_window,
    "train": train,
    "predict": predict,
    "evaluate": evaluate,
    "import": import_labels,
    "export": export_labels,
    "edit": edit,
    "collage": collage,
    "synthesize": synthesize,
}

app = typer.Typer(
    help="Label photos by painting and clicking. With no command, or with just a path, the window opens.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in COMMANDS.items():
    app.command(name)(command)
app.add_typer(context, name="context")


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(20_000)  # importing makes many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any use in collecting at the end
    arguments = sys.argv[1:] if arguments is None else arguments
    names = {*COMMANDS, "context"}
    if len(arguments) <= 1 and not any(word in names or word.startswith("-") for word in arguments):
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name="scenebrush")
    except (ScenebrushError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
