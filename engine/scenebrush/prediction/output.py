"""The folder that predictions go to: what is there, what may be replaced, and what has been done."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from scenebrush.atomic import atomic_write, remove_abandoned
from scenebrush.datasets import ClassList
from scenebrush.datasets.classes import folded
from scenebrush.errors import ScenebrushError
from scenebrush.models.model import Model
from scenebrush.prediction.origins import Origin, model_digest
from scenebrush.progress import Progress, counted


class Output:
    def __init__(self, folder: Path, model: Model, replace: bool) -> None:
        self.classes, self.model, self.replace = model.classes, model_digest(model), replace
        self._folder, self._legend = folder, folder / "classes.txt"
        self.earlier: dict[Path, Origin] = {}
        """Of the masks that were there at the start."""
        self.masks: list[Path] = []
        self.displaced: list[Path] = []
        """The masks that took the place of another photo's."""
        self.overlays: list[Path] = []
        self.problems: list[str] = []
        self.up_to_date = 0

    def survey(self, targets: Sequence[Path], progress: Progress) -> None:
        """Only earlier predictions may be replaced: never a dataset's truth, and never a photo."""
        holders = {holder.resolve() for holder in {target.parent for target in targets}}
        for folder in {above for holder in holders for above in (holder, *holder.parents)}:
            name = folded(folder.name)
            if name in ("masks", "images") and (folder.parent / "classes.txt").exists():
                raise ScenebrushError(
                    f"{folder} holds a dataset's own {name}. Write predictions to another folder."
                )
        if self._folder.is_file():
            raise ScenebrushError(f"{self._folder} is not a folder.")
        if self._legend.exists() and ClassList.read(self._legend).names != self.classes.names:
            raise ScenebrushError(
                f"{self._legend} lists other classes than the model's. Write predictions to another folder."
            )
        remove_abandoned(self._folder)
        if existing := [target for target in targets if target.exists()]:
            for target in counted(existing, "Checking earlier masks", len(existing), progress):
                self.earlier[target] = Origin.of_mask(target) or refuse_to_replace(target)

    def write(self, target: Path, png: bytes | None) -> None:
        """On any thread. None is for a mask that is up to date."""
        if not self._legend.exists():
            self.classes.write(self._legend)
        if png is not None:
            with atomic_write(target) as file:
                file.write(png)

    def count(self, target: Path, was_up_to_date: bool) -> None:
        self.masks.append(target)
        self.up_to_date += was_up_to_date


def refuse_to_replace(target: Path) -> NoReturn:
    raise ScenebrushError(
        f"{target} is not an earlier prediction, and would be replaced. Choose another folder."
    )


def check_same_source(source: Path, target: Path, earlier: Origin | None, origin: Origin) -> None:
    if earlier and earlier.is_of_another_source(origin):
        raise ScenebrushError(
            f"{source} would replace {target}, which was made from another file of that name. "
            "Choose another folder, or allow it with --replace."
        )
