"""Datasets: folders of photos, masks and a list of classes."""

from scenebrush.datasets.classes import MAX_CLASSES, ClassList, Colour, LabelClass
from scenebrush.datasets.dataset import Dataset
from scenebrush.datasets.folders import find_photos, mask_names
from scenebrush.datasets.masks import read_mask, write_mask

__all__ = [
    "MAX_CLASSES",
    "ClassList",
    "Colour",
    "Dataset",
    "LabelClass",
    "find_photos",
    "mask_names",
    "read_mask",
    "write_mask",
]
