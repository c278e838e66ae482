"""Draw the before-and-after pictures of docs/edit.md from the sample photos."""

from pathlib import Path

import numpy as np
import PIL.Image

from scenebrush import Dataset, Edit, Recipe, read_photo
from scenebrush.edits import Renderer, Target

DOCS = Path(__file__).parent
SAMPLES = Dataset.open(DOCS.parent / "sample_data")
WIDTH = 480


def edit(effect: str, target: str | Target, photo: Path | None = None, **settings: float) -> Edit:
    return Edit(effect=effect, target=target, photo=photo, settings=settings)


GALLERY = {
    "gradient": ("lakeside-palace", [edit("gradient", "sky", stops=1.3), edit("tint", "sky")]),
    "new-sky": ("palace-square", [edit("replace_sky", "sky", SAMPLES.photos_folder / "horses.jpg")]),
    "season": ("canyon-river", [edit("season", "vegetation"), edit("clarity", "water")]),
    "erase": ("cows", [edit("erase", Target(classes="animal", point=(330, 280)))]),
    "blur": ("dog", [edit("blur_background", "animal")]),
    "colour-pop": ("pagoda", [edit("colour_pop", "building")]),
    "cut-out": ("dog", [edit("cut_out", "animal")]),
    "pixelate": ("horses", [edit("pixelate", "animal", size=30)]),
}


def on_chequers(pixels: np.ndarray) -> PIL.Image.Image:
    squares = np.uint8(200 + 55 * ((np.indices(pixels.shape[:2]) // 10).sum(axis=0) % 2))
    layers = (PIL.Image.fromarray(layer).convert("RGBA") for layer in (squares, pixels))
    return PIL.Image.alpha_composite(*layers).convert("RGB")


def main() -> None:
    for name, (stem, edits) in GALLERY.items():
        path = SAMPLES.photos_folder / f"{stem}.jpg"
        renderer = Renderer(read_photo(path), SAMPLES.read_mask(path), SAMPLES.classes)
        height, width = renderer.photo.pixels.shape[:2]
        size = round(height * WIDTH / width), WIDTH
        pair = [on_chequers(renderer.preview(recipe, size)) for recipe in (Recipe(), Recipe(edits=edits))]
        gap = np.full((size[0], 4, 3), 255, np.uint8)
        picture = PIL.Image.fromarray(np.hstack([pair[0], gap, pair[1]]))
        picture.save(DOCS / "images" / f"edit-{name}.jpg", quality=80)


if __name__ == "__main__":
    main()
