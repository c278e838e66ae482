"""labelme: a JSON file of shapes beside each photo. Later shapes cover earlier ones."""

import base64
import json
import math
import posixpath
from functools import partial
from io import BytesIO
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import numpy as np
import PIL.Image
from PIL.ImageDraw import ImageDraw
from pydantic import BaseModel, ConfigDict, Field

from scenebrush.arrays import UNLABELLED
from scenebrush.atomic import atomic_write
from scenebrush.datasets.classes import is_background
from scenebrush.datasets.folders import stem_of
from scenebrush.datasets.text import read_text, write_text
from scenebrush.errors import ScenebrushError
from scenebrush.formats.legend import LABELME_VOID
from scenebrush.formats.pairing import check_fits
from scenebrush.formats.source import FILES_SNIFFED, Contents, Item, Labels, Source, has_key, validated
from scenebrush.formats.target import Target
from scenebrush.images import PHOTO_SUFFIXES, image_size
from scenebrush.images.header import check_size

WRITES = ("images",)

_LINE_WIDTH, _POINT_RADIUS = 10, 5  # As labelme draws them.
_Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class _Shape(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    label: str = Field(min_length=1)
    points: list[tuple[_Coordinate, _Coordinate]]
    shape_type: (
        Literal[
            "polygon",
            "rectangle",
            "oriented_rectangle",
            "circle",
            "line",
            "linestrip",
            "point",
            "points",
            "mask",
        ]
        | None
    ) = None
    mask: str | None = None


class _File(BaseModel):
    shapes: list[_Shape]
    imagePath: str | None = None
    imageData: str | None = None
    imageHeight: int | None = None
    imageWidth: int | None = None


def recognises(source: Source) -> bool:
    return any(has_key(path, "shapes", "imageData") for path in source.files(".json")[:FILES_SNIFFED])


def read(source: Source) -> Contents:
    paths, photos = source.files(".json"), source.photos()
    source.find_legend(paths)
    stems = {photo.stem for photo in photos}
    names: set[str] = set()
    items = []
    ids: dict[str, int] = {}
    for done, path in enumerate(paths):
        source.progress("Looking for classes", done, len(paths))
        if path.stem not in stems and not has_key(path, "shapes", "imageData"):
            continue
        with source.report.attempt():
            file, name = _load(path), source.name_of(path)
            stated = PureWindowsPath(file.imagePath or path.stem)
            embedded = None
            if file.imageData and not {path.stem, stated.stem} & stems:
                embedded = _unpack(source, path, file.imageData, stated.suffix)
            names.update(shape.label for shape in file.shapes)
            # A copied or renamed file keeps a stale imagePath, so a photo of its own name comes first.
            guesses = [posixpath.join(posixpath.dirname(name), stated.as_posix()), stem_of(name)]
            guesses = guesses if stated.stem == path.stem else guesses[::-1]
            items.append(Item(str(path), guesses, partial(_draw, path, ids), embedded))
    source.progress("Looking for classes", len(paths), len(paths))
    names.discard(LABELME_VOID)
    if not source.legend and not source.unlabelled and not any(map(is_background, names)):
        names.add("background")
    classes = source.classes_named(sorted(names, key=lambda name: (not is_background(name), name)))
    ids.update({name: id_ for id_, name in enumerate(classes.names)} | {LABELME_VOID: UNLABELLED})
    return Contents(classes, items, photos, has_void=False)


def write(target: Target) -> None:
    target.classes.write(target.folder / "classes.txt")
    for sample in target.samples:
        folder = target.folder / "images" / sample.split
        name = sample.save_photo(folder)
        labels = {id_: target.classes[id_].name for id_ in sample.ids() if id_ != target.classes.background}
        if sample.void().any():
            labels[UNLABELLED] = LABELME_VOID
            target.report.note(f"Unlabelled pixels are shapes named {LABELME_VOID}")
        shapes = [
            _mask_shape(label, *region)
            for id_, label in labels.items()
            for region in sample.regions(id_, connected=not target.per_class and id_ != UNLABELLED)
        ]
        height, width = sample.mask.shape
        contents: dict = {
            "version": "5.5.0",
            "flags": {},
            "shapes": shapes,
            "imagePath": posixpath.basename(name),
        }
        contents |= {"imageData": None, "imageHeight": height, "imageWidth": width}
        write_text(folder / f"{sample.stem}.json", json.dumps(contents, indent=1))


def _mask_shape(label: str, left: int, top: int, pixels: np.ndarray) -> dict:
    png = BytesIO()
    PIL.Image.fromarray(pixels.view(np.uint8)).save(png, "PNG")
    corners = [[left, top], [left + pixels.shape[1] - 1, top + pixels.shape[0] - 1]]
    shape = {"label": label, "points": corners, "group_id": None, "description": "", "shape_type": "mask"}
    return shape | {"flags": {}, "mask": base64.b64encode(png.getvalue()).decode()}


def _load(path: Path) -> _File:
    try:
        return validated(_File, json.loads(read_text(path)), path)
    except (ValueError, RecursionError) as error:
        raise ScenebrushError(f"{path} is not valid JSON: {error}.") from error


def _unpack(source: Source, path: Path, encoded: str, suffix: str) -> Path:
    suffix = suffix if suffix.lower() in PHOTO_SUFFIXES else ".jpg"
    photo = source.embedded_folder / (stem_of(source.name_of(path)) + suffix)
    try:
        with atomic_write(photo) as file:
            file.write(base64.b64decode(encoded))
    except ValueError as error:
        raise ScenebrushError(f"{path} has damaged imageData.") from error
    return photo


def _draw(path: Path, ids: dict[str, int], photo: Path) -> Labels:
    file = _load(path)
    height, width = image_size(photo)
    height, width = file.imageHeight or height, file.imageWidth or width
    check_fits(str(path), (height, width), photo)
    canvas = PIL.Image.new("L", (width, height), UNLABELLED)
    ignored = PIL.Image.new("1", canvas.size)
    for number, shape in enumerate(file.shapes, 1):
        try:
            _draw_shape(canvas, shape, ids[shape.label])
            if shape.label == LABELME_VOID:
                _draw_shape(ignored, shape, 1)
        except (ValueError, TypeError, OSError, SyntaxError) as error:
            raise ScenebrushError(
                f'{path}: shape {number}, "{shape.label}", is damaged ({error}).'
            ) from error
    return Labels(np.array(canvas), np.array(ignored))


def _draw_shape(canvas: PIL.Image.Image, shape: _Shape, value: int) -> None:
    draw, points = ImageDraw(canvas), shape.points
    match shape.shape_type:
        case "mask":
            with PIL.Image.open(BytesIO(base64.b64decode(shape.mask or "")), formats=["PNG"]) as picture:
                check_size("A mask shape", picture.height, picture.width)
                pixels = PIL.Image.fromarray(np.asarray(picture.convert("L")) > 0)
            (left, top), _ = points
            canvas.paste(value, (int(left), int(top)), pixels)
        case "rectangle":
            xs, ys = zip(*points, strict=True)
            draw.rectangle((min(xs), min(ys), max(xs), max(ys)), value, value)
        case "circle" | "point" | "points":
            radius = math.dist(*points) if shape.shape_type == "circle" else _POINT_RADIUS
            for x, y in points[:1] if shape.shape_type == "circle" else points:
                draw.ellipse((x - radius, y - radius, x + radius, y + radius), value, value)
        case "line" | "linestrip":
            draw.line(points, value, _LINE_WIDTH)
        case _:
            draw.polygon(points * 2 if len(points) == 1 else points, value, value)
