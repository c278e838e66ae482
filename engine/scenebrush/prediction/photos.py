"""Labelling photos, each a task of its own. A task only reads: the mask comes back to be written."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from scenebrush import tasks
from scenebrush.datasets.mask_writing import encode_prediction
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_image
from scenebrush.models.model import Model
from scenebrush.parallel import each, imap
from scenebrush.prediction.origins import Origin, content_of, place_of
from scenebrush.prediction.output import Output
from scenebrush.progress import Progress, counted

_PHOTOS_A_TASK = 16
"""On a cluster, whose scheduler spends some milliseconds on each task."""


class _Job(NamedTuple):
    photo: Path
    origin: Origin
    """Without the content, which the task reads."""
    earlier: Origin | None


class _Outcome(NamedTuple):
    """With neither, the mask was up to date."""

    png: bytes | None = None
    problem: str | None = None
    displaces: bool = False
    """Whether the earlier mask was that of another photo."""


def label_photos(
    model: Model, targets: dict[Path, Path], output: Output, scheduler: str | None, progress: Progress
) -> None:
    def job(photo: Path, target: Path) -> _Job:
        origin = Origin(output.model, place_of(photo, target))
        return _Job(photo, origin, output.earlier.get(target))

    def write(finished: tuple[Path, _Outcome]) -> tuple[Path, _Outcome]:
        target, outcome = finished
        try:
            if not outcome.problem:
                output.write(target, outcome.png)
        except ScenebrushError as error:
            outcome = _Outcome(problem=str(error))
        return target, outcome

    jobs = map(job, targets, targets.values())
    outcomes = tasks.run(
        _label, model, jobs, scheduler, reads=list(targets), batch=_PHOTOS_A_TASK, if_fatal=_too_large
    )
    with closing(outcomes):
        written = imap(write, zip(targets.values(), outcomes, strict=True))
        for target, outcome in counted(written, "Labelling", len(targets), progress):
            if outcome.problem:
                output.problems.append(outcome.problem)
            else:
                output.count(target, was_up_to_date=outcome.png is None)
            if outcome.displaces:
                output.displaced.append(target)


def _label(model: Model, job: _Job) -> _Outcome:
    try:
        origin = job.origin._replace(content=content_of(job.photo))
        if origin == job.earlier:
            return _Outcome()
        image = read_image(job.photo)
    except ScenebrushError as error:
        return _Outcome(problem=str(error))
    # Through the pool, so that a photo takes one thread on a cluster's worker too.
    [labels] = each(lambda image: model.label(image, keep=False), [image])
    png = encode_prediction(labels, model.classes, job.photo.name, origin.text)
    return _Outcome(png, displaces=bool(job.earlier and job.earlier.is_of_another_source(origin)))


def _too_large(job: _Job) -> _Outcome:
    return _Outcome(problem=f"One worker after another died on {job.photo}. They may need more memory.")
