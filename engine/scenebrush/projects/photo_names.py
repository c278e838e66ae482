"""Keeping what the settings say of photos, such as tags and flags, with them when they are renamed."""

from collections.abc import Iterable, Mapping

from scenebrush.datasets import Dataset
from scenebrush.datasets.matching import Claim, match
from scenebrush.images.fingerprint import Fingerprint, fingerprint_of


def new_names(fingerprints: Mapping[str, Fingerprint], dataset: Dataset) -> dict[str, str]:
    """For each name that no longer stands for its photo, the name that does.

    A photo that has gone gets one that no file has, so that its successor inherits nothing.
    """
    claims = {
        name: Claim([photo for photo in dataset.layout.named(name) if dataset.name_of(photo) == name], each)
        for name, each in fingerprints.items()
    }
    matches = match(claims, dataset.photos)
    names = {name: dataset.name_of(photo) for photo, name in matches.files.items()}
    gone = {name: f"{name}/{fingerprints[name].digest}" for name in claims if claims[name].namesakes}
    return {name: new for name, new in (gone | names).items() if new != name}


def fingerprints_of(
    names: Iterable[str], known: Mapping[str, Fingerprint], dataset: Dataset
) -> dict[str, Fingerprint]:
    found = {}
    for name in sorted(names):
        photos = [] if name in known else dataset.layout.named(name)
        if each := known.get(name) or next(map(fingerprint_of, photos), None):
            found[name] = each
    return found
