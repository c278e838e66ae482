"""Settings of the window's process that keep threads and the garbage collector from stalling it."""

import gc
import sys

import cv2
import PIL.Image

THREAD_TURN_S = 0.001
BLOCK_BYTES = 1 << 30


def favour_the_event_loop() -> None:
    """Call it once the application's modules are loaded."""
    sys.setswitchinterval(THREAD_TURN_S)  # or each call into Qt could wait 5 ms for a busy thread
    gc.freeze()  # a full collection would walk through all of Qt's wrappers
    cv2.setNumThreads(1)  # a frame would wait for a helper thread that a busy core does not run
    # Pillow holds Python's lock while it clears small blocks. One large block comes cleared from the system.
    PIL.Image.core.set_block_size(BLOCK_BYTES)
