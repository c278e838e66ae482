"""The one reader of photos: upright, in the right colours, at any depth."""

from scenebrush.images.header import MAX_PIXELS, PHOTO_SUFFIXES, image_size
from scenebrush.images.photo import Photo
from scenebrush.images.reading import read_image, read_photo, read_preview

__all__ = ["MAX_PIXELS", "PHOTO_SUFFIXES", "Photo", "image_size", "read_image", "read_photo", "read_preview"]
