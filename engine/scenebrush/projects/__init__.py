"""Projects: a dataset plus the `.scenebrush/` folder that keeps the work done on it."""

from scenebrush.projects.class_changes import change_classes, forget_changes, lasting_changes, revert
from scenebrush.projects.completing import predictor
from scenebrush.projects.homes import away_home, data_folder
from scenebrush.projects.project import Project, masks_digest
from scenebrush.projects.recipes import with_present_classes
from scenebrush.projects.records import ClassChange, Kind
from scenebrush.projects.work import CLASS_LAYERS, IGNORED, LAYERS, Review, Work

__all__ = [
    "CLASS_LAYERS",
    "IGNORED",
    "LAYERS",
    "ClassChange",
    "Kind",
    "Project",
    "Review",
    "Work",
    "away_home",
    "change_classes",
    "data_folder",
    "forget_changes",
    "lasting_changes",
    "masks_digest",
    "predictor",
    "revert",
    "with_present_classes",
]
