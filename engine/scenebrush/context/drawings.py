"""Drawing the search maps of many photos into a folder."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import PIL.Image
from PIL.PngImagePlugin import PngInfo

from scenebrush.atomic import atomic_write
from scenebrush.context.photos import files_in, read_small, top_folder
from scenebrush.context.search import SearchModel
from scenebrush.datasets.folders import distinct_stems, named_files
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size
from scenebrush.images.header import open_picture
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent

_SUFFIX = ".search.png"
_DRAWING_TAG = "Scenebrush search map"


class Drawn(NamedTuple):
    file: Path
    drawing: Path
    inside: tuple[int, int]
    """The likeliest (x, y) in the photo, in its pixels."""
    beyond: tuple[int, int]
    """The likeliest (x, y) outside it."""
    chances: dict[str, float]
    """As `SearchMap.directions`."""


def draw_searches(
    model: SearchModel,
    inputs: Path | str | Sequence[Path | str],
    output: Path | str,
    progress: Progress = silent,
) -> tuple[list[Drawn], list[str]]:
    """Write `NAME.search.png` for each photo, and for each in a folder. Only earlier drawings are replaced.

    Also returns a message for each file that failed; the rest are done all the same.
    """
    if Path(output).is_file():
        raise ScenebrushError(f"{output} is not a folder.")
    groups, problems = [], []
    for path in map(Path, [inputs] if isinstance(inputs, Path | str) else inputs):
        try:
            photos = [photo for photo in files_in(path) if not _is_drawing(photo)]
            groups.append((top_folder(path) if path.is_dir() else path.parent, photos))
        except ScenebrushError as error:
            problems.append(str(error))
    if not (named := named_files(groups)):
        return [], problems or ["The inputs hold only earlier drawings."]
    stems = distinct_stems([str(name) for name in named.values()])

    def draw(job: tuple[Path, str]) -> Drawn | str:
        try:
            return _draw(model, job[0], Path(output, job[1] + _SUFFIX))
        except ScenebrushError as error:
            return str(error)

    jobs = zip(named, stems, strict=True)
    results = list(counted(imap(draw, jobs), "Searching", len(stems), progress))
    drawn = [result for result in results if isinstance(result, Drawn)]
    return drawn, problems + [result for result in results if isinstance(result, str)]


def _draw(model: SearchModel, photo: Path, target: Path) -> Drawn:
    if target.exists() and not _is_drawing(target):
        raise ScenebrushError(f"{target} is not an earlier drawing, and would be replaced.")
    image, (height, width) = read_small(photo), image_size(photo)
    found = model.search(image)
    text = PngInfo()
    text.add_text(_DRAWING_TAG, ascii(model.name))
    with atomic_write(target) as file:
        PIL.Image.fromarray(found.draw(image, model.name)).save(file, "PNG", pnginfo=text, compress_level=1)
    inside, beyond = ((int(x * width // 1), int(y * height // 1)) for x, y in map(found.best, (False, True)))
    return Drawn(photo, target, inside, beyond, found.directions())


def _is_drawing(path: Path) -> bool:
    if path.name.endswith(_SUFFIX):
        with suppress(ScenebrushError), open_picture(path) as picture:
            return _DRAWING_TAG in picture.info
    return False
