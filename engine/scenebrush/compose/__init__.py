"""New pictures from many labelled photos: collages, and photos synthesised from a sketch."""

from scenebrush.compose.collaging import MAX_COUNT, collage
from scenebrush.compose.composite import Composite
from scenebrush.compose.library import Library
from scenebrush.compose.sketches import read_sketch
from scenebrush.compose.synthesis import synthesize
from scenebrush.compose.things import Pin

__all__ = ["MAX_COUNT", "Composite", "Library", "Pin", "collage", "read_sketch", "synthesize"]
