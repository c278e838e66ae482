"""The questions that the window asks. One file a subject."""
