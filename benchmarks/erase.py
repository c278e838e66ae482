"""Erase against cv2.inpaint and PatchMatch on holes cut from real photos, and its time on 24 megapixels."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import patchmatch
import PIL.Image
import PIL.ImageOps

from harness import pairs, table
from scenebrush import UNLABELLED, Box, Dataset, read_image
from scenebrush.arrays import Flags, Floats, Image, Mask
from scenebrush.inpainting import inpaint
from scenebrush.lab import to_lab
from scenebrush.scaling import resize_image, resize_mask, size_of

SAMPLES = Path(__file__).parents[1] / "sample_data"
WINDOW = 8.0


class Case(NamedTuple):
    image: Image
    """Black in the hole."""
    hole: Flags
    labels: Mask
    """Unlabelled in the hole."""
    truth: Image


def cases(data: Path, folders: Sequence[Path], each: int) -> Iterator[Case]:
    """Evenly spaced photos, each with the outline of a real object, 4 to 10% of it, cut out at random."""
    rng = np.random.default_rng(0)
    outlines = [mask == 1 for _, mask in pairs(Dataset.open(data / "grabcut"))]
    for dataset in map(Dataset.open, folders):
        photos = dataset.labelled()
        for at in np.linspace(0, len(photos) - 1, each).astype(int):
            truth, labels = read_image(photos[at]), dataset.read_mask(photos[at])
            hole = placed(outlines[rng.integers(len(outlines))], size_of(truth), rng.uniform(0.04, 0.1), rng)
            yield Case(truth * ~hole[..., None], hole, np.where(hole, np.uint8(UNLABELLED), labels), truth)


def placed(outline: Flags, size: tuple[int, int], share: float, rng: np.random.Generator) -> Flags:
    outline = outline[Box.around(outline).slices]
    scale = min(np.sqrt(share * size[0] * size[1] / outline.sum()), *(0.9 * np.divide(size, outline.shape)))
    height, width = (round(side * scale) for side in outline.shape)
    top, left = rng.integers(size[0] - height), rng.integers(size[1] - width)
    hole = np.zeros(size, bool)
    hole[top : top + height, left : left + width] = resize_mask(outline.astype(np.uint8), (height, width))
    return hole


def statistics(image: Image) -> Floats:
    """Round each pixel: the mean colour, and the strength of detail in four directions at three scales."""
    lab = to_lab(image)
    maps = [cv2.GaussianBlur(lab, (0, 0), WINDOW)]
    for step in (1, 2, 4):
        lightness = cv2.GaussianBlur(lab[..., 0], (0, 0), step / 2)
        padded = np.pad(lightness, step, "reflect")
        for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1)):
            moved = np.roll(padded, (dy * step, dx * step), (0, 1))[step:-step, step:-step]
            maps.append(np.sqrt(cv2.GaussianBlur((lightness - moved) ** 2, (0, 0), WINDOW)))
    return np.dstack(maps)


def texture_distance(result: Image, case: Case) -> float:
    """In Lab units. Other grass scores well for grass; a blur, a seam or a wrong colour does not."""
    return float(np.linalg.norm(statistics(result) - statistics(case.truth), axis=2)[case.hole].mean())


def psnr(result: Image, case: Case) -> float:
    return float(cv2.PSNR(result[case.hole], case.truth[case.hole]))


def ours(case: Case, labelled: bool = True) -> Image:
    filled, _ = inpaint(case.image / np.float32(255), case.hole, case.labels if labelled else None)
    return np.rint(filled.clip(0, 1) * 255).astype(np.uint8)


def plain_patchmatch(case: Case, radius: int) -> Image:
    patchmatch.set_random_seed(0)
    return patchmatch.inpaint(case.image, case.hole, patch_size=radius)


METHODS: dict[str, Callable[[Case], Image]] = {
    "cv2.inpaint (Telea)": lambda case: cv2.inpaint(
        case.image, case.hole.view(np.uint8), 5, cv2.INPAINT_TELEA
    ),
    "PyPatchMatch, 7x7 patches": lambda case: plain_patchmatch(case, 3),
    "PyPatchMatch, 15x15 patches": lambda case: plain_patchmatch(case, 7),
    "Erase without labels": lambda case: ours(case, labelled=False),
    "Erase": ours,
}


def compare(holes: Sequence[Case], sheet: Path) -> None:
    results, seconds = {}, {}
    ours(holes[0])
    for name, method in METHODS.items():
        start = time.perf_counter()
        results[name] = [method(case) for case in holes]
        seconds[name] = (time.perf_counter() - start) / len(holes)
    distances = {name: np.array([*map(texture_distance, results[name], holes)]) for name in METHODS}
    table(
        [f"{len(holes)} holes", "Texture distance", "Holes where Erase is nearer", "PSNR", "Seconds a hole"],
        (
            [
                name,
                f"{distances[name].mean():.2f}",
                "" if name == "Erase" else (distances["Erase"] < distances[name]).sum(),
                f"{np.mean([*map(psnr, results[name], holes)]):.1f}",
                f"{seconds[name]:.2f}",
            ]
            for name in METHODS
        ),
    )
    rows = [
        np.hstack(
            [
                PIL.ImageOps.pad(PIL.Image.fromarray(image), (320, 240))
                for image in (case.truth, case.image, *filled)
            ]
        )
        for case, *filled in zip(holes, *results.values(), strict=True)
    ]
    PIL.Image.fromarray(np.vstack(rows)).save(sheet)
    print(f"\n{sheet} shows the photo, the hole, and the methods in the table's order.")


def time_large() -> None:
    size, dataset = (4000, 6000), Dataset.open(SAMPLES)
    photo = SAMPLES / "images" / "mountain-meadow.jpg"
    pixels = resize_image(read_image(photo), size) / np.float32(255)
    labels = resize_mask(dataset.read_mask(photo), size)
    hole = cv2.circle(np.zeros(size, np.uint8), (3000, 2200), 874, 1, cv2.FILLED).view(bool)
    start = time.perf_counter()
    inpaint(pixels, hole, labels)
    table(["24 megapixels", "Seconds"], [[f"Erase {hole.mean():.0%}", f"{time.perf_counter() - start:.1f}"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds msrc21/, camvid/ and grabcut/")
    parser.add_argument(
        "--sheet", type=Path, default=Path("erase-sheet.jpg"), help="the results side by side"
    )
    parser.add_argument("--tuning", action="store_true", help="the holes to tune on, not those to report")
    arguments = parser.parse_args()
    data = arguments.data
    folders = (
        [data / "msrc21/val", data / "camvid/train"] if arguments.tuning else [data / "msrc21/test", SAMPLES]
    )
    compare(list(cases(data, folders, 10)), arguments.sheet)
    time_large()


if __name__ == "__main__":
    main()
