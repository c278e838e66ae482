"""Projects: a dataset plus the `.scenebrush/` folder that keeps the work done on it."""

from scenebrush.projects.project import Project, data_folder, fingerprint
from scenebrush.projects.work import LAYERS, Review, Work

__all__ = ["LAYERS", "Project", "Review", "Work", "data_folder", "fingerprint"]
