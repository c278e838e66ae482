"""Opening a video as a folder of frames."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog

from scenebrush_labeler.locations import videos_folder
from scenebrush_labeler.workers.assistant import Assistant

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow

FEW_FRAMES = 300
ADVICE = "Enter accepts a frame and carries its labels to the next. The frames and their labels are in {}."


def open_video(window: MainWindow, video: Path) -> None:
    chore, worker = window.session.chore, window.session.workers.assistant
    footage = chore.in_worker("Opening the video", worker, Assistant.survey_video, video, videos_folder())
    if footage is None:
        return
    problem: str | None = ""
    if not footage.extracted:
        every = _ask_how_many(window, footage.length) if footage.length > FEW_FRAMES else 1
        if not every:
            return
        job = (Assistant.extract_frames, video, footage.folder, every)
        problem = chore.in_worker("Reading the video", worker, *job)
    if problem is not None:
        window.open(footage.folder, partial(window.notice.tell, problem or ADVICE.format(footage.folder)))


def _ask_how_many(window: MainWindow, length: int) -> int:
    text = f"The video has about {length:,} frames, and each is stored as a photo.\nTake one frame in every:"
    suggested = min(-(-length // FEW_FRAMES), 10)
    every, accepted = QInputDialog.getInt(window, "Open a video", text, suggested, 1, length)
    return every if accepted else 0
