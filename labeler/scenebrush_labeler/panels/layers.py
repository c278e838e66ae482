"""Which layers are shown, and how."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QGridLayout, QSlider

from scenebrush_labeler.panels.parts import Panel, action_box, action_button, slider
from scenebrush_labeler.state.layers import Layers

SLIDERS = {
    "opacity": ("Strength of the labels (hold Tab for the bare photo)", 0),
    "brightness": ("For viewing only", -100),
    "contrast": ("For viewing only", -100),
}


class LayersPanel(Panel):
    def __init__(self, layers: Layers, actions: Mapping[str, QAction]) -> None:
        super().__init__("Layers", heading=False)
        self._layers = layers
        boxes, form = QGridLayout(), QFormLayout()
        for place, name in enumerate(("truth", "prediction", "uncertainty", "outlines_only")):
            boxes.addWidget(action_box(actions[name]), *divmod(place, 2))
        boxes.addWidget(action_box(actions["search_map"]), 2, 0, 1, 2)
        self.sliders: dict[str, QSlider] = {}
        for field, (tip, lowest) in SLIDERS.items():
            self.sliders[field] = slider(field.capitalize(), tip, lowest, 100)
            self.sliders[field].actionTriggered.connect(partial(self._moved, field))
            form.addRow(field.capitalize(), self.sliders[field])
        self.column.addLayout(boxes)
        self.column.addLayout(form)
        self.column.addStretch()
        self.column.addWidget(action_button(actions["reset_view"]))
        layers.changed.connect(self._show)
        self._show()

    def _moved(self, field: str, _action: int) -> None:
        self._layers.set(**{field: self.sliders[field].sliderPosition() / 100})

    def _show(self) -> None:
        for field, each in self.sliders.items():
            each.setValue(round(100 * getattr(self._layers.look, field)))
