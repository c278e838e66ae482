"""Scene context: places, camera tilt and active search, beside gist, thumbnails and a location prior.

The tilt and search tests are made of crops of CamVid frames. Crops of `train` frames are learnt from and
crops of `val` frames are judged, so no frame is on both sides.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
from scipy.stats import rankdata
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier

from harness import data_folder, pairs, table
from scenebrush import UNLABELLED, Dataset, read_image
from scenebrush.arrays import Image, Mask
from scenebrush.context import Describer, SearchModel, Tagger, classify, filtered, tagged_photos, train_tagger
from scenebrush.context.gabor import gabor_energy
from scenebrush.context.pairs import GRID
from scenebrush.context.textons import SIZES, SceneTextons, at_working_scale, cell_shares
from scenebrush.lab import to_lab
from scenebrush.parallel import each
from scenebrush.pretrained.networks import DINO


class Tagged(NamedTuple):
    images: list[Image]
    tags: np.ndarray


def shrunk(pixels: np.ndarray, height: int, width: int) -> np.ndarray:
    return cv2.resize(pixels.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)


def thumbnails(train: Tagged, images: list[Image]) -> np.ndarray:
    """The nearest neighbour among 32x24 colour thumbnails of equal brightness and contrast."""

    def describe(images: list[Image]) -> np.ndarray:
        points = np.array([shrunk(image, 24, 32).ravel() for image in images])
        return (points - points.mean(axis=1, keepdims=True)) / (points.std(axis=1, keepdims=True) + 1)

    return KNeighborsClassifier(1).fit(describe(train.images), train.tags).predict(describe(images))


def gists(train: Tagged, images: list[Image]) -> list[np.ndarray]:
    """Our Gabor bank's mean energy on a 4x4 grid, in 32 principal components."""

    def describe(image: Image) -> np.ndarray:
        return np.log1p(shrunk(gabor_energy(to_lab(at_working_scale(image))[..., 0].copy()), 4, 4)).ravel()

    points = [np.array(each(describe, some), np.float64) for some in (train.images, images)]
    return list(map(PCA(min(32, len(train.images)), random_state=0).fit(points[0]).transform, points))


