import numpy as np
import PIL.Image
import pytest

from scenebrush.datasets import ClassList, Dataset


@pytest.fixture(scope="session")
def put():
    """Write text, bytes or pixels to a path whose folders need not exist."""

    def put(path, contents, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, np.ndarray):
            PIL.Image.fromarray(contents).save(path, **options)
        else:
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return put


@pytest.fixture(scope="session")
def photo(put):
    """Write a plain photo. Those of different shades are different photos."""

    def photo(path, shape=(20, 30), shade=100, **options):
        return put(path, np.full((*shape, 3), shade, np.uint8), **options)

    return photo


@pytest.fixture(scope="session")
def make_dataset(photo, tmp_path_factory):
    """A new dataset from masks by the names of their photos; None makes a photo without a mask."""

    def make_dataset(masks, classes=("background", "cat", "dog")):
        root = tmp_path_factory.mktemp("dataset")
        (classes if isinstance(classes, ClassList) else ClassList.named(classes)).write(root / "classes.txt")
        for number, (name, mask) in enumerate(masks.items()):
            photo(root / "images" / name, (20, 30) if mask is None else np.shape(mask), 40 * number % 256)
        dataset = Dataset.open(root)
        for name, mask in masks.items():
            if mask is not None:
                dataset.write_mask(root / "images" / name, np.array(mask, np.uint8))
        return dataset

    return make_dataset


@pytest.fixture(scope="session")
def named_masks():
    """A dataset's masks as class names, "" where unlabelled, by the names of their photos."""

    def named_masks(root):
        dataset = Dataset.open(root)
        names = np.array(dataset.classes.names + [""] * (256 - len(dataset.classes)))
        return {dataset.name_of(each): names[dataset.read_mask(each)].tolist() for each in dataset.labelled()}

    return named_masks
