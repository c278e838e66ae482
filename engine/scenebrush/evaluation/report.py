"""An evaluation as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Iterable
from html import escape
from pathlib import Path

import numpy as np
import PIL.Image

from scenebrush.arrays import Image, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import Dataset
from scenebrush.datasets.classes import hex_colour
from scenebrush.evaluation import drawings
from scenebrush.evaluation.evaluate import Evaluation, compare, percent
from scenebrush.images.header import refuse_to_replace_photo
from scenebrush.interaction.suggest import entropy_of
from scenebrush.models.model import Model
from scenebrush.scaling import resize_image, resize_mask, size_of, size_within

_WORST_SHOWN = 8
_PICTURE_PIXELS = 320 * 240
_HEAD = """<!doctype html><meta charset="utf-8"><title>Scenebrush evaluation</title>
<style>
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em }
td, th { padding: 2px 12px 2px 0; text-align: right } td:first-child, th:first-child { text-align: left }
svg { font-size: 12px; fill: currentColor; max-width: 100%; height: auto }
figure { display: inline-block; margin: 0 8px 16px 0; vertical-align: top }
figure img { width: 260px; display: block }
i { display: inline-block; width: .8em; height: .8em; margin: 0 .3em } span { white-space: nowrap }
</style>"""


def write_report(model: Model, dataset: Dataset, evaluation: Evaluation, path: Path | str) -> None:
    worst = sorted(evaluation.accuracies, key=evaluation.accuracies.__getitem__)[:_WORST_SHOWN]
    known = np.flatnonzero(model.knows(model.classes)).tolist()
    page = [
        _HEAD,
        f"<h1>Evaluation on {escape(dataset.root.resolve().name)}</h1>",
        _table((), evaluation.headlines()),
        *(f"<p>Left out: {escape(problem)}</p>" for problem in evaluation.problems),
        *(
            f"<p>The model does not know, so always gets wrong: {escape(name)}</p>"
            for name in evaluation.unknown
        ),
        "<h2>Classes</h2>",
        _table(("Class", "Pixels", "Accuracy", "IoU"), evaluation.class_rows()),
        "<h2>Confusion</h2><p>Each row is a true class: the percentage of its pixels given each label.</p>",
        drawings.confusion_matrix(evaluation.confusion, evaluation.classes.names),
        "<h2>The worst photos</h2><p>Dark has none of the dataset's classes.<p>",
        *(
            f'<span><i style="background:{hex_colour(one.colour)}"></i>{escape(one.name)}</span>'
            for one in dataset.classes
        ),
        *(_photo_row(model, dataset, photo, evaluation.accuracies[photo]) for photo in worst),
        "<h2>Learning curve</h2><p>The boosted filters alone, on the cells drawn for training.</p>",
        drawings.learning_curve(model.curve),
        "<h2>Layout filters</h2><p>The rectangles round a pixel (the cross) that move each "
        "class's score most: green for, red against. Sizes are in pixels of the working scale.</p>",
        *(_figure(model.classes[label].name, drawings.layout_filters(model, label)) for label in known),
    ]
    with atomic_write(refuse_to_replace_photo(Path(path))) as file:
        file.write("\n".join(page).encode(errors="replace"))


def _photo_row(model: Model, dataset: Dataset, photo: Path, accuracy: float) -> str:
    image, truth, labels = compare(model, dataset, photo)
    small = resize_image(image, size_within(_PICTURE_PIXELS, image.shape))
    doubt = (255 * entropy_of(np.exp(model.scores(image, keep=False)))).astype(np.uint8)

    def overlay(mask: Mask) -> Image:
        mask = resize_mask(mask, size_of(small))
        blended = (0.3 * small + 0.7 * dataset.classes.palette()[mask]).astype(np.uint8)
        return np.where(mask[..., None] >= len(dataset.classes), small // 3, blended)

    pictures = {
        "photo": small,
        "truth": overlay(truth),
        "labels": overlay(labels),
        "uncertainty (white is unsure)": resize_image(doubt, size_of(small)),
    }
    figures = "".join(_figure(title, _picture(pixels)) for title, pixels in pictures.items())
    return f"<h3>{escape(dataset.name_of(photo))}: {percent(accuracy)}</h3><div>{figures}</div>"


def _picture(pixels: Image) -> str:
    encoded = io.BytesIO()
    PIL.Image.fromarray(pixels).save(encoded, "JPEG", quality=85)
    return f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}">'


def _figure(caption: str, markup: str) -> str:
    return f"<figure><figcaption>{escape(caption)}</figcaption>{markup}</figure>"


def _table(titles: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{title}</th>" for title in titles)
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>"
