"""Clicks, boxes and strokes helped by SAM and by DINOv2's features, beside plain SAM. Needs the extra."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from clicks import GOOD_IOU, OBJECT_CLICKS, Clock, clicks_needed, curve, ours
from harness import data_folder, link, pairs, table
from scenebrush import Box, Dataset, Model, Segmentation, read_mask, segment, train
from scenebrush.arrays import Image, Mask
from scenebrush.pretrained import cache
from scenebrush.pretrained.networks import SAM, device
from simulated_user import accuracy, next_click, object_iou

BOX_MARGIN = 5
TRAINING_PHOTOS, TEST_PHOTOS = 40, 15


class PlainSam:
    """SAM as the library runs it, in float32: all clicks so far and its previous mask, and no CRF."""

    @torch.inference_mode()
    def __init__(self, network: torch.nn.Module, image: Image) -> None:
        pixels = (cv2.resize(image, (1024, 1024)) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        pixels = torch.from_numpy(pixels).float().permute(2, 0, 1)[None].contiguous().to(device())
        self.ask = partial(network, image_embeddings=network.get_image_embeddings(pixels))
        self.size, self.points, self.kinds, self.previous = image.shape[1::-1], [], [], None

    @torch.inference_mode()
    def click(self, x: int, y: int, label: int) -> Mask:
        self.points.append([x * 1024 / self.size[0], y * 1024 / self.size[1]])
        self.kinds.append(label)
        answer = self.ask(
            input_points=torch.tensor([[self.points]], device=device()),
            input_labels=torch.tensor([[self.kinds]], device=device()),
            input_masks=self.previous,
            multimask_output=self.previous is None,
        )
        self.previous = answer.pred_masks[:, :, answer.iou_scores.argmax()]
        return self.mask(self.previous[0, 0])

    @torch.inference_mode()
    def box(self, box: Box) -> Mask:
        corners = torch.tensor([[box]]) * 1024 / torch.tensor(self.size * 2)
        return self.mask(
            self.ask(input_boxes=corners.to(device()), multimask_output=False).pred_masks[0, 0, 0]
        )

    def mask(self, logits: torch.Tensor) -> Mask:
        return (cv2.resize(logits.cpu().numpy(), self.size) > 0).view(np.uint8)


class Ours:
    def __init__(self, image: Image, model: Model | None = None, selector: str | None = None) -> None:
        self.start = partial(segment, image, model, classes=["background", "object"], selector=selector)
        self.click = ours(self.start(), unknown=0)

    def box(self, box: Box) -> Mask:
        segmentation = self.start()
        segmentation.select_box(box, "object")
        return segmentation.labels


def objects(name: str, method: Callable[[Image], Ours | PlainSam], dataset: Dataset) -> list[object]:
    photos, opening, clock = pairs(dataset), Clock(), Clock()
    method(photos[0][0][::-1]).click(5, 5, 1)
    curves, boxes = np.ones((len(photos), OBJECT_CLICKS + 1)), []
    for (image, truth), ious in zip(photos, curves, strict=True):
        selector, labels, ious[0] = opening.time(method, image), np.zeros_like(truth), 0
        for count in range(1, OBJECT_CLICKS + 1):
            labels = clock.time(selector.click, *next_click(labels, truth))
            ious[count] = object_iou(labels, truth)
            if ious[count] >= GOOD_IOU:
                break
        box = Box.around(truth == 1).grown(BOX_MARGIN).clipped(Box.whole(truth.shape))
        boxes.append(object_iou(selector.box(box), truth))
    return [
        name,
        clicks_needed(curves),
        f"{curves[:, 1].mean():.3f}",
        f"{np.mean(boxes):.3f}",
        opening,
        clock,
    ]


def strokes(name: str, model: Model | None, dataset: Dataset) -> list[object]:
    def iou(kind: str, photo: Path, image: Image, truth: Mask) -> float:
        segmentation = segment(image, model, classes=dataset.classes)
        segmentation.paint(read_mask(dataset.root / kind / f"{photo.stem}.png", dataset.classes))
        return object_iou(segmentation.labels, truth)

    photos = [(photo, *pair) for photo, pair in zip(dataset.photos, pairs(dataset), strict=True)]
    kinds = "strokes-sparse", "strokes-dense"
    return [name, *(f"{np.mean([iou(kind, *photo) for photo in photos]):.3f}" for kind in kinds)]


def scenes(name: str, test: Dataset, textons: Model, pretrained: Model) -> Iterator[list[object]]:
    def unguided(image: Image) -> Segmentation:
        segmentation = segment(image, pretrained)
        segmentation._likeness = None  # users have no reason to, so there is no option
        return segmentation

    new = [f"new {each}" for each in test.classes.names]
    methods = {
        ("none", "nothing"): partial(segment, classes=new),
        ("none", "DINOv2"): partial(segment, model=pretrained, classes=new),
        ("none", "SAM"): partial(segment, classes=new, selector="sam"),
        ("textons", "nothing"): partial(segment, model=textons),
        ("textons", "SAM"): partial(segment, model=textons, selector="sam"),
        ("pretrained", "nothing"): unguided,
        ("pretrained", "DINOv2"): partial(segment, model=pretrained),
        ("pretrained", "both"): partial(segment, model=pretrained, selector="sam"),
    }
    photos = some(pairs(test), TEST_PHOTOS)
    for titles, method in methods.items():
        clock, curves = Clock(), []
        for image, truth in photos:
            segmentation = method(image)
            curves.append(curve(segmentation.labels, ours(segmentation), truth, 10, accuracy, clock))
        yield [name, *titles, *(f"{100 * np.mean(curves, axis=0)[n]:.1f}" for n in (0, 1, 3, 5, 10)), clock]


def some(items: list, count: int) -> list:
    return [items[n * len(items) // count] for n in range(count)]


def small_models(dataset: Dataset, folder: Path) -> tuple[Model, Model]:
    """People click most while their model has seen few photos."""
    for photo in some(list(dataset.labelled()), TRAINING_PHOTOS):
        link(photo, folder / "images" / photo.name)
        link(dataset.masks_folder / f"{photo.stem}.png", folder / "masks" / f"{photo.stem}.png")
    shutil.copyfile(dataset.root / "classes.txt", folder / "classes.txt")
    few = Dataset.open(folder)
    return train(few, "quick"), train(few, "quick", features="pretrained")


def main() -> None:
    data = data_folder(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[cache.FOLDER_VARIABLE] = scratch
        folders = {"MSRC val": "msrc21", "CamVid val": "camvid"}
        models = {
            name: small_models(Dataset.open(data / folder / "train"), Path(scratch, folder))
            for name, folder in folders.items()
        }
        grabcut, (_, features) = Dataset.open(data / "grabcut"), models["MSRC val"]
        methods = {
            "SAM": partial(PlainSam, SAM.read()),
            'Scenebrush, `selector="sam"`': partial(Ours, selector="sam"),
            "Scenebrush, DINOv2 guiding": partial(Ours, model=features),
            "Scenebrush, nothing downloaded": Ours,
        }
        table(
            ["`grabcut`", "Clicks to 90% IoU", "IoU, one click", "IoU, a box", "Before a click", "A click"],
            (objects(name, method, grabcut) for name, method in methods.items()),
        )
        table(
            ["`grabcut`", "IoU, sparse strokes", "IoU, dense strokes"],
            (strokes(*row, grabcut) for row in (("DINOv2 guiding", features), ("Nothing downloaded", None))),
        )
        table(
            ["Data", "Model of the classes", "Guided by", "No click", "1", "3", "5", "10", "A click"],
            (
                row
                for name, folder in folders.items()
                for row in scenes(name, Dataset.open(data / folder / "val"), *models[name])
            ),
        )


if __name__ == "__main__":
    main()
