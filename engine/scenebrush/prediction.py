"""Labelling many photos into a folder of masks."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scenebrush.datasets import ClassList, find_photos, mask_names, write_mask
from scenebrush.datasets.classes import folded
from scenebrush.datasets.folders import photos_folder, relative_name
from scenebrush.datasets.masks import PREDICTION_TAG
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_image
from scenebrush.images.header import open_picture
from scenebrush.models.model import Model
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent


def predict(
    model: Model, inputs: Path | str | Sequence[Path | str], output: Path | str, progress: Progress = silent
) -> tuple[list[Path], list[str]]:
    """Write a mask for each photo, and for each in a folder, laid out like `masks/`, and `classes.txt`.

    Returns the masks written, and a message for each photo that failed. The rest are done all the same.
    """
    output = Path(output)
    photos = _named_photos([Path(path) for path in ([inputs] if isinstance(inputs, Path | str) else inputs)])
    targets = [output / name for name in mask_names(photos.values())]
    _check_output(output, targets, model.classes)

    def label(job: tuple[Path, Path]) -> str | None:
        photo, target = job
        try:
            labels = model.label(read_image(photo))
            if not (output / "classes.txt").exists():
                model.classes.write(output / "classes.txt")
            write_mask(target, labels, model.classes, photo_name=photo.name, predicted=True)
        except ScenebrushError as error:
            return str(error)
        return None

    results = list(
        counted(imap(label, zip(photos, targets, strict=True)), "Labelling", len(photos), progress)
    )
    written = [target for target, problem in zip(targets, results, strict=True) if problem is None]
    return written, [problem for problem in results if problem]


def _named_photos(inputs: Sequence[Path]) -> dict[Path, Path]:
    """Each photo with its path within its input. If two have the same, their folders tell them apart."""
    named: dict[Path, Path] = {}
    for path in inputs:
        if not path.exists():
            raise ScenebrushError(f"There is no photo or folder {path}.")
        folder = photos_folder(path) if path.is_dir() else path.parent
        photos = find_photos(folder) if path.is_dir() else [path]
        photos = [photo for photo in photos if photo.suffix != ".png" or not _is_prediction(photo)]
        if not photos:
            raise ScenebrushError(f"There are no photos in {path}.")
        named |= {Path(os.path.abspath(photo)): Path(relative_name(photo, folder)) for photo in photos}  # noqa: PTH100
    if named and max(Counter(folded(str(name)) for name in named.values()).values()) > 1:
        common = os.path.commonpath(list(named))
        return {photo: photo.relative_to(common) for photo in named}
    return named


def _check_output(output: Path, targets: Sequence[Path], classes: ClassList) -> None:
    """Only earlier predictions may be replaced: never a dataset's truth, and never a photo."""
    for folder in {above for target in targets for above in target.resolve().parents}:
        if folded(folder.name) in ("masks", "images") and (folder.parent / "classes.txt").exists():
            raise ScenebrushError(
                f"{folder} holds a dataset's own {folded(folder.name)}. Write predictions to another folder."
            )
    if output.is_file():
        raise ScenebrushError(f"{output} is not a folder.")
    legend = output / "classes.txt"
    if legend.exists() and ClassList.read(legend).names != classes.names:
        raise ScenebrushError(
            f"{legend} lists other classes than the model's. Write predictions to another folder."
        )
    for target in targets:
        if target.exists() and not _is_prediction(target):
            raise ScenebrushError(
                f"{target} is not an earlier prediction, and would be replaced. Choose another folder."
            )


def _is_prediction(path: Path) -> bool:
    with suppress(ScenebrushError), open_picture(path) as picture:
        return PREDICTION_TAG in picture.info
    return False
