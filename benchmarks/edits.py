"""Time from a slider to the preview, and of an export, on a 24-megapixel photo."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
import PIL.Image
from PIL import ImageEnhance, ImageFilter

from harness import table
from scenebrush import Box, Dataset, read_image, read_photo
from scenebrush.arrays import Mask
from scenebrush.edits import EFFECTS, Edit, Recipe, Renderer, export
from scenebrush.scaling import resize_image, resize_mask
from scenebrush_labeler.locations import SAMPLES

SIZE, SCREEN = (4000, 6000), (1000, 1500)
PHOTO, NEW_SKY = "lakeside-palace.jpg", "horses.jpg"
THREE = Recipe(
    edits=[
        Edit(effect="exposure", target="sky", settings={"stops": -1}),
        Edit(effect="saturation", target="water"),
        Edit(effect="blur_background", target="building"),
    ]
)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def drag(renderer: Renderer, recipe: Recipe, index: int, box: Box | None = None) -> str:
    """Move one edit's first slider over its range."""
    edit, times = recipe.edits[index], []
    slider = EFFECTS[edit.effect].sliders[0]
    renderer.preview(recipe, SCREEN, box)
    for value in np.linspace(slider.low, slider.high, 22)[1:-1]:
        edits = [each.with_setting(slider.name, value) if each is edit else each for each in recipe.edits]
        times.append(seconds(lambda edits=edits: renderer.preview(Recipe(edits=edits), SCREEN, box)))
    return f"{1000 * median(times):.0f} / {1000 * max(times):.0f}"


def sliders(renderer: Renderer) -> Iterator[tuple[str, str]]:
    for name, effect in EFFECTS.items():
        if effect.sliders and name not in ("erase", "red_eye"):
            target = "building" if name in ("blur_background", "colour_pop", "pixelate") else "sky"
            photo = SAMPLES / "images" / NEW_SKY if effect.needs_photo else None
            recipe = Recipe(edits=[Edit(effect=name, target=target, photo=photo)])
            yield recipe.edits[0].title(), drag(renderer, recipe, 0)
    yield "Last of three edits", drag(renderer, THREE, 2)
    yield "First of three edits", drag(renderer, THREE, 0)
    yield "Last of three edits, at 100%", drag(renderer, THREE, 2, Box.whole(SCREEN).moved(900, 900))


def pillow_export(source: Path, labels: Mask, ids: list[int], target: Path) -> None:
    """The same three edits on 8 bits, through hard masks, with a Gaussian blur."""
    picture = PIL.Image.open(source)
    changes = (
        lambda picture: ImageEnhance.Brightness(picture).enhance(0.73),
        lambda picture: ImageEnhance.Color(picture).enhance(1.3),
        lambda picture: picture.filter(ImageFilter.GaussianBlur(27)),
    )
    masks = (labels == ids[0], labels == ids[1], labels != ids[2])
    for change, mask in zip(changes, masks, strict=True):
        picture = PIL.Image.composite(change(picture), picture, PIL.Image.fromarray(mask))
    picture.save(target, quality=95, subsampling=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not used: the photo is an enlarged sample")
    parser.parse_args()
    samples = Dataset.open(SAMPLES)
    small, classes = samples.photos_folder / PHOTO, samples.classes
    labels = resize_mask(samples.read_mask(small), SIZE)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "large.jpg")
        grain = np.random.default_rng(0).integers(0, 5, (*SIZE, 1), np.uint8)
        PIL.Image.fromarray(resize_image(read_image(small), SIZE).clip(0, 250) + grain).save(
            source, quality=92
        )
        renderer = Renderer(read_photo(source), labels, classes)
        table([f"Slider to a preview of {SCREEN[1]}x{SCREEN[0]}", "Median / worst, ms"], sliders(renderer))

        def from_file(recipe: Recipe, labels: Mask = labels) -> None:
            export(Renderer(read_photo(source), labels, classes), recipe, Path(scratch, "out.jpg"), source)

        hidden = labels.copy()
        hidden[2200:3750, 2200:3750] = classes.id_of("person")
        erase = Recipe(edits=[Edit(effect="erase", target="person", settings={"margin": 0})])
        ids = [classes.id_of(edit.target.classes[0]) for edit in THREE.edits]
        jobs = {
            "Three edits, JPEG to JPEG, mattes included": lambda: from_file(THREE),
            "Three edits after their preview, to JPEG": lambda: export(
                renderer, THREE, Path(scratch, "out.jpg")
            ),
            "Three edits after their preview, to PNG": lambda: export(
                renderer, THREE, Path(scratch, "out.png")
            ),
            "Baseline: Pillow with hard masks": lambda: pillow_export(
                source, labels, ids, Path(scratch, "p.jpg")
            ),
            "Erase a tenth, JPEG to JPEG": lambda: from_file(erase, hidden),
        }
        table(
            ["Export", "Seconds"],
            ((name, f"{min(seconds(job), seconds(job)):.2f}") for name, job in jobs.items()),
        )


if __name__ == "__main__":
    main()
