"""Applying a recipe to many photos."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import scenebrush
from scenebrush.atomic import remove_abandoned
from scenebrush.datasets import ClassList
from scenebrush.datasets.folders import distinct_stems, named_files, photo_groups
from scenebrush.edits.copies import copies_among, is_export
from scenebrush.edits.exporting import MATTE_SUFFIX, export, export_suffix
from scenebrush.edits.kinds import Kinds
from scenebrush.edits.labelling import Labelled, Labeller, LazyModel, by_mask, by_model, by_own_labels
from scenebrush.edits.options import ExportOptions
from scenebrush.edits.recipe import Recipe
from scenebrush.edits.renderer import Renderer
from scenebrush.edits.stored import EditedReader, with_stored_edits
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size, read_photo
from scenebrush.progress import Progress, counted, silent
from scenebrush.projects.finding import ProjectFinder


class EditReport(NamedTuple):
    written: list[Path]
    not_found: dict[Path, list[str]]
    """For each photo that lacked a target, the titles of the edits that were skipped."""
    problems: list[str]
    """A message for each photo that failed."""
    origins: dict[Path, str]
    """For each photo that was labelled, where its labels came from."""

    def describe_origins(self) -> list[str]:
        counts = Counter(self.origins.values()).items()
        return [f"Used {origin} for {count:,} photo{'s' * (count > 1)}." for origin, count in counts]


def edit_photos(
    inputs: Path | str | Sequence[Path | str],
    output: Path | str,
    recipe: Recipe,
    model: scenebrush.Model | None = None,
    *,
    mask: Path | str | None = None,
    classes: ClassList | None = None,
    fallback: scenebrush.Model | None = None,
    labeller: Labeller | None = None,
    network: LazyModel = lambda: None,
    finder: ProjectFinder | None = None,
    options: ExportOptions | None = None,
    progress: Progress = silent,
    left_out: Callable[[Path, Path], None] = lambda copy, original: None,
) -> EditReport:
    """Write an edited copy of each photo, and of each in a folder, to the folder `output`.

    Each photo starts with the edits that its project holds for it. Labels come from the file `mask` with its
    `classes`, from `model` or from `labeller`. With none, a photo has the labels of its dataset or
    project, or else of `fallback`. Nothing is hidden by the texton starter's guess: `network` is asked for a
    better model.

    A photo that has none of the recipe's targets is not written. Nor is a folder's edited copy of one of its
    own photos edited again: `left_out` is told of each.
    """
    output, options = Path(output), options or ExportOptions()
    inputs = [inputs] if isinstance(inputs, Path | str) else inputs
    groups, named = [], {Path(path).resolve() for path in inputs}
    found = [group for path in inputs for group in _photos_in(Path(path), output)]
    for folder, files in found:
        copies = copies_among(files, progress) if len(files) > 1 else {}
        groups.append((folder, [file for file in files if file not in copies]))
        for copy, original in copies.items():
            if copy.resolve() not in named:
                left_out(copy, original)
    photos = named_files(groups)
    _check(photos, output, recipe, model, mask)
    finder = finder or ProjectFinder()
    if mask:
        labeller = by_mask(Path(mask), classes)
    elif labeller is None:
        hidden = recipe.hidden
        labeller = by_model(model, hidden) if model else by_own_labels(fallback, hidden, network, finder)
    remove_abandoned(output)
    others = EditedReader()
    originals = {path.resolve() for _, files in found for path in files}
    report = EditReport([], {}, [], {})
    stems = distinct_stems([str(name) for name in photos.values()])
    for path, stem in counted(zip(photos, stems, strict=True), "Editing", len(photos), progress):
        try:
            photo = read_photo(path)
            edited = with_stored_edits(finder, path, photo)
            rest = recipe.beyond(edited and edited.recipe)
            if edited and not rest.edits:
                labelled = Labelled(edited.labels, edited.classes, None, "your labels")
            else:
                labelled = labeller(path, photo)
            labels, known, kinds, report.origins[path] = labelled
            _check_known(rest, known, path, kinds)
            renderer = Renderer(photo, labels, known, kinds, others)
            if missing := renderer.missing(rest):
                report.not_found[path] = [edit.title(known) for edit in missing]
                if len(missing) == sum(edit.enabled for edit in recipe.edits):
                    continue
            if edited:
                renderer = Renderer(edited.photo, edited.relabel(labels, known), known, kinds, others)
            suffix = export_suffix(renderer.photo, recipe, path, options.format)
            target = output / (stem if stem.endswith(suffix) else stem + suffix)
            if target.resolve() in originals:
                raise ScenebrushError(
                    f"{target} is an original, which is never replaced. Choose another folder."
                )
            report.written.extend(export(renderer, rest, target, path, options, unedited=photo))
        except ScenebrushError as error:
            report.not_found.pop(path, None)
            report.problems.append(str(error) if path.name in str(error) else f"{path}: {error}")
    return report


def _photos_in(path: Path, output: Path) -> list[tuple[Path, list[Path]]]:
    """Folders and their photos, leaving out what earlier runs wrote."""
    if not path.exists():
        raise ScenebrushError(f"There is no photo or folder {path}.")
    if not path.is_dir():
        return [(path.parent, [path])]
    output = output.resolve()
    holds_output = path.resolve() in output.parents

    def is_result(photo: Path) -> bool:
        beneath = holds_output and photo.resolve().is_relative_to(output)
        return (beneath or photo.name.endswith(MATTE_SUFFIX)) and is_export(photo)

    groups = [
        (folder, [each for each in photos if not is_result(each)]) for folder, photos in photo_groups(path)
    ]
    if not any(photos for _, photos in groups):
        raise ScenebrushError(f"There are no photos in {path}.")
    return groups


def _check(
    photos: dict[Path, Path], output: Path, recipe: Recipe, model: scenebrush.Model | None, mask: object
) -> None:
    """Fail before the first photo for what would fail on all."""
    if output.is_file():
        raise ScenebrushError(f"{output} is not a folder.")
    if model and mask:
        raise ScenebrushError("Give a model or a mask, not both.")
    if len(photos) > 1 and mask:
        raise ScenebrushError("A mask belongs to one photo. Give one photo, or a model for many.")
    for number, edit in enumerate(recipe.edits, 1):
        if len(photos) > 1 and not edit.is_general:
            raise ScenebrushError(
                f"Edit {number} ({edit.title()}) picks an object or has strokes, so it fits only its own "
                "photo. For many photos, switch it off or apply it to the whole class, and save the recipe."
            )
    if model:
        _check_known(recipe, model.classes, "the model")
    for edit in recipe.edits:
        if edit.enabled and edit.photo:
            image_size(edit.photo)


def _check_known(recipe: Recipe, classes: ClassList, owner: object, kinds: Kinds | None = None) -> None:
    for target in (edit.target for edit in recipe.edits if edit.enabled):
        for place, name in enumerate(target.classes):
            if not target.changed(classes=name, keys=target.keys[place : place + 1]).ids(classes, kinds):
                raise ScenebrushError(
                    f'There is no class "{name}" for {owner}. The classes are: {", ".join(classes.names)}.'
                )
