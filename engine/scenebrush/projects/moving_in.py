"""Moving the work on a read-only folder into that folder, once it can be written."""

import shutil
from pathlib import Path

from scenebrush.atomic import atomic_write
from scenebrush.datasets import Dataset
from scenebrush.datasets.sidecars import Sidecars
from scenebrush.datasets.stored_classes import STORE
from scenebrush.projects import journal
from scenebrush.projects.locking import locked
from scenebrush.projects.replaced import keep_copy
from scenebrush.projects.work_file import WORK_FILES


def move_in(away: Path, source: Path) -> None:
    """The folder's own masks and work that this replaces are kept in its store. It can be run again."""
    with locked(away, source), locked(source, source):
        dataset = Dataset.open(source)
        own = Dataset(source, dataset.classes, dataset.photos, away / "masks")
        ours, theirs = (
            Sidecars(
                WORK_FILES, top / STORE / "photos", top / STORE / "detached", dataset.layout, dataset.photos
            )
            for top in (away, source)
        )
        targets = {
            path: source / path.relative_to(away)
            for path in away.rglob("*")
            if path.is_file() and path != away / STORE / "lock"
        }
        for newer, older in ((own.mask_files, dataset.mask_files), (ours, theirs)):
            matches = newer.survey()
            targets |= {path: source / STORE / "detached" / path.name for path in matches.strays}
            targets |= {path: source / STORE / "detached" / path.name for path in matches.changed.values()}
            targets |= {
                path: older.find(photo) or older.make_room(photo) for photo, path in matches.files.items()
            }
        with journal.drafted(source) as draft:
            for path, target in targets.items():
                if target.is_relative_to(dataset.masks_folder):
                    dataset.keep_original(target)
                if target.exists():
                    keep_copy(target, source / STORE)
                with atomic_write(draft / target.relative_to(source)) as file:
                    file.write(path.read_bytes())
        journal.replay(source)
    shutil.rmtree(away.rename(away.parent.with_name(f".moved-{away.name}")), ignore_errors=True)
