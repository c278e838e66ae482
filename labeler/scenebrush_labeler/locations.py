"""Where the files that ship with the application are."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import platformdirs

from scenebrush.datasets import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.projects import data_folder

_PACKAGE = Path(__file__).parent
_SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1]  # a wheel, or a checkout

RESOURCES = _SHIPPED / "resources"
SAMPLES = _SHIPPED / "sample_data"
STARTER_MODEL = RESOURCES / "starter.model"
PRETRAINED_STARTER = RESOURCES / "starter-pretrained.model"
STARTERS = (STARTER_MODEL, PRETRAINED_STARTER)
STARTER_KEY = "starter/"


def starter_classes() -> ClassList:
    """The starter model is trained on the samples, whose list is read without loading the engine."""
    return with_starter_keys(ClassList.read(SAMPLES / "classes.txt"))


def with_starter_keys(classes: ClassList) -> ClassList:
    """With keys that tie them to the starter model's classes of the same names, even once renamed."""
    return ClassList(replace(each, key=STARTER_KEY + each.name) for each in classes)


def results_folder(source: Path) -> Path:
    """Where to offer to save what is made from a photo or folder: beside it, unless that is out of sight."""
    hidden = source.is_relative_to(data_folder().resolve())
    return platformdirs.user_pictures_path() if hidden else source.parent


def preferences_file() -> Path:
    return data_folder() / "window.ini"


def videos_folder() -> Path:
    """Holds a folder of frames for each video that has been opened."""
    return data_folder() / "videos"


def writable_samples() -> Path:
    """The user's own copy of the sample photos, made at the first call."""
    copy = data_folder() / "Samples"
    if copy.exists():
        return copy
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
            draft = Path(scratch, "draft")
            for file in filter(Path.is_file, SAMPLES.rglob("*")):
                target = draft / file.relative_to(SAMPLES)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)  # not copytree, which would copy read-only permissions
            draft.rename(copy)
    except OSError as error:
        raise ScenebrushError(f"Cannot copy the sample photos to {copy}: {error.strerror}.") from error
    return copy
