"""The peers that Scenebrush is measured beside, each a few lines on a public library."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from scenebrush import UNLABELLED, Dataset, read_image
from scenebrush.arrays import Image, Mask, blank_mask


class Forest:
    """The ilastik recipe: a random forest on multiscale pixel features, on all cores."""

    def __init__(self, dataset: Dataset) -> None:
        def sample(index: int) -> tuple[np.ndarray, np.ndarray]:
            mask = dataset.read_mask(photos[index]).ravel()
            picked = np.random.default_rng(index).permutation(np.flatnonzero(mask != UNLABELLED))[:300]
            return self._features(read_image(photos[index]))[picked], mask[picked]

        photos = dataset.labelled()
        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            features, labels = zip(*pool.map(sample, range(len(photos))), strict=True)
        self._forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
        self._forest.fit(np.concatenate(features), np.concatenate(labels))

    def label(self, image: Image) -> Mask:
        return self._forest.predict(self._features(image)).reshape(image.shape[:2])

    @staticmethod
    def _features(image: Image) -> np.ndarray:
        features = multiscale_basic_features(image, sigma_min=1, sigma_max=16, channel_axis=-1)
        return features.reshape(-1, features.shape[2])


def grabcut(image: Image, strokes: Mask, guess: Mask | int = 0, iterations: int = 5) -> Mask:
    """From strokes of 0 (background) and 1 (object), and a first guess at the rest."""
    state = np.where(strokes == UNLABELLED, cv2.GC_PR_BGD + guess, strokes).astype(np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(image, state, None, np.zeros((1, 65)), np.zeros((1, 65)), iterations, cv2.GC_INIT_WITH_MASK)
    return state & 1


def grabcut_clicks(image: Image) -> Callable[[int, int, int], Mask]:
    """Each click adds a dot to the strokes, and two iterations go on from the last result."""
    strokes, labels = blank_mask(image.shape), np.zeros(image.shape[:2], np.uint8)

    def click(x: int, y: int, label: int) -> Mask:
        cv2.circle(strokes, (x, y), 5, label, cv2.FILLED)
        labels[:] = grabcut(image, strokes, labels, 2)
        return labels

    return click


def force_disc(labels: Mask) -> Callable[[int, int, int], Mask]:
    """The plainest correction: each click forces its class within 5% of the long side."""
    labels, radius = labels.copy(), round(0.05 * max(labels.shape))
    return lambda x, y, label: cv2.circle(labels, (x, y), radius, label, cv2.FILLED)
