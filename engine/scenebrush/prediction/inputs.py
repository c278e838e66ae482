"""Which photos and videos the user's paths stand for, and what their outputs are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scenebrush.datasets.classes import folded
from scenebrush.datasets.folders import (
    distinct_stems,
    has_suffix,
    mask_names,
    named_files,
    photo_groups,
)
from scenebrush.datasets.masks import is_prediction
from scenebrush.errors import ScenebrushError
from scenebrush.images import PHOTO_SUFFIXES
from scenebrush.video.reading import VIDEO_SUFFIXES

OVERLAY_SUFFIX = ".overlay.mp4"


@dataclass
class Inputs:
    masks: dict[Path, Path]
    """For each photo's absolute path, its mask's path within the output."""
    videos: dict[Path, Path]
    """The same for each video's folder of masks."""
    left_out: list[Path]
    """The videos in folders that have photos."""

    @classmethod
    def find(cls, paths: Sequence[Path]) -> Self:
        """A folder stands for its photos, or if it has none for its videos."""
        found = [group for path in paths for group in _files_of(path)]
        photos = named_files((folder, stills) for folder, stills, _ in found)
        videos = named_files((folder, films) for folder, stills, films in found if not stills)
        met = named_files((folder, films) for folder, _, films in found)
        masks, names = mask_names(photos.values()), [str(name) for name in videos.values()]
        taken = {folded(str(mask.parent)) for mask in masks} | {"images", "masks"}
        stems = [
            name if folded(stem) in taken else stem
            for name, stem in zip(names, distinct_stems(names), strict=True)
        ]
        return cls(
            dict(zip(photos, masks, strict=True)),
            dict(zip(videos, map(Path, stems), strict=True)),
            [video for video in met if video not in videos],
        )


def _files_of(path: Path) -> list[tuple[Path, list[Path], list[Path]]]:
    """Each folder that names count from, with its photos and its videos. Earlier outputs are neither."""
    if not path.exists():
        raise ScenebrushError(f"There is no photo or folder {path}, nor such a video.")
    found = []
    for folder, files in (
        photo_groups(path, PHOTO_SUFFIXES | VIDEO_SUFFIXES) if path.is_dir() else [(path.parent, [path])]
    ):
        files = [file for file in files if file == path or not file.name.endswith(OVERLAY_SUFFIX)]
        files = [file for file in files if file.suffix != ".png" or not is_prediction(file)]
        videos = [file for file in files if has_suffix(file.name, VIDEO_SUFFIXES)]
        if files:
            found.append(
                (folder, [file for file in files if not has_suffix(file.name, VIDEO_SUFFIXES)], videos)
            )
    if not found:
        raise ScenebrushError(f"There are no photos in {path}, and no videos.")
    return found
