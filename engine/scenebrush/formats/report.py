"""What an import or export did, for the user to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from scenebrush.errors import ScenebrushError

_NAMES_SHOWN = 3


@dataclass
class Report:
    headline: str = ""
    photos: int = 0
    """How many were imported or exported."""
    notes: dict[str, list[str]] = field(default_factory=dict)
    """What was assumed, changed or dropped, each with the files it applies to."""
    conflicts: dict[str, int] = field(default_factory=dict)
    """For each photo, how many pixels the dataset and the import labelled differently."""
    problems: list[str] = field(default_factory=list)
    """One message for each file that could not be done. Everything else was."""

    def note(self, text: str, *names: object) -> None:
        self.notes.setdefault(text, []).extend(map(str, names))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Do one file of a batch: a failure is recorded and the batch goes on."""
        try:
            yield
        except ScenebrushError as error:
            self.problems.append(str(error))

    def summary(self, problems: bool = True) -> str:
        """Plain text: the headline, then a line for each note, conflict and problem."""
        lines = [self.headline]
        lines += [f"{text}: {listed(names)}." if names else f"{text}." for text, names in self.notes.items()]
        lines += [f"Conflict in {name}: {counted(count, 'pixel')}." for name, count in self.conflicts.items()]
        lines += [f"Not done: {problem}" for problem in self.problems if problems]
        return "\n".join(lines)

    def failure(self, message: str) -> ScenebrushError:
        """The error for a batch of which nothing could be done, with the first reasons."""
        reasons = self.problems[:_NAMES_SHOWN]
        if more := len(self.problems) - len(reasons):
            reasons.append(f"{counted(more, 'more file')} failed too.")
        return ScenebrushError("\n".join([message, *reasons]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
