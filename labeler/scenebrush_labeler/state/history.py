"""Every change to one photo's labels, in order, with exact undo.

An edit shows at once and stays *pending* until the worker has said how it spreads. That answer belongs
before any later edit, so those are taken back, the answer is put in, and they are made again. The result is
the same however fast the user works.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scenebrush.arrays import UNLABELLED, Box, Mask, put
from scenebrush.projects import IGNORED, LAYERS, Work
from scenebrush_labeler.label_edits import (
    NOWHERE,
    Accept,
    Assign,
    LabelEdit,
    Predict,
    Reject,
    Unclick,
    WholeEdit,
)
from scenebrush_labeler.state.patch import Patch, Places, extent

new_version = itertools.count().__next__


@dataclass(eq=False)
class Entry:
    edit: LabelEdit
    patches: list[Patch] = field(default_factory=list)
    settled: bool = False

    def make(self, work: Work) -> None:
        self.patches = [Patch.take(work, box, self.edit.writes) for box in self.edit.boxes(work)]
        self.edit.apply(work)

    def revert(self, work: Work) -> None:
        for patch in reversed(self.patches):
            patch.swap(work)

    def restore(self, work: Work) -> None:
        for patch in self.patches:
            patch.swap(work)


Step = list[Entry]
"""What one undo takes back."""


@dataclass(frozen=True)
class Rewind(LabelEdit):
    """Go back to the state before `entries`, which are all that happened since."""

    writes = LAYERS
    spreads = False

    entries: Sequence[Entry]

    def boxes(self, work: Work) -> list[Box]:
        return [extent(_places(self.entries)) or NOWHERE]

    def apply(self, work: Work) -> None:
        for entry in reversed(self.entries):
            entry.revert(work)
        earlier = Patch.take(work, self.boxes(work)[0], LAYERS)
        for entry in self.entries:
            entry.restore(work)
        earlier.swap(work)


def _places(entries: Sequence[Entry]) -> Places:
    return {place for entry in entries for patch in entry.patches for place in patch.places}


class History:
    """Methods that change `work` return the places in which they did."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.pending: list[Entry] = []
        self.version = new_version()
        """Names the state that the first pending edit starts from."""
        self.checksum: int | None = None
        """Of the work as last saved. The history fits reloaded work only if that is unchanged."""

    @property
    def nbytes(self) -> int:
        return sum(patch.nbytes for patch in self.patches)

    @property
    def patches(self) -> list[Patch]:
        return [patch for step in self.done + self.undone for entry in step for patch in entry.patches]

    @property
    def pending_patches(self) -> list[Patch]:
        """Pasted from last to first, they give the state that `version` names."""
        return [patch for entry in self.pending for patch in entry.patches]

    def do(self, work: Work, edits: Sequence[LabelEdit]) -> Places:
        self.undone.clear()
        self.done.append([Entry(edit) for edit in edits])
        return self._begin(work, self.done[-1])

    def refresh(self, work: Work) -> Places:
        """Predict again as part of the last step, unless the user has stepped back on purpose."""
        if self.undone:
            return set()
        entry = Entry(Predict())
        if self.done:
            self.done[-1].append(entry)
        return self._begin(work, [entry])

    def undo(self, work: Work) -> Places:
        step = self.done.pop()
        for entry in reversed(step):
            entry.revert(work)
        self.pending = [entry for entry in self.pending if entry not in step]
        self.undone.append(step)
        self.version = new_version()
        return _places(step)

    def redo(self, work: Work) -> Places:
        step = self.undone.pop()
        self.done.append(step)
        for entry in step:
            if entry.settled:
                entry.restore(work)
        self.version = new_version()
        self._begin(work, [entry for entry in step if not entry.settled])
        return _places(step)

    def edits_without_click(self, x: int, y: int) -> list[LabelEdit]:
        """The edits that give the labels as they would be had the last click on (x, y) not been made."""
        entries = [entry for step in self.done for entry in step]
        rewound = {old for entry in entries if isinstance(entry.edit, Rewind) for old in entry.edit.entries}
        later: list[LabelEdit] = []
        for index, entry in reversed(list(enumerate(entries))):
            edit = entry.edit
            if entry in rewound or isinstance(edit, Rewind):
                continue
            if isinstance(edit, Accept | WholeEdit):
                break
            if isinstance(edit, Assign | Reject) and (edit.x, edit.y) == (x, y):
                return [Rewind(entries[index:]), *reversed(later)]
            if isinstance(edit, Reject) and edit.label is None and entry.settled:
                edit = replace(edit, label=entry.patches[0].value("labels"))
            later.append(edit)
        return [Unclick(x, y), Predict()]

    def drop_predictions(self) -> None:
        """Forget predictions that are still to come, so that they do not replace what is on screen."""
        if dropped := [entry for entry in self.pending if isinstance(entry.edit, Predict)]:
            self.pending = [entry for entry in self.pending if entry not in dropped]
            steps = ([entry for entry in step if entry not in dropped] for step in self.done)
            self.done = [step for step in steps if step]
            self.version = new_version()
            self._settle_finished()

    def settle(
        self, work: Work, box: Box, layers: dict[str, Mask], version: int, click: Assign | None = None
    ) -> Places:
        """Take the worker's answer to the first pending edit: new `layers` within `box`, and a `click`."""
        entry = self.pending.pop(0)
        later = list(self.pending)
        for waiting in reversed(later):
            waiting.revert(work)
        if click:
            added = Entry(click)
            added.make(work)
            entry.patches += added.patches
        entry.patches.append(Patch.take(work, box, layers))
        for name, pixels in layers.items():
            work.layers[name][box.slices] = pixels
        if (
            "base" in layers and work.ignored[box.slices].min() == IGNORED
        ):  # The worker knows nothing of these.
            put(work.evidence.base[box.slices], UNLABELLED, work.ignored[box.slices] == IGNORED)
            version = new_version()
        entry.settled = True
        for waiting in later:
            waiting.make(work)
        self.version = version
        self._settle_finished()
        return _places([entry, *later])

    def trim(self, nbytes: int) -> None:
        """Forget the oldest steps, but never the last, until the history fits in `nbytes`."""
        while len(self.done) > 1 and not self.pending and self.nbytes > nbytes:
            del self.done[0]

    def _begin(self, work: Work, entries: Sequence[Entry]) -> Places:
        for entry in entries:
            entry.make(work)
        self.pending += entries
        self._settle_finished()
        return _places(entries)

    def _settle_finished(self) -> None:
        while self.pending and not self.pending[0].edit.spreads:
            self.pending.pop(0).settled = True
            self.version = new_version()
