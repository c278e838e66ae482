"""CVAT's "Segmentation mask 1.1": the VOC layout, zipped, with a label map. CVAT goes by colour."""

import shutil
from pathlib import Path

import PIL.Image

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList, LabelClass
from scenebrush.datasets.classes import VOID_COLOUR
from scenebrush.datasets.colours import free_colour
from scenebrush.datasets.mask_file import BLACK
from scenebrush.datasets.text import write_text
from scenebrush.errors import ScenebrushError
from scenebrush.formats import voc
from scenebrush.formats.legend import CVAT_VOID
from scenebrush.formats.source import Source
from scenebrush.formats.target import Target

WRITES = ("cvat.zip",)

read = voc.read


def recognises(source: Source) -> bool:
    return any(path.name == "labelmap.txt" for path in source.files(".txt")) and voc.recognises(source)


def write(target: Target) -> None:
    classes, table = voc.background_first(target)
    classes = _recoloured(target, classes)
    labels = _labels(target, classes)
    folder = target.folder / "layout"
    void = _unused(CVAT_VOID, labels)
    void_note = f'Unlabelled pixels have the label "{void}", which the CVAT task needs too'

    def save_mask(path: Path, mask: Mask) -> None:
        if mask.max() == UNLABELLED:
            target.report.note(void_note)
        # Void is declared as one more label, and has the palette's next colour.
        picture = PIL.Image.fromarray(mask.clip(max=len(classes)))
        picture.putpalette(classes.palette().tobytes())
        with atomic_write(path) as file:
            picture.save(file, "PNG")

    voc.write_layout(target, folder, table, save_mask)
    entries = list(zip(labels, (each.colour for each in classes), strict=True))
    entries += [(void, VOID_COLOUR)] * (void_note in target.report.notes)
    lines = [f"{label}:{red},{green},{blue}::\n" for label, (red, green, blue) in entries]
    write_text(folder / "labelmap.txt", "# label:color_rgb:parts:actions\n" + "".join(lines))
    classes.write(folder / "classes.txt")
    try:
        shutil.make_archive(str(target.folder / "cvat"), "zip", folder)
    except UnicodeEncodeError as error:
        raise ScenebrushError(f"A zip cannot hold the name {error.object!a}. Rename that photo.") from error
    shutil.rmtree(folder)


def _recoloured(target: Target, classes: ClassList) -> ClassList:
    """Only the background is black, and no two labels share a colour."""
    result = [LabelClass(classes[0].name, BLACK)]
    for id_, each in enumerate(classes[1:], 1):
        taken = {VOID_COLOUR, *(earlier.colour for earlier in result)}
        if each.colour in taken:
            each = LabelClass(each.name, free_colour(id_, taken | {other.colour for other in classes}))
            target.report.note("Classes got new colours, as CVAT needs each to have its own", each.name)
        result.append(each)
    return ClassList(result)


def _labels(target: Target, classes: ClassList) -> list[str]:
    """Names that a label map can hold: there a colon ends the name and # starts a comment."""
    labels = ["background"]
    for name in classes.names[1:]:
        labels.append(_unused(("_" if name.startswith("#") else "") + name.replace(":", "_"), labels))
    for name, label in zip(classes.names, labels, strict=True):
        if name != label:
            target.report.note("Classes have other names in labelmap.txt", f'"{name}" is "{label}"')
    return labels


def _unused(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "_"
    return name
