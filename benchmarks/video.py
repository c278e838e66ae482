"""CamVid val as a video: speed, flicker, labels carried forward, and memory over 3,000 frames."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, pairwise
from pathlib import Path

import av
import numpy as np

import scenebrush
from harness import data_folder, pairs, run_scenebrush, scores, table
from scenebrush.arrays import UNLABELLED, Image, Mask
from scenebrush.evaluation.metrics import Confusion
from scenebrush.video import Video, carried_scores

LABELLED_EVERY = 10


def write_video(path: Path, images: Sequence[Image], count: int) -> Path:
    """H.264, forwards and backwards until there are `count` frames."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 15, {"crf": "16", "preset": "veryfast"})
        stream.cctx.height, stream.cctx.width = images[0].shape[:2]
        for image in islice(cycle([*images, *images[-2:0:-1]]), count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image)))
        container.mux(stream.encode())
    return path


def wrong_changes(labels: Sequence[Mask], truths: Sequence[Mask]) -> float:
    """Of the pixels whose true label stays from one frame to the next, the share whose label changes."""
    stays = [(old == new) & (new != UNLABELLED) for old, new in pairwise(truths)]
    return float(np.mean([old != new for old, new in pairwise(labels)], where=stays))


def labelling(model: scenebrush.Model, video: Path, truths: Sequence[Mask]) -> Iterator[list[str]]:
    images, classes = [frame.image for frame in Video(video).frames()], len(model.classes)
    scenebrush.predict(model, write_video(video.with_stem("warm"), images, 5), video.parent / "masks")
    start = time.perf_counter()
    alone = [model.label(image) for image in images]
    middle = time.perf_counter()
    files, _ = scenebrush.predict(model, video, video.parent / "masks")
    ours, theirs = len(images) / (time.perf_counter() - middle), len(images) / (middle - start)
    speeds = f"{ours:.0f}, from file to files", f"{theirs:.0f}, frame by frame in memory"
    yield ["Frames a second", *speeds, f"{ours / theirs:.1f}x"]
    both = [scenebrush.read_mask(file, model.classes) for file in files], alone
    ours, theirs = (wrong_changes(labels, truths) for labels in both)
    yield ["Wrong label changes", f"{ours:.2%}", f"{theirs:.2%}, frame by frame", f"{ours / theirs:.2f}x"]
    confusions = (Confusion.between(np.vstack(truths), np.vstack(labels), classes) for labels in both)
    yield ["Global / class average / mean IoU", *map(scores, confusions), ""]


def carrying(model: scenebrush.Model, frames: Sequence[tuple[Image, Mask]]) -> Iterator[list[str]]:
    """Each frame between two labelled ones gets its labels from the earlier. No label counts as wrong."""
    errors: dict[str, list[float]] = {}
    for number, (image, truth) in enumerate(frames):
        if number % LABELLED_EVERY == 0:
            labelled = chained = helped = image, truth
            continue

        def carry(source: tuple[Image, Mask], helper: scenebrush.Model | None, to: Image = image) -> Mask:
            carried = carried_scores(*source, to, model.classes)
            return scenebrush.segment(to, helper, classes=model.classes, carried=carried).labels

        chained, helped = (image, carry(chained, None)), (image, carry(helped, model))
        ways = {
            "copied": labelled[1],
            "frame to frame, no model": chained[1],
            "frame to frame, with the model": helped[1],
            "in one step, no model": carry(labelled, None),
        }
        for way, labels in ways.items():
            errors.setdefault(way, []).append(np.mean(labels != truth, where=truth != UNLABELLED))
    copied = np.mean(errors.pop("copied"))
    for way, shares in errors.items():
        error = np.mean(shares)
        yield [
            f"Error of carried labels, {way}",
            f"{error:.2%}",
            f"{copied:.2%}, copied",
            f"{error / copied:.2f}x",
        ]


def memory(model: Path, images: Sequence[Image]) -> Iterator[list[object]]:
    for count in (300, 3000):
        video = write_video(model.with_name(f"{count}.mp4"), images, count)
        run = run_scenebrush("predict", model, video, "-o", model.parent / "long", "--overlay")
        yield [count, f"{run.seconds:.1f} s", f"{1000 * run.gigabytes:.0f} MB"]


def main() -> None:
    data = data_folder(__doc__)
    model = scenebrush.train(scenebrush.Dataset.open(data / "camvid/train"), "quick")
    frames = pairs(scenebrush.Dataset.open(data / "camvid/val"))
    images, truths = zip(*frames, strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        video = write_video(Path(scratch, "val.mp4"), images, len(images))
        rows = *labelling(model, video, truths), *carrying(model, frames)
        table(["CamVid val, `quick` model", "Scenebrush", "Baseline", "Ratio"], rows)
        model.save(Path(scratch, "model"))
        titles = ["Frames, `predict --overlay`", "Whole process", "Peak memory"]
        table(titles, memory(Path(scratch, "model"), images))


if __name__ == "__main__":
    main()
