"""Saving an edited photo."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenebrush.arrays import Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets.text import folded
from scenebrush.edits.copies import mark_for, mark_of
from scenebrush.edits.light import averaged
from scenebrush.edits.options import ExportOptions
from scenebrush.edits.recipe import Recipe
from scenebrush.edits.renderer import Renderer
from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo
from scenebrush.images.metadata import SOFTWARE, exported_exif
from scenebrush.images.raw import is_raw
from scenebrush.images.writing import FORMATS, format_of, write_photo
from scenebrush.images.xmp import exported_xmp
from scenebrush.progress import Progress, counted, silent
from scenebrush.scaling import size_of

MATTE_SUFFIX = ".matte.png"


def export(
    renderer: Renderer,
    recipe: Recipe,
    path: Path | str,
    original: Path | str | None = None,
    options: ExportOptions | None = None,
    progress: Progress = silent,
    *,
    replace: bool = False,
    unedited: Photo | None = None,
) -> list[Path]:
    """Write the result in the format of `path`'s suffix, and its matte if asked. Returns the files written.

    `original` is never written. Without `replace`, nor is any file but an export of the same photo: that
    of the renderer, or `unedited` if the renderer's has edits already.
    """
    path, options = Path(path), options or ExportOptions()
    format_ = format_of(path.suffix)
    if format_ is None:
        raise ScenebrushError(f"Cannot write {path}: its suffix must be that of {', '.join(FORMATS)}.")
    if format_ == "jpeg" and _cuts_out(recipe):
        raise ScenebrushError(f"Cannot write a cut-out to {path}: JPEG has no transparency. Choose png.")
    paths = [path, path.with_suffix(MATTE_SUFFIX)][: 1 + options.matte]
    sources = [Path(source) for source in (original, *(edit.photo for edit in recipe.edits)) if source]
    mark = mark_for(unedited or renderer.photo)
    for target in paths:
        check_target(target, sources, replace, mark)
    photos = [renderer.render(recipe, progress)]
    if options.matte:
        photos.append(Photo(_joint_matte(renderer, recipe)))
    for target, photo in counted(zip(paths, photos, strict=True), "Saving", len(paths), progress):
        finished = _with_metadata(_shrunk(photo, options.long_side), options, mark)
        with atomic_write(target) as file:
            write_photo(file, finished, format_ if target == path else "png", options.quality)
    return paths


def export_suffix(photo: Photo, recipe: Recipe, original: Path | str, format: str | None = None) -> str:
    """That of `format`. By default the original's, or PNG for a cut-out and where depth would be lost."""
    suffix = Path(original).suffix
    own = format_of(suffix)
    if format:
        return suffix if format == own else FORMATS[format][0]
    if _cuts_out(recipe):
        return suffix if own == "png" else ".png"
    fits = photo.pixels.dtype == np.uint8 and (photo.alpha is None or own != "jpeg")
    if own in ("png", "tiff") or (own and fits):
        return suffix
    return ".tif" if is_raw(Path(original)) else ".png"


def _cuts_out(recipe: Recipe) -> bool:
    return any(edit.enabled and edit.effect == "cut_out" for edit in recipe.edits)


def check_target(path: Path, sources: Iterable[Path], may_replace: bool, mark: str = SOFTWARE) -> None:
    """Refuse to write over a source or, unless `may_replace`, over a file whose EXIF lacks our `mark`."""
    for folder in path.resolve().parents:
        if folded(folder.name) == "masks" and (folder.parent / "classes.txt").exists():
            raise ScenebrushError(f"{folder} holds a dataset's own masks. Choose another folder.")
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in sources):
        raise ScenebrushError(f"{path} is the original, which is never replaced. Choose another place.")
    if not may_replace and mark_of(path) != mark:
        raise ScenebrushError(
            f"{path} is not an earlier version of this picture, and would be replaced. Choose another place."
        )


def _joint_matte(renderer: Renderer, recipe: Recipe) -> Mask:
    joint = np.zeros(size_of(renderer.photo.pixels), np.uint8)
    for index, edit in enumerate(recipe.edits):
        if edit.is_active:
            np.maximum(joint, renderer.matte(recipe, index), out=joint)
    return joint


def _with_metadata(photo: Photo, options: ExportOptions, software: str) -> Photo:
    exif = exported_exif(
        photo.exif, size_of(photo.pixels), options.keep_location, options.keep_owner, software
    )
    return replace(
        photo, exif=exif, xmp=exported_xmp(photo.xmp, photo.iptc, options.keep_location, options.keep_owner)
    )


def _shrunk(photo: Photo, long_side: int | None) -> Photo:
    """Colours count by their alpha, so that what is transparent leaves no fringe."""
    height, width = size_of(photo.pixels)
    if not long_side or long_side >= max(height, width):
        return photo
    scale = long_side / max(height, width)
    size = max(1, round(height * scale)), max(1, round(width * scale))
    if photo.alpha is None:
        return replace(photo, pixels=averaged(photo.pixels, size))
    opacity = photo.alpha.astype(np.float32)[..., None]
    alpha = averaged(opacity, size)
    colours = averaged(np.multiply(np.atleast_3d(photo.pixels), opacity), size) / np.maximum(alpha, 1e-6)
    pixels = np.rint(colours).reshape(size + photo.pixels.shape[2:]).astype(photo.pixels.dtype)
    return replace(photo, pixels=pixels, alpha=np.rint(alpha[..., 0]).astype(photo.alpha.dtype))
