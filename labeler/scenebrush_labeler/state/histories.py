"""The histories of the photos that were changed, kept for when the user comes back."""

from pathlib import Path

from scenebrush_labeler.state.history import History

BUDGET_BYTES = 256 * 2**20


class Histories:
    """Beyond the budget, those that were changed longest ago are forgotten."""

    def __init__(self) -> None:
        self._kept: dict[Path, History] = {}
        self._bytes: dict[Path, int] = {}

    def get(self, photo: Path) -> History | None:
        return self._kept.get(photo)

    def keep(self, photo: Path, history: History) -> None:
        history.trim(BUDGET_BYTES)
        self._kept.pop(photo, None)
        self._kept[photo] = history
        self.measure(photo)
        while len(self._kept) > 1 and sum(self._bytes.values()) > BUDGET_BYTES:
            oldest = next(iter(self._kept))
            del self._kept[oldest], self._bytes[oldest]

    def measure(self, photo: Path) -> None:
        if history := self._kept.get(photo):
            self._bytes[photo] = history.nbytes

    def clear(self) -> None:
        self._kept, self._bytes = {}, {}
