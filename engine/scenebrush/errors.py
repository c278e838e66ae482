"""The errors that are meant for users."""


class ScenebrushError(Exception):
    """Bad input. The message names the file or value and says what to do."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
