"""The table itself, menu by menu."""

from __future__ import annotations

import sys
from functools import partial
from typing import TYPE_CHECKING

from scenebrush_labeler.actions.editing import editing_groups
from scenebrush_labeler.actions.tools import digits_group, size_group, tools_group, undo_group
from scenebrush_labeler.canvas.controls import ZOOM_STEP
from scenebrush_labeler.commands import Spec, Table
from scenebrush_labeler.dialogs import classes, files, networks, openers, tags
from scenebrush_labeler.state.tags import suggest_tags
from scenebrush_labeler.theme import THEMES

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow


def action_table(window: MainWindow) -> Table:
    session, toolbox, canvas, advisor = window.session, window.toolbox, window.canvas, window.advisor
    library, learning, layers, editor = (
        session.library,
        session.learning,
        session.layers,
        session.class_editor,
    )

    def has_project() -> object:
        return session.project

    def has_photo() -> object:
        return session.photo

    def has_classes() -> object:
        return session.classes

    def may_train() -> object:
        return session.classes and not learning.is_long_job

    def may_ask_model() -> object:
        return learning.model and not learning.is_long_job

    def switch(field: str, text: str, icon: str, key: str, tip: str = "") -> Spec:
        toggle = partial(layers.toggle, field)
        return Spec(text, icon, key, toggle, checked=lambda: getattr(layers.look, field), tip=tip)

    def class_switch(field: str, text: str, icon: str, key: str, tip: str) -> Spec:
        def current() -> str:
            return session.classes[session.label].key if session.label < len(session.classes) else ""

        def toggle() -> None:
            layers.toggle_class(field, current())

        return Spec(
            text, icon, key, toggle, has_classes, lambda: current() in getattr(layers.look, field), tip
        )

    def theme(name: str) -> Spec:
        choose = partial(window.set_theme, name)
        return Spec(f"{name.capitalize()} theme", "", "", choose, checked=lambda: window.theme == name)

    # fmt: off
    return {
        "&File": [{
            "open_folder": Spec("Open folder…", "folder-open-outline", "Ctrl+O",
                partial(files.open_folder, window)),
            "open_photo": Spec("Open photo or video…", "image-outline", "Ctrl+Shift+O",
                partial(files.open_photo, window)),
            "open_samples": Spec("Open the samples", "image-multiple-outline", "", window.open_samples),
        }, {
            "import": Spec("Import labels…", "import", "Ctrl+I", partial(openers.import_labels, window)),
            "export": Spec("Export labels…", "export", "Ctrl+E", partial(openers.export_labels, window),
                has_classes),
            "save": Spec("Save now", "content-save-outline", "Ctrl+S", session.save_now, has_photo),
        }, {
            "quit": Spec("Quit", "exit-to-app", "Ctrl+Q", window.close),
        }],
        "&Edit": [undo_group(session, toolbox), {
            "fill_rest": Spec("Fill the rest with this class", "texture-box", "Shift+F",
                toolbox.fill.fill_rest, has_photo),
            "accept": Spec("Accept and go on", "check-bold", "Enter Return", toolbox.enter, has_photo,
                tip="Keep the labels on screen as this photo's truth, and go to the next"),
        }],
        "&Tools": [tools_group(toolbox), size_group(toolbox) | {
            "only_unlabelled": switch("only_unlabelled", "Paint only unlabelled pixels", "shield-outline",
                "W", "Leave what is painted, selected, accepted or ignored as it is"),
        }],
        "&Retouch": editing_groups(window),
        "&Classes": [{
            "add_class": Spec("Add class…", "plus", "N", partial(classes.add, window, session), has_project),
            "find_class": Spec("Find class…", "magnify", "/", partial(classes.find, window, session),
                has_classes),
            "clear_classes": Spec("Start with no classes", "playlist-remove", "", session.clear_classes,
                lambda: session.project and session.project.is_new),
        }, {
            "lock_class": class_switch("locked", "Lock", "lock-outline", "K",
                "No tool changes this class's pixels"),
            "hide_class": class_switch("hidden", "Hide", "eye-off-outline", "H",
                "Hide this class, and protect it"),
        }, {
            "rename_class": Spec("Rename…", "rename-box", "F2", partial(classes.rename, window, session),
                has_classes),
            "recolour_class": Spec("Colour…", "palette-outline", "",
                partial(classes.recolour, window, session), has_classes),
            "class_kind": Spec("Kind…", "shape-outline", "", partial(classes.set_kind, window, session),
                has_classes),
            "merge_class": Spec("Merge into…", "call-merge", "", partial(classes.merge, window, session),
                lambda: len(session.classes) > 1),
            "delete_class": Spec("Delete from every photo", "delete-outline", "", editor.delete, has_classes),
        }, {
            "undo_classes": Spec("Undo class change", "undo-variant", "", editor.undo, lambda: editor.done,
                tip="Also brings back a class that was deleted or merged before the project was last closed"),
            "redo_classes": Spec("Redo class change", "redo-variant", "", editor.redo, lambda: editor.undone),
        }],
        "&Photos": [{
            "previous": Spec("Previous photo", "chevron-left", "A PgUp", partial(session.queue.move, -1),
                lambda: session.queue.neighbour(-1) is not None, repeats=True),
            "next": Spec("Next photo", "chevron-right", "D PgDown", partial(session.queue.move, 1),
                lambda: session.queue.neighbour(1) is not None, repeats=True),
            "next_unfinished": Spec("Next unfinished photo", "skip-next-outline", "Shift+D",
                advisor.next_unfinished, has_project),
            "flag": Spec("Flag this photo", "flag-outline", "G", advisor.toggle_flag, has_project,
                lambda: library.is_flagged(library.index), "Mark it to come back to"),
        }, {
            "tag": Spec("Tag…", "tag-outline", "Shift+T", partial(tags.ask, window, session), has_project,
                tip="Say what place or kind of scene this photo shows"),
            "suggest_tags": Spec("Suggest tags", "tag-multiple-outline", "", partial(suggest_tags, session),
                lambda: session.project and not learning.is_long_job,
                tip="Suggest tags for the other photos from those that you have tagged"),
        }, {
            "sequence": Spec("These are frames of a video", "", "", session.toggle_sequence, has_project,
                lambda: session.project and session.project.sequence,
                "Carry each accepted frame's labels forward to the next"),
        }],
        "&View": [{
            "zoom_in": Spec("Zoom in", "magnify-plus-outline", "Ctrl++ Ctrl+=",
                partial(canvas.zoom, ZOOM_STEP), has_photo, repeats=True),
            "zoom_out": Spec("Zoom out", "magnify-minus-outline", "Ctrl+-",
                partial(canvas.zoom, 1 / ZOOM_STEP), has_photo, repeats=True),
            "fit": Spec("Fit the photo", "fit-to-screen-outline", "Ctrl+F", canvas.fit, has_photo),
            "actual_size": Spec("100%", "magnify", "Ctrl+1", partial(canvas.zoom_to, 1), has_photo,
                tip="One pixel of the photo for each pixel of the screen"),
        }, {
            "truth": switch("truth", "Truth", "", "T", "What you painted or accepted: solid"),
            "prediction": switch("prediction", "Prediction", "", "M", "What the model thinks: hatched"),
            "uncertainty": switch("uncertainty", "Uncertainty", "", "Y",
                "Where the model is unsure: magenta"),
            "outlines_only": switch("outlines_only", "Outlines only", "", "V"),
            "search_map": Spec("Where to look for this class", "", "Shift+M", window.search.toggle,
                checked=lambda: window.search.on,
                tip="Learned from your masks; it reaches beyond the photo's frame"),
            "reset_view": Spec("Reset the layers", "restore", "", layers.reset_view),
        }, {
            f"{name}_theme": theme(name) for name in THEMES
        }],
        "&Model": [{
            "live": Spec("Learn while I paint", "", "L", lambda: learning.set_live(not learning.live),
                checked=lambda: learning.live, tip="Update the model after each stroke or accepted photo"),
            "pretrained": Spec("Use pretrained networks", "", "", partial(networks.toggle, window),
                checked=lambda: learning.pretrained,
                tip="Better labels and clicks, for a download whose size is shown first"),
            "train": Spec("Train thoroughly", "school-outline", "Ctrl+T", session.train, may_train,
                tip="Train a new model on all of this project's labels"),
            "measure": Spec("Measure quality", "chart-bar", "", window.measure, may_train,
                tip="Judge a thorough training on photos that it has not seen"),
            "cancel": Spec("Cancel", "close", "", learning.cancel, lambda: learning.is_long_job),
        }, {
            "predict": Spec("Predict again", "refresh", "R", session.predict_again,
                lambda: session.predictions.possible),
            "suggest_region": Spec("Most uncertain region", "target", "U", advisor.suggest_region,
                lambda: session.photo and session.classes),
            "suggest_photo": Spec("Most useful photo", "lightbulb-on-outline", "Shift+U",
                advisor.suggest_photo,
                may_ask_model, tip="Go to the unlabelled photo that the model has most to learn from"),
            "label_all": Spec("Export the model's labels…", "folder-multiple-image", "",
                partial(openers.label_all, window),
                may_ask_model, tip="Write the model's labels to a folder. Your masks stay as they are"),
        }, {
            "load_model": Spec("Load a model…", "tray-arrow-up", "", partial(files.load_model, window),
                has_project),
            "save_model": Spec("Save the model…", "tray-arrow-down", "", partial(files.save_model, window),
                lambda: learning.model),
        }],
        "&Help": [{
            "keys": Spec("Keys…", "keyboard-outline", "F1 ?", partial(openers.show_keys, window)),
            "hint": Spec("How to start", "help-circle-outline", "", window.show_hint),
            "desktop": Spec("Add to the applications menu", "apps", "", window.install_entry,
                lambda: sys.platform == "linux"),
        }],
        "Choosing a class": [digits_group(session)],
    }
    # fmt: on
