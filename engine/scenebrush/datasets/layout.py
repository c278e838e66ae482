"""Where a dataset's photos lie, and the names that they have in it."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from scenebrush.datasets.folders import has_suffix, photo_groups, photos_folder, relative_name, stem_of
from scenebrush.datasets.text import folded
from scenebrush.images import PHOTO_SUFFIXES


class Layout:
    """It goes by the disk, and lists each folder once, so choosing other photos renames no mask."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.photos_folder = photos_folder(root)
        self._listings: dict[str, dict[str, list[str]]] = {}

    def name_of(self, photo: Path) -> str:
        """The photo's path within `images/`, or else within the root, with forward slashes."""
        name = relative_name(photo, self.root)
        inner = name.removeprefix("images/")
        return inner if inner == name or stem_of(inner) not in self._outside else name

    def named(self, name: str) -> list[Path]:
        """The photos with this name, which may lack its suffix or, failing that, be in another case."""
        folder, _, last = name.rpartition("/")
        found = []
        for top in dict.fromkeys((self.photos_folder, self.root)):
            names = self._listing(top, folder).get(folded(last), ())
            found += [top.joinpath(folder, each) for each in names if last in (each, stem_of(each))] or [
                top.joinpath(folder, each) for each in names
            ]
        if len(found) > 1:
            found = [photo for photo in found if folder in self._folders_of(photo)]
        return [photo for photo in found if photo.name == last] or found

    def has_namesakes(self, photo: Path) -> bool:
        """Whether another photo could claim this one's short mask name, as `a.tif` could for `a.jpg`."""
        names = self._listing(photo.parent, "").setdefault(folded(photo.stem), [])
        if photo.name not in names:  # It has come since the listing.
            names.append(photo.name)
        return len(names) > 1

    def forget(self) -> None:
        """Look at the disk again."""
        self.photos_folder, self._listings = photos_folder(self.root), {}

    def _folders_of(self, photo: Path) -> set[str]:
        """A photo in `images/` keeps its mask when a namesake comes to lie beside that folder."""
        names = (self.name_of(photo), relative_name(photo, self.root).removeprefix("images/"))
        return {name.rpartition("/")[0] for name in names}

    def _listing(self, top: Path, folder: str) -> dict[str, list[str]]:
        path = os.path.join(top, folder)  # noqa: PTH118 - a Path for each of thousands of photos is slow
        if (listing := self._listings.get(path)) is None:
            listing = defaultdict(list)
            with suppress(OSError):
                for name in os.listdir(path):  # noqa: PTH208
                    if has_suffix(name, PHOTO_SUFFIXES):
                        listing[folded(stem_of(name))].append(name)
                        listing[folded(name)].append(name)
            self._listings[path] = listing
        return listing

    @cached_property
    def _outside(self) -> set[str]:
        """The stems of the photos beside `images/`."""
        groups = photo_groups(self.root, inside=False)
        return {stem_of(relative_name(photo, self.root)) for _, photos in groups for photo in photos}
