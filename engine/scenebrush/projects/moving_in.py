"""Moving the work on a read-only folder into that folder, once it can be written."""

import shutil
from pathlib import Path

from scenebrush.atomic import atomic_copy, atomic_write
from scenebrush.datasets import ClassList, Dataset
from scenebrush.datasets.sidecars import DETACHED
from scenebrush.datasets.stored_classes import STORE, as_stored, with_stored_keys
from scenebrush.projects import journal
from scenebrush.projects.locking import locked
from scenebrush.projects.records import ClassRecord, Settings
from scenebrush.projects.replaced import keep_copy
from scenebrush.projects.work_file import work_files


def move_in(away: Path, source: Path) -> None:
    """The folder's own masks and work that this replaces are kept in its store. It can be run again.

    Work that fits none of the photos stays away: it is that of another card or disk at the same path.
    """
    dataset = Dataset.open(source)
    own = Dataset(source, dataset.classes, dataset.photos, away / "masks")
    ours, theirs = (work_files(top, dataset) for top in (away, source))
    if (own.mask_files.all() or ours.all()) and not (own.matches().files or ours.survey().files):
        return
    with locked(away, source), locked(source, source):
        targets = {
            path: source / path.relative_to(away)
            for path in away.rglob("*")
            if path.is_file() and path != away / STORE / "lock"
        }
        for newer, older in ((own.mask_files, dataset.mask_files), (ours, theirs)):
            matches = newer.survey()
            unmatched = (*matches.strays, *matches.changed.values())
            targets |= {path: source / STORE / DETACHED / path.name for path in unmatched}
            targets |= {
                path: older.find(photo) or older.make_room(photo) for photo, path in matches.files.items()
            }
        with journal.drafted(source) as draft:
            for path, target in targets.items():
                if target.is_relative_to(dataset.masks_folder):
                    dataset.keep_original(target)
                if target.exists():
                    keep_copy(target, source / STORE)
                atomic_copy(path, draft / target.relative_to(source))
            _join_settings(draft, dataset)
        journal.replay(source)
    shutil.rmtree(away.rename(away.parent.with_name(f".moved-{away.name}")), ignore_errors=True)


def _join_settings(draft: Path, folder: Dataset) -> None:
    """Add to ours, in `draft`, the classes, flags and tags that others have given the folder meanwhile."""
    paths = [top / STORE / "project.json" for top in (draft, folder.root)]
    if not (all(path.exists() for path in paths) and (draft / "classes.txt").exists()):
        return
    ours, theirs = (Settings.parse(path.read_bytes(), path) for path in paths)
    classes, _ = with_stored_keys(ClassList.read(draft / "classes.txt"), paths[0])
    known = [*classes, *(each for change in ours.class_changes for each in change.lost)]
    keys, names = {each.key for each in known}, {each.name for each in known}.union(ours.former_names)
    added = [each for each in folder.classes if each.key not in keys and each.name not in names]
    for each in added:
        is_taken = any(other.colour == each.colour for other in classes)
        classes = classes.added(each.name, None if is_taken else each.colour, each.key)
        stored = theirs.classes.get(each.name) or ClassRecord(key=each.key)
        ours.classes[each.name] = stored.model_copy(update={"colour": classes[-1].colour})
    if added:
        ours.unrecorded_classes = as_stored(folder.older_ids.classes or folder.classes)
    ours.flagged = sorted({*ours.flagged, *theirs.flagged})
    ours.tags, ours.photos = theirs.tags | ours.tags, theirs.photos | ours.photos
    classes.write(draft / "classes.txt")
    with atomic_write(paths[0]) as file:
        file.write(ours.to_bytes())