def gist_mixtures(train: Tagged, images: list[Image]) -> np.ndarray:
    """Spherical Gaussians for each tag, one for about ten photos."""
    known, asked = gists(train, images)
    tags = np.unique(train.tags)
    mixtures = [
        GaussianMixture(-(-len(own) // 10), covariance_type="spherical", reg_covar=0.01, random_state=0).fit(
            own
        )
        for own in (known[train.tags == tag] for tag in tags)
    ]
    return tags[np.argmax([mixture.score_samples(asked) for mixture in mixtures], axis=0)]


def gist_neighbour(train: Tagged, images: list[Image]) -> np.ndarray:
    known, asked = gists(train, images)
    return KNeighborsClassifier(1).fit(known, train.tags).predict(asked)


def pair_likelihood(train: Tagged, images: list[Image]) -> np.ndarray:
    """The paper's classifier on our Gabor textons: a histogram of pairs at every displacement, a tag."""
    textons, size = SceneTextons.fit(train.images), SIZES["gabor"]

    def spectra(images: list[Image]) -> np.ndarray:
        cells = np.array(each(lambda image: cell_shares(textons.maps(image)[0], size, (GRID, GRID)), images))
        padded = (2 * GRID - 1,) * 2
        return np.fft.rfft2(cells.reshape(-1, GRID, GRID, size), padded, (1, 2))

    def pair_counts(spectra: np.ndarray) -> np.ndarray:
        products = spectra.conj().transpose(1, 2, 3, 0) @ spectra.transpose(1, 2, 0, 3)
        return np.fft.irfft2(products, (2 * GRID - 1,) * 2, (0, 1)).clip(0).ravel()

    known, tags = spectra(train.images), np.unique(train.tags)
    counts = np.array([pair_counts(known[train.tags == tag]) for tag in tags]) + 1e-3
    logs = np.log(counts / counts.sum(axis=1, keepdims=True))
    return tags[[np.argmax(logs @ pair_counts(one[None])) for one in spectra(images)]]


def ours(train: Tagged, images: list[Image], features: str) -> tuple[np.ndarray, np.ndarray]:
    """Frame by frame, and with the temporal filter."""
    describer = Describer.fit(train.images, features)
    tagger = Tagger.fit(describer, each(describer.describe, train.images), train.tags.tolist())
    chances = tagger.chances(each(describer.describe, images))
    return tuple(np.array(tagger.tags)[one.argmax(axis=1)] for one in (chances, filtered(chances)))


BASELINES = {
    "Thumbnails, nearest neighbour": thumbnails,
    "Gist, Gaussian mixtures": gist_mixtures,
    "Gist, nearest neighbour": gist_neighbour,
    "Texton pairs, the paper's likelihood": pair_likelihood,
}


def places(folder: Path) -> Tagged:
    photos = tagged_photos(folder)
    return Tagged(each(read_image, photos), np.array(list(photos.values())))


def tilted(dataset: Dataset) -> Tagged:
    """Three 192x144 crops a frame: one each from the top, middle and bottom third of where they can lie."""
    rng, crops = np.random.default_rng(0), []
    for image in map(read_image, dataset.photos):
        third = (image.shape[0] - 144) // 3
        for top in rng.integers(third, size=3) + third * np.arange(3):
            left = rng.integers(image.shape[1] - 191)
            crops.append(image[top : top + 144, left : left + 192].copy())
    return Tagged(crops, np.tile(["up", "straight", "down"], len(dataset.photos)))


def tagging_rows(data: Path) -> Iterator[list[str]]:
    walk, second_walk = places(data / "places/train"), places(data / "places/test")
    tilts = [tilted(Dataset.open(data / "camvid" / split)) for split in ("train", "val")]
    tests = [(walk, second_walk), (Tagged(walk.images[2::5], walk.tags[2::5]), second_walk), tilts]

    def right(tags: np.ndarray, test: Tagged) -> str:
        return f"{np.mean(tags == test.tags):.1%}"

    for name, method in BASELINES.items():
        yield [name, *(right(method(train, test.images), test) for train, test in tests)]
    for features in ("textons", "pretrained")[: 1 + DINO.is_ready()]:
        single, temporal = zip(*(ours(train, test.images, features) for train, test in tests), strict=True)
        yield [f"Scenebrush, {features}", *map(right, single, (test for _, test in tests))]
        yield ["... with the temporal filter", *(right(tags, second_walk) for tags in temporal[:2]), ""]


def speed_rows(data: Path) -> Iterator[list[str]]:
    tagger, _ = train_tagger(tagged_photos(data / "places/train"))
    with tempfile.TemporaryDirectory() as folder:
        for number, photo in enumerate(list(tagged_photos(data / "places/train")) * 5):
            PIL.Image.open(photo).resize((320, 240)).save(Path(folder, f"{number}.jpg"), quality=90)
        start = time.perf_counter()
        tagged, _ = classify(tagger, folder)
        yield ["320x240 JPEG files, decoding included", f"{len(tagged) / (time.perf_counter() - start):.0f}"]


class View(NamedTuple):
    image: Image
    truth: Mask
    """Of the view and half a view beyond each side, as far as the frame goes."""

    @property
    def own_truth(self) -> Mask:
        height, width = self.image.shape[:2]
        return self.truth[height // 2 :, width // 2 :][:height, :width]


def views(dataset: Dataset) -> list[View]:
    """Two crops a frame, half as high and half as wide as it, anywhere in it."""
    rng, crops = np.random.default_rng(0), []
    for image, truth in pairs(dataset) * 2:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        top, left = rng.integers((height + 1, width + 1))
        padded = np.pad(truth, ((height // 2,), (width // 2,)), constant_values=UNLABELLED)
        crop = image[top : top + height, left : left + width].copy()
        crops.append(View(crop, padded[top : top + 2 * height, left : left + 2 * width]))
    return crops


def one_point(flags: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    point = np.zeros_like(flags)
    point.flat[rng.permutation(np.flatnonzero(flags))[:1]] = True
    return point


def search_rows(data: Path) -> Iterator[list[str]]:
    """The share of the labelled area that is searched, best places first, before a random pixel of the class
    is found. The prior is also shown the truth beyond the training crops, which the models are not."""
    dataset = Dataset.open(data / "camvid/train")
    train, test = views(dataset), views(Dataset.open(data / "camvid/val"))
    textons = SceneTextons.fit([view.image for view in train])
    train_maps, test_maps = (each(textons.maps, [view.image for view in some]) for some in (train, test))
    grid, rng, results = test_maps[0].shape[1:], np.random.default_rng(0), []

    def shares(some: list[View], flags: Callable[[Mask], np.ndarray]) -> np.ndarray:
        return np.array([shrunk(flags(view.truth), *grid) for view in some])

    known_in_train, known = (shares(some, lambda truth: truth != UNLABELLED) for some in (train, test))
    for label, name in enumerate(dataset.classes.names):
        in_train, in_test = (shares(some, np.uint8(label).__eq__) for some in (train, test))
        prior = np.divide(
            *(cv2.GaussianBlur(one.sum(axis=0), (0, 0), 2) for one in (in_train, known_in_train))
        )
        masks = [view.own_truth == label for view in train]
        models = [
            SearchModel.fit(name, textons, zip(train_maps, marks, strict=True))
            for marks in ([one_point(mask, rng) for mask in masks], masks)
        ]
        found = [[model.search_textons(maps) for maps in test_maps] for model in models]
        methods = [[prior] * len(test), *([one.chances for one in some] for some in found)]
        areas = [(known > 0.5) & part for part in (found[0][0].inside, ~found[0][0].inside)]
        results.append([searched(scores, in_test, area) for area in areas for scores in methods])
        yield [name, *(f"{share:.1%}" for share in results[-1])]
    yield ["Mean", *(f"{share:.1%}" for share in np.mean(results, axis=0))]


def searched(scores: list[np.ndarray], truths: np.ndarray, areas: np.ndarray) -> float:
    shares = [
        np.average(rankdata(-score[area]) - 0.5, weights=truth[area]) / area.sum()
        for score, truth, area in zip(scores, truths, areas, strict=True)
        if truth[area].sum() > 0.5
    ]
    return float(np.mean(shares))


if __name__ == "__main__":
    folder = data_folder(__doc__)
    table(["Tagging", "Places", "From 4 photos a place", "Tilt"], tagging_rows(folder))
    table(["Speed", "Frames a second"], speed_rows(folder))
    columns = [f"{part}: {how}" for part in ("Inside", "Beyond") for how in ("prior", "points", "masks")]
    table(["Area searched (chance: 50%)", *columns], search_rows(folder))
