from .carrying import carried_scores as carried_scores
from .extraction import extract_frames as extract_frames
from .labelling import label_frames as label_frames
from .reading import VIDEO_SUFFIXES as VIDEO_SUFFIXES
from .reading import Video as Video
from .reading import is_video as is_video
