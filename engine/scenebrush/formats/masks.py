"""Plain masks: a picture of ids or colours for each photo."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

from scenebrush.arrays import UNLABELLED
from scenebrush.datasets import ClassList, Colour
from scenebrush.datasets.classes import VOID_COLOUR, hex_colour
from scenebrush.datasets.folders import stem_of
from scenebrush.datasets.mask_file import BLACK, MaskFile
from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.mask_writing import write_truth
from scenebrush.datasets.masks import Coding, shared_coding, truth_of
from scenebrush.datasets.matching import Claim, match
from scenebrush.datasets.renumbering import with_keys_of
from scenebrush.errors import ScenebrushError
from scenebrush.formats.pairing import MASK_FOLDER, PHOTO_FOLDER
from scenebrush.formats.project import is_project, read_project
from scenebrush.formats.source import FILES_SNIFFED, Contents, Item, Labels, Source
from scenebrush.formats.target import Target
from scenebrush.images.fingerprint import fingerprint_of

WRITES = ("images", "masks")

_MASK_SUFFIX = re.compile(
    r"[_.-](gt(fine|coarse)_(labelids|color)|gt|masks?|labels?|seg(mentation)?)$|(?-i:_L)$", re.IGNORECASE
)
_CITYSCAPES_EXTRA = re.compile(r"_gt(Fine|Coarse)_(color|instance\w*Ids|labelTrainIds)\.png$")


def recognises(source: Source) -> bool:
    return is_project(source) or bool(_find_masks(source))


def read(source: Source) -> Contents:
    if contents := read_project(source):
        return contents
    masks = _find_masks(source)
    if not masks:
        raise ScenebrushError(
            f"Found no masks in {source.root}. If it holds only masks, give the folder of their photos."
        )
    names = {mask.name for mask in masks}
    excluded = set(masks)
    photos = [
        photo
        for photo in source.photos()
        if photo not in excluded and not _CITYSCAPES_EXTRA.search(photo.name)
    ]
    masks = [mask for mask in masks if not _is_second_copy(mask.name, names)]
    source.find_legend(masks)
    if source.destination_classes and not source.legend:
        source.report.note(
            "No file of classes was given or found, so the masks were read with the dataset's classes"
        )
    classes = source.legend or source.destination_classes or _surveyed(source, masks)
    recorded = next(filter(None, (read_header(mask).classes for mask in masks[:FILES_SNIFFED])), None)
    return read_masks(source, masks, photos, with_keys_of(recorded, classes) if recorded else classes)


def read_masks(source: Source, masks: list[Path], photos: list[Path], classes: ClassList) -> Contents:
    """The contents of any format whose labels are mask files."""
    if source.destination and source.root.is_relative_to(source.destination) and _overlaps(source):
        raise ScenebrushError(
            f"Importing would mix the masks of {source.root} with new ones. Choose another folder."
        )

    @cache
    def coding() -> Coding | None:
        return shared_coding(masks, classes) or ("ids" if source.unlabelled else None)

    def read_one(path: Path, photo: Path) -> Labels:
        file = MaskFile.read(path)
        if file.snapped:
            source.report.note("JPEG masks were rounded to black and white", path.name)
        made_for = headers[path].record.photo
        if made_for and path not in photo_of and not made_for.is_picture(photo):
            raise ScenebrushError(f"{path} was made for another picture than {photo}.")
        return Labels.of(truth_of(file, classes, coding))

    candidates, by_name = photos or sorted(source.destination_photos), defaultdict(list)
    for photo in candidates:
        by_name[photo.stem].append(photo)
    headers = {path: read_header(path) for path in masks}
    claims = {
        path: Claim(by_name[path.stem], each.record.photo, each.owner or "")
        for path, each in headers.items()
        if each.record.photo
    }
    known = match(claims, candidates).files
    photo_of, items = {path: photo for photo, path in known.items()}, []
    for path in masks:
        stem, read = stem_of(source.name_of(path)), partial(read_one, path)
        items.append(Item(str(path), [stem, _MASK_SUFFIX.sub("", stem)], read, photo=photo_of.get(path)))
    return Contents(classes, items, photos)


def write(target: Target) -> None:
    target.classes.write(target.folder / "classes.txt")
    for sample in target.samples:
        name = sample.save_photo(target.folder / "images" / sample.split)
        path = target.folder / "masks" / sample.split / f"{sample.stem}.png"
        photo = fingerprint_of(target.folder / "images" / sample.split / name)
        write_truth(path, sample.truth, target.classes, photo_name=Path(name).name, photo=photo, style="grey")


def _overlaps(source: Source) -> bool:
    """Whether a dataset round the source would take its masks for its own, or for photos."""
    assert source.destination is not None
    inside = source.root.relative_to(source.destination).parts
    return not inside or inside[0] in WRITES or not (source.destination / "images").is_dir()


def _find_masks(source: Source) -> list[Path]:
    """Pictures in a folder named for masks, else with a suffix like `_GT`, else PNGs beside JPEGs.

    A folder of nothing but masks is known by the photos that were given, or that the dataset has.
    """
    pictures = {path: source.name_of(path).split("/")[:-1] for path in source.pictures()}
    images = source.images if source.images and not source.root.is_relative_to(source.images) else None
    if images:
        pictures = {path: folders for path, folders in pictures.items() if not path.is_relative_to(images)}
    in_masks = [path for path, folders in pictures.items() if "masks" in folders[:1]]
    in_folder = [path for path, folders in pictures.items() if _named_for_masks(folders)]
    stems = {path.stem for path in (source.photos() if source.images else pictures)}
    suffixed = [path for path in pictures if _MASK_SUFFIX.search(path.stem)]
    if in_masks or in_folder or any(_MASK_SUFFIX.sub("", path.stem) in stems for path in suffixed):
        return in_masks or in_folder or suffixed
    if images or source.root.name == "masks":
        return list(pictures)
    jpegs = {path.with_suffix("") for path in pictures if path.suffix.lower() in (".jpg", ".jpeg")}
    beside = [path for path in pictures if path.suffix.lower() == ".png" and path.with_suffix("") in jpegs]
    if beside and _looks_like_mask(beside[0]):
        return beside
    ours = {photo.stem for photo in source.destination_photos if photo not in pictures}
    named = (
        path for path in pictures if {path.stem, _MASK_SUFFIX.sub("", path.stem), stem_of(path.stem)} & ours
    )
    return list(pictures) if any(map(_looks_like_mask, islice(named, 1))) else []


def _looks_like_mask(path: Path) -> bool:
    with suppress(ScenebrushError):
        return len(MaskFile.read(path).colours) < 64  # A photo has more.
    return False


def _named_for_masks(folders: list[str]) -> bool:
    telling = [each for each in folders if MASK_FOLDER.fullmatch(each) or PHOTO_FOLDER.fullmatch(each)]
    return bool(telling and MASK_FOLDER.fullmatch(telling[-1]))


def _is_second_copy(name: str, names: set[str]) -> bool:
    """Cityscapes has several masks for a photo, of which `labelIds` is the one to read."""
    match = _CITYSCAPES_EXTRA.search(name)
    return bool(match and (match[2] != "color" or name.replace("_color.", "_labelIds.") in names))


def _surveyed(source: Source, masks: list[Path]) -> ClassList:
    """Classes for masks that come with no legend: one for each id up to the highest, or for each colour."""
    highest, coloured = 0, False
    colours: set[Colour] = set()
    for done, path in enumerate(masks):
        source.progress("Looking for classes", done, len(masks))
        with suppress(ScenebrushError):  # It is named when it is imported.
            file = MaskFile.read(path)
            highest = max([highest, *(id_ for id_ in file.ids.values() if id_ != UNLABELLED)])
            coloured |= file.coloured
            colours.update(() if file.indexed else file.colours.values())
    source.progress("Looking for classes", len(masks), len(masks))
    source.report.note("No file of classes was given or found, so classes are named by their values")
    if coloured:
        colours -= {VOID_COLOUR, BLACK} if source.unlabelled else {VOID_COLOUR}
        named = [(f"colour {hex_colour(each)[1:]}", each) for each in sorted(colours)]
        return ClassList.coloured(named, source.root)
    return ClassList.named(f"class {id_}" for id_ in range(highest + 1))
