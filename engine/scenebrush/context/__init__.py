"""Scene context: tags for whole photos, and where to look for a class, from the layout of textons."""

from scenebrush.context.description import Describer
from scenebrush.context.drawings import Drawn, draw_searches
from scenebrush.context.marks import read_points, train_search
from scenebrush.context.photos import read_small
from scenebrush.context.search import SearchModel
from scenebrush.context.search_map import SearchMap
from scenebrush.context.tagger import Tagger
from scenebrush.context.tagging import Tagged, classify, tagged_photos, train_tagger
from scenebrush.context.temporal import filtered

__all__ = [
    "Describer",
    "Drawn",
    "SearchMap",
    "SearchModel",
    "Tagged",
    "Tagger",
    "classify",
    "draw_searches",
    "filtered",
    "read_points",
    "read_small",
    "tagged_photos",
    "train_search",
    "train_tagger",
]
