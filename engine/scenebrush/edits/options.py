"""The choices of an export."""

from typing import Any, Literal

from pydantic import Field, field_validator

from scenebrush.edits.recipe import Checked
from scenebrush.images.writing import FORMATS, format_of

__all__ = ["FORMATS", "ExportOptions"]


class ExportOptions(Checked):
    format: Literal["jpeg", "png", "tiff", "webp", "heic"] | None = None
    """By default the original's, or PNG where that cannot hold the result."""
    quality: int = Field(default=95, ge=1, le=100)
    """Of JPEG, WebP and HEIC. WebP is lossless at 100."""
    long_side: int | None = Field(default=None, ge=1)
    """Larger photos are shrunk to this many pixels."""
    keep_location: bool = False
    keep_owner: bool = False
    """The name of the camera's owner, and its serial numbers. The credit is always kept."""
    matte: bool = False
    """Also save the area that the edits change, as `<stem>.matte.png`."""

    @field_validator("format", mode="before")
    @classmethod
    def _from_suffix(cls, name: Any) -> Any:
        return format_of(f".{name}") or name
