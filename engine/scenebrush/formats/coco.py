"""COCO: one JSON file of polygons or run lengths. It is streamed both ways, so its size costs no memory."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from math import ceil, floor
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, TextIO

import ijson
import numpy as np
from pycocotools.mask import frPyObjects
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints, ValidationError

from scenebrush.arrays import UNLABELLED, Box
from scenebrush.datasets import ClassList, Colour
from scenebrush.datasets.folders import stem_of
from scenebrush.datasets.text import not_utf8
from scenebrush.errors import ScenebrushError
from scenebrush.formats.pairing import check_fits
from scenebrush.formats.report import counted
from scenebrush.formats.run_lengths import Counts, counts_of, decompressed, paint
from scenebrush.formats.source import FILES_SNIFFED, Contents, Item, Labels, Source, has_key, validated
from scenebrush.formats.target import Sample, Target
from scenebrush.images import image_size

WRITES = ("images", "annotations.json", "train.json", "val.json")

_FIRST_ID = 1  # CVAT takes the category 0 for "no label", and Ultralytics subtracts 1.
_SPECK = 20
_LONGEST_OUTLINE = 5_000_000
_Byte = Annotated[int, Field(ge=0, le=255)]


class _Record(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)


class _Category(_Record):
    id: int
    name: str
    color: tuple[_Byte, _Byte, _Byte] | Any = Field(None, union_mode="left_to_right")


class _Photo(_Record):
    id: str
    file_name: Annotated[str, StringConstraints(strip_whitespace=False)]
    height: int | None = None
    width: int | None = None


class _RunLengths(_Record):
    counts: str | list[Annotated[int, Field(ge=0, lt=2**32)]]
    size: tuple[int, int]


class _Reference(_Record):
    image_id: str
    category_id: int | None = None


class _Annotation(_Reference):
    segmentation: list[list[float]] | _RunLengths


class _Boxed(_Reference):
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


def recognises(source: Source) -> bool:
    return any(map(_is_coco, source.files(".json")[:FILES_SNIFFED]))


def read(source: Source) -> Contents:
    paths = list(filter(_is_coco, source.files(".json")))
    paths = [path for path in paths if path == source.root / "annotations.json"] or paths
    source.find_legend(paths)
    categories = {
        path: sorted(
            (validated(_Category, each, path) for each in _stream(path, "categories")),
            key=lambda each: each.id,
        )
        for path in paths
    }
    colours: dict[str, Colour | None] = {
        each.name: each.color if isinstance(each.color, tuple) else None
        for found in categories.values()
        for each in found
    }
    classes = ClassList.coloured(list(colours.items()), source.path, fitting=True)
    items = []
    for number, (path, found) in enumerate(categories.items()):
        if found:
            ids = {each.id: classes.names.index(each.name) for each in found}
            items += _items(source, path, ids, source.unpacked(f"{number}.jsonl"))
    source.report.note("Instances of a class were merged")
    return Contents(classes, items, source.photos())


def write(target: Target) -> None:
    target.classes.write(target.folder / "classes.txt")
    categories = [
        {"id": id_ + _FIRST_ID, "name": each.name, "supercategory": "", "color": each.colour}
        for id_, each in enumerate(target.classes)
    ]
    specks = 0
    with ExitStack() as stack:
        files = {
            name: _Writer(stack.enter_context((target.folder / f"{name}.json").open("w", encoding="ascii")))
            for name in (["annotations", "train", "val"] if target.split else ["annotations"])
        }
        for number, sample in enumerate(target.samples, 1):
            name, (height, width) = sample.save_photo(target.folder / "images"), sample.mask.shape
            chosen = [files[each] for each in ("annotations", sample.split) if each]
            for annotation in _annotations(sample, target.per_class):
                specks += annotation["area"] < _SPECK
                text = json.dumps({"id": files["annotations"].count + 1, "image_id": number, **annotation})
                for file in chosen:
                    file.add(text)
            for file in chosen:
                file.images.append({"id": number, "file_name": name, "height": height, "width": width})
        for file in files.values():
            file.finish(categories)
    if specks and not target.per_class:
        target.report.note(
            f"Each connected region is an annotation, including {counted(specks, 'speck')} of under {_SPECK} "
            "pixels, which an instance trainer takes for objects"
        )


class _Writer:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.images: list[dict] = []
        self.count = 0
        file.write('{"info": {}, "licenses": [], "annotations": [')

    def add(self, annotation: str) -> None:
        self._file.write(f"{',' * bool(self.count)}\n{annotation}")
        self.count += 1

    def finish(self, categories: list[dict]) -> None:
        self._file.write(
            f'\n],\n"images": {json.dumps(self.images)},\n"categories": {json.dumps(categories)}}}\n'
        )


def _annotations(sample: Sample, per_class: bool) -> Iterator[dict]:
    size = list(sample.mask.shape)
    for id_ in sample.ids():
        for left, top, pixels in sample.regions(id_, connected=not per_class):
            counts = counts_of(left, top, pixels, sample.mask.shape)
            text = frPyObjects({"counts": counts, "size": size}, *size)["counts"].decode()
            yield {
                "category_id": id_ + _FIRST_ID,
                "iscrowd": 0,
                "area": int(counts[1::2].sum()),
                "bbox": [left, top, *pixels.shape[::-1]],
                "segmentation": {"size": size, "counts": text},
            }


def _is_coco(path: Path) -> bool:
    return has_key(path, "images", "annotations", "categories")


def _stream(path: Path, key: str) -> Iterator[Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            without_mark = SimpleNamespace(read=lambda size: file.read(size).encode())  # ijson wants bytes.
            yield from ijson.items(without_mark, f"{key}.item", use_float=True)
    except UnicodeDecodeError as error:
        raise not_utf8(path) from error
    except (ijson.JSONError, OSError) as error:
        raise ScenebrushError(f"Cannot read {path} as JSON: {' '.join(str(error).split())}") from error


def _items(source: Source, path: Path, ids: dict[int, int], spool: Path) -> list[Item]:
    """Annotations come in any order, so they wait in `spool`, and each photo has the offsets of its own."""
    photos = [validated(_Photo, each, f"{path}, an image") for each in _stream(path, "images")]
    offsets: dict[str, list[int]] = defaultdict(list)
    boxes: dict[str, list[Sequence[float]]] = defaultdict(list)
    with spool.open("wb") as file:
        for each in _stream(path, "annotations"):
            reference = validated(_Reference, each, f"{path}, an annotation")
            if "segments_info" in each:
                raise ScenebrushError(f"{path} is panoptic. Convert it to COCO's detection format first.")
            if each.get("segmentation"):
                if reference.image_id not in offsets:
                    source.progress(f"Reading {path.name}", min(len(offsets), len(photos)), len(photos))
                offsets[reference.image_id].append(file.tell())
                file.write(_line(each, path))
            else:
                source.report.note("Annotations with only a box were left out", f"id {each.get('id')}")
                with suppress(ValidationError):
                    boxes[reference.image_id].append(_Boxed.model_validate(each).bbox)
    source.progress(f"Reading {path.name}", len(photos), len(photos))
    if not offsets:
        source.report.problems.append(f"{path} has no polygons or run lengths.")
        return []
    for stray in sorted(offsets.keys() - {photo.id for photo in photos}):
        source.report.problems.append(
            f"{path} has annotations for the image {stray}, which it does not list."
        )
    items = []
    folder = source.name_of(path).removesuffix(path.name)
    for photo in photos:
        name, origin = photo.file_name, f"{photo.file_name} in {path}"
        draw = partial(_draw, origin, photo, ids, spool, offsets[photo.id], boxes[photo.id])
        items.append(Item(origin, [folder + name, name, stem_of(name), name.strip()], draw))
    return items


def _line(annotation: dict, path: Path) -> bytes:
    try:
        return json.dumps(annotation).encode() + b"\n"
    except RecursionError:
        raise ScenebrushError(f"{path} has an annotation that is nested too deeply.") from None


def _draw(
    origin: str,
    record: _Photo,
    ids: dict[int, int],
    spool: Path,
    offsets: list[int],
    boxes: list[Sequence[float]],
    photo: Path,
) -> Labels:
    height, width = image_size(photo)
    height, width = record.height or height, record.width or width
    check_fits(origin, (height, width), photo)
    regions = []
    with spool.open("rb") as file:
        for offset in offsets:
            file.seek(offset)
            annotation = validated(_Annotation, json.loads(file.readline()), origin)
            if annotation.category_id not in ids:
                raise ScenebrushError(
                    f"{origin} uses the category {annotation.category_id}, which is not listed."
                )
            regions.append((_parts(origin, annotation, height, width), ids[annotation.category_id]))
    columns = np.full(height * width, UNLABELLED, np.uint8)
    # COCO has no order. Painting the largest first keeps a tie on its wearer.
    for parts, id_ in sorted(regions, key=lambda region: -sum(counts[1::2].sum() for counts in region[0])):
        for counts in parts:
            paint(columns, counts, id_)
    ignored = np.zeros((height, width), np.bool_) if boxes else None
    for left, top, across, down in boxes:  # Something is in there, so it is not "none of these".
        box = Box(floor(left), floor(top), floor(left) + ceil(across) + 1, floor(top) + ceil(down) + 1)
        assert ignored is not None
        ignored[box.clipped(Box.whole(ignored.shape)).slices] = True
    return Labels(np.ascontiguousarray(columns.reshape(width, height).T), ignored, frozenset(ids.values()))


def _parts(origin: str, annotation: _Annotation, height: int, width: int) -> list[Counts]:
    shape = annotation.segmentation
    if isinstance(shape, list):
        if any(len(each) % 2 or not np.abs(each).max(initial=0) <= 10 * max(height, width) for each in shape):
            raise ScenebrushError(f"{origin} has a polygon with an odd or far-off coordinate.")
        polygons = [each for each in shape if len(each) >= 6]
        # pycocotools walks the outline, and ends the process if that does not fit in memory.
        if any(np.abs(np.subtract(each[2:], each[:-2])).sum() > _LONGEST_OUTLINE for each in polygons):
            raise ScenebrushError(
                f"{origin} has a polygon whose outline is over {_LONGEST_OUTLINE:,} pixels."
            )
        encoded = frPyObjects(polygons, height, width) if polygons else []
        return [decompressed(each["counts"]) for each in encoded]
    counts = decompressed(shape.counts) if isinstance(shape.counts, str) else np.array(shape.counts, np.int64)
    if shape.size != (height, width) or counts.sum(dtype=float) != height * width or counts.min() < 0:
        raise ScenebrushError(f"{origin} has run lengths that do not cover its {width}x{height} pixels.")
    return [counts]
