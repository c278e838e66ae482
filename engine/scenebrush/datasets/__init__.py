"""Datasets: folders of photos, masks and a list of classes."""

from scenebrush.datasets.classes import MAX_CLASSES, ClassList, Colour, LabelClass
from scenebrush.datasets.dataset import Dataset
from scenebrush.datasets.folders import find_photos, mask_names
from scenebrush.datasets.mask_writing import write_mask
from scenebrush.datasets.masks import read_mask
from scenebrush.datasets.truth import Truth

__all__ = [
    "MAX_CLASSES",
    "ClassList",
    "Colour",
    "Dataset",
    "LabelClass",
    "Truth",
    "find_photos",
    "mask_names",
    "read_mask",
    "write_mask",
]
