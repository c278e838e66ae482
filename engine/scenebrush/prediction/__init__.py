"""Labelling many photos, frames and videos into a folder of masks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from scenebrush.errors import ScenebrushError
from scenebrush.models.model import Model
from scenebrush.prediction.clips import Clip, FrameFolder, VideoFile
from scenebrush.prediction.footage import label_clip, write_clip_overlay
from scenebrush.prediction.inputs import Inputs
from scenebrush.prediction.output import Output
from scenebrush.prediction.photos import label_photos
from scenebrush.pretrained.networks import DINO
from scenebrush.progress import Progress, silent
from scenebrush.video.reading import pyav


class Predictions(tuple[list[Path], list[str]]):
    """The pair of all masks that are now up to date, and a message for each file that failed."""

    up_to_date: int = 0
    """How many of the masks were so already."""
    overlays: Sequence[Path] = ()
    notices: Sequence[str] = ()

    @classmethod
    def of(cls, output: Output, notices: Sequence[str]) -> Self:
        self = cls((output.masks, output.problems))
        self.up_to_date, self.overlays, self.notices = output.up_to_date, output.overlays, notices
        return self


def predict(
    model: Model,
    inputs: Path | str | Sequence[Path | str],
    output: Path | str,
    progress: Progress = silent,
    *,
    scheduler: str | None = None,
    frames: bool = False,
    overlay: bool = False,
    replace: bool = False,
) -> Predictions:
    """Write a mask for each photo and each frame of a video, laid out like `masks/`, and `classes.txt`.

    Masks that this model has made of the same files are kept. A file that fails does not stop the rest.

    Photos are labelled on the Dask cluster at the address `scheduler`, if any. With `frames`, those of each
    folder are the frames of one video. `overlay` adds a video that shows the labels. `replace` allows
    replacing the predictions for another video of the same name.
    """
    found = Inputs.find([Path(path) for path in ([inputs] if isinstance(inputs, Path | str) else inputs)])
    folder = Path(output)
    photos = {photo: folder / name for photo, name in found.masks.items()}
    clips: list[Clip] = [VideoFile(video, folder / name) for video, name in found.videos.items()]
    if frames:
        clips, photos = [*FrameFolder.all_of(photos), *clips], {}
    if overlay and not clips:
        raise ScenebrushError("An overlay needs a video, or a folder of photos that is read as frames.")
    if overlay or found.videos:
        pyav()
    done = Output(folder, model, replace)
    done.survey([*photos.values(), *(target for clip in clips for target in clip.targets())], progress)
    if model.features == "pretrained" and (clips or scheduler is None):
        DINO.load(progress)
    if photos:
        label_photos(model, photos, done, scheduler, progress)
    for clip in clips:
        try:
            origin = label_clip(model, clip, done, progress)
            if overlay and origin:
                write_clip_overlay(clip, origin, done, progress)
        except ScenebrushError as error:
            done.problems.append(str(error))
    notices = []
    if found.left_out:
        notices.append(f"Videos among photos are labelled only if named. Left out: {_some(found.left_out)}.")
    if done.displaced:
        notices.append(f"Replaced the prediction for another photo of its name: {_some(done.displaced)}.")
    if clips and scheduler:
        notices.append("Videos and frames are labelled on this machine, not on the cluster.")
    return Predictions.of(done, notices)


def _some(paths: Sequence[Path]) -> str:
    return f"{paths[0]}, and {len(paths) - 1} more" if len(paths) > 1 else str(paths[0])
