"""Projects: a dataset plus the `.scenebrush/` folder that keeps the work done on it."""

from scenebrush.projects.class_changes import ClassChange, change_classes, forget_changes, revert
from scenebrush.projects.completing import predictor, shown_labels
from scenebrush.projects.project import Project, away_home, data_folder
from scenebrush.projects.recipes import with_present_classes
from scenebrush.projects.records import Kind
from scenebrush.projects.stamps import fingerprint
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
    "fingerprint",
    "forget_changes",
    "predictor",
    "revert",
    "shown_labels",
    "with_present_classes",
]
