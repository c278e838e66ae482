"""The open project, the current photo, undo history and background jobs. No widgets."""
