"""Importing labels from other tools and exporting them for training frameworks."""

from scenebrush.formats.exporting import export_labels
from scenebrush.formats.importing import import_labels
from scenebrush.formats.recognising import FORMATS, foreign_format, recognise_format
from scenebrush.formats.report import Report

__all__ = ["FORMATS", "Report", "export_labels", "foreign_format", "import_labels", "recognise_format"]
