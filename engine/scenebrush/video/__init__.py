"""Videos and folders of frames: reading them, and labels that follow the motion."""

from scenebrush.video.carrying import carried_scores
from scenebrush.video.extraction import extract_frames
from scenebrush.video.reading import VIDEO_SUFFIXES, Video, is_video

__all__ = ["VIDEO_SUFFIXES", "Video", "carried_scores", "extract_frames", "is_video"]
