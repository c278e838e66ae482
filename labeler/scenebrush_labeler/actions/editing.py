"""The rows for editing photos, and for making new ones from them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from scenebrush_labeler.actions.tools import tool_spec
from scenebrush_labeler.commands import Group, Spec
from scenebrush_labeler.dialogs import files, openers
from scenebrush_labeler.tools.regions import Select, Split, TouchUp

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow


def editing_groups(window: MainWindow) -> list[Group]:
    session, toolbox, editing = window.session, window.toolbox, window.session.editing
    tool = partial(tool_spec, toolbox)

    def has_edits() -> object:
        return editing.recipe.edits

    def has_selected() -> object:
        return editing.on and editing.selected

    # fmt: off
    return [{
        "label_mode": Spec("Label", "label-outline", "", partial(editing.set_on, False),
            checked=lambda: not editing.on, tip="See and correct the labels"),
        "edit_mode": Spec("Edit photo", "image-edit-outline", "Q", lambda: editing.set_on(not editing.on),
            checked=lambda: editing.on, tip="Change the photo itself, region by region"),
    }, {
        "select": tool(Select, "Select", "cursor-default-outline", "Z", "Click a region to edit it"),
        "split": tool(Split, "Split", "content-cut", "J", "Part two objects that touch"),
        "touch_up": tool(TouchUp, "Touch up", "brush-variant", "Shift+B",
            "Add to the selected edit's area, or take from it")._replace(enabled=has_edits),
    }, {
        "erase_now": Spec("Erase the red area", "check-bold", "", toolbox.end_touch_up,
            lambda: editing.awaits_erasing),
        "edit_up": Spec("Move the edit up", "arrow-up", "Ctrl+Up", partial(editing.move, -1),
            lambda: has_selected() and editing.index > 0),
        "edit_down": Spec("Move the edit down", "arrow-down", "Ctrl+Down", partial(editing.move, 1),
            lambda: has_selected() and editing.index < len(editing.recipe.edits) - 1),
        "delete_edit": Spec("Delete the edit", "delete-outline", "Del", editing.delete, has_selected),
        "before": Spec("Before", "compare", "\\", editing.toggle_before, has_selected, lambda: editing.before,
            "Show the photo without its edits; or hold Tab"),
    }, {
        "export_photo": Spec("Export photo…", "export", "Ctrl+Shift+E", partial(openers.export_photo, window),
            has_edits),
        "save_recipe": Spec("Save the recipe…", "tray-arrow-down", "", partial(files.save_recipe, window),
            has_edits),
        "load_recipe": Spec("Load a recipe…", "tray-arrow-up", "", partial(files.load_recipe, window),
            lambda: session.photo),
        "edit_all": Spec("Apply to all photos…", "folder-multiple-image", "",
            partial(openers.edit_all, window), lambda: has_edits() and len(session.library.photos) > 1),
    }, {
        "collage": Spec("Collage…", "collage", "", partial(openers.make_collage, window),
            lambda: len(session.library.photos) > 1),
        "synthesize": Spec("Photo from a sketch…", "draw", "", partial(openers.open_sketch_pad, window),
            lambda: session.classes),
    }]
    # fmt: on
