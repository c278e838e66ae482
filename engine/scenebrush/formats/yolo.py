"""YOLO-seg: a text file of polygons for each photo, in shares of its width and height, and `data.yaml`.

Ultralytics takes a point to the pixel it lies in and fills a polygon with its outline, the largest first.
"""

from functools import partial
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from scenebrush.arrays import UNLABELLED, Mask, blank_mask
from scenebrush.datasets.folders import stem_of
from scenebrush.datasets.text import read_lines, read_text, write_text
from scenebrush.errors import ScenebrushError
from scenebrush.formats.legend import LEGEND_NAMES
from scenebrush.formats.source import YAML_SUFFIXES, Contents, Item, Labels, Source, has_key, validated
from scenebrush.formats.target import Target
from scenebrush.images import image_size

WRITES = ("images", "labels", "data.yaml")

_ROUNDING = 0.01  # Of a pixel: a point on a pixel's edge, written with few digits, still falls in it.

_Polygon = tuple[int, NDArray[np.int32]]


class _Settings(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    names: list[str] | dict[int, str]


def recognises(source: Source) -> bool:
    files = _label_files(source)
    return bool(files) and bool(
        _settings_file(source) or "labels" in files[0].parts[len(source.root.parts) :]
    )


def read(source: Source) -> Contents:
    settings, paths = _settings_file(source), _label_files(source)
    source.find_legend(paths)
    if settings:
        names = _names(settings)
    elif source.legend:
        names = dict(enumerate(source.legend.names))
    else:
        raise ScenebrushError(
            f"{source.root} has no data.yaml that names the classes. Give a file of classes."
        )
    classes = source.classes_named(names.values())
    ids = {number: classes.names.index(name) for number, name in names.items()}
    items = [Item(str(path), [stem_of(source.name_of(path))], partial(_draw, path, ids)) for path in paths]
    return Contents(classes, items, source.photos(), has_void=False)


def write(target: Target) -> None:
    background, report = target.classes.background, target.report
    for sample in target.samples:
        sample.save_photo(target.folder / "images" / sample.split)
        polygons = [
            (id_, outline[:, 0])
            for id_ in sample.ids()
            if id_ != background
            for outline in _outlines(sample.mask == id_)
        ]
        size = np.array(sample.mask.shape[::-1])
        rows = [
            " ".join([str(id_), *(f"{share:.7f}" for share in ((_three_or_more(points) + 0.5) / size).flat)])
            + "\n"
            for id_, points in _largest_first(polygons)
        ]
        write_text(target.folder / "labels" / sample.split / f"{sample.stem}.txt", "".join(rows))
        drawn = _filled(polygons, sample.mask.shape)
        if sample.void().any():
            report.note("YOLO has no void, so unlabelled pixels count as background", sample.name)
        if ((drawn != sample.mask) & (drawn != UNLABELLED)).any():
            report.note("YOLO has no holes, so those that no other class fills were dropped", sample.name)
    settings: dict = {split: f"images/{split}" if target.split else "images" for split in ("train", "val")}
    settings["names"] = dict(enumerate(target.classes.names))
    write_text(target.folder / "data.yaml", yaml.safe_dump(settings, allow_unicode=True, sort_keys=False))
    target.classes.write(target.folder / "classes.txt")
    if not target.split:
        report.note("No photos were set aside for validation, so data.yaml validates on the training photos")


def _outlines(pixels: np.ndarray) -> list[np.ndarray]:
    """The outer border of every region, islands in holes included."""
    import cv2

    borders, family = cv2.findContours(pixels.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [border for border, (*_, parent) in zip(borders, family[0], strict=True) if parent < 0]


def _three_or_more(points: np.ndarray) -> np.ndarray:
    return np.resize(points, (max(len(points), 3), 2))


def _largest_first(polygons: list[_Polygon]) -> list[_Polygon]:
    import cv2

    return sorted(polygons, key=lambda polygon: -cv2.contourArea(polygon[1]))


def _filled(polygons: list[_Polygon], shape: tuple[int, ...]) -> Mask:
    import cv2

    mask = blank_mask(shape)
    for id_, points in _largest_first(polygons):
        cv2.fillPoly(mask, [points], [id_])
    return mask


def _draw(path: Path, ids: dict[int, int], photo: Path) -> Labels:
    shape = image_size(photo)
    polygons = []
    for number, line in read_lines(path):
        try:
            id_, *shares = map(float, line.split())
        except ValueError as error:
            raise ScenebrushError(
                f"{path}, line {number}: expected numbers between spaces ({error})."
            ) from error
        if id_ not in ids:
            raise ScenebrushError(f"{path}, line {number}: no class has the id {id_:g}.")
        if len(shares) < 6 or len(shares) % 2:
            found = "a detection box" if len(shares) == 4 else f"{len(shares)} coordinates"
            raise ScenebrushError(f"{path}, line {number}: expected a polygon, but found {found}.")
        if not all(-1 <= share <= 2 for share in shares):
            raise ScenebrushError(f"{path}, line {number}: coordinates are shares of the photo, from 0 to 1.")
        points = np.floor(np.reshape(shares, (-1, 2)) * shape[::-1] + _ROUNDING)
        polygons.append((ids[int(id_)], points.astype(np.int32)))
    return Labels(_filled(polygons, shape))


def _settings_file(source: Source) -> Path | None:
    return next((path for path in source.files(*YAML_SUFFIXES) if has_key(path, "names")), None)


def _names(path: Path) -> dict[int, str]:
    try:
        # The base loader keeps every value as text, so a class may be named "no" or "007".
        names = validated(_Settings, yaml.load(read_text(path), yaml.BaseLoader), path).names
    except (yaml.YAMLError, RecursionError) as error:
        raise ScenebrushError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    return dict(enumerate(names)) if isinstance(names, list) else dict(sorted(names.items()))


def _label_files(source: Source) -> list[Path]:
    """The text files in a `labels` folder or, failing that, those named as a photo is."""
    texts = [path for path in source.files(".txt") if path.name not in LEGEND_NAMES]
    in_folder = [path for path in texts if "labels" in path.parts[len(source.root.parts) :]]
    stems = {photo.stem for photo in source.photos()} if texts and not in_folder else set()
    return in_folder or [path for path in texts if path.stem in stems]
