"""Stored recipes, after their classes have been renamed or merged."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scenebrush.projects.project import Project

if TYPE_CHECKING:
    from scenebrush.edits import Recipe, Target


def with_present_classes(recipe: Recipe, project: Project) -> Recipe:
    """Each class under today's name, and one that was merged away replaced by the class that it joined."""
    names = {each.key: each.name for each in project.classes}

    def present(target: Target) -> Target:
        if len(target.keys) != len(target.classes):
            return target
        pairs = zip(map(project.heir_of, target.keys), target.classes, strict=True)
        named = {key or name: (key, names.get(key, name)) for key, name in pairs}.values()
        keys, classes = tuple(key for key, _ in named), tuple(name for _, name in named)
        same = (keys, classes) == (target.keys, target.classes)
        return target if same else target.changed(keys=keys, classes=classes)

    return recipe.changed(edits=[edit.changed(target=present(edit.target)) for edit in recipe.edits])
