"""The sliders of the selected photo edit."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSlider, QVBoxLayout, QWidget

from scenebrush.edits import EFFECTS, FEATHER, Slider
from scenebrush_labeler.panels.parts import side_by_side, slider, text_label
from scenebrush_labeler.state.editing import Editing

STEPS = 200


class EditSliders(QWidget):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self.sliders: dict[str, QSlider] = {}
        self._editing = editing
        self._numbers: dict[str, QLabel] = {}
        self._specs: list[Slider] = []
        self._rows = QWidget()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 4, 0)
        self._column.addWidget(self._rows)
        self._column.addStretch()
        editing.changed.connect(self._show)

    def _show(self) -> None:
        edit = self._editing.selected
        effect = EFFECTS[edit.effect] if edit else None
        specs = [*effect.sliders, *([FEATHER] if effect.feathers else [])] if effect else []
        if specs != self._specs:
            self._build(specs)
        for spec in specs:
            assert edit
            value = edit.feather if spec is FEATHER else edit.values[spec.name]
            self.sliders[spec.name].setValue(round(STEPS * (value - spec.low) / (spec.high - spec.low)))
            self._numbers[spec.name].setText(f"{value:.{0 if spec.high - spec.low >= 20 else 2}f}")

    def _build(self, specs: list[Slider]) -> None:
        old, self._rows = self._rows, QWidget()
        rows = QVBoxLayout(self._rows)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(2)
        self._specs, self.sliders, self._numbers = specs, {}, {}
        for spec in specs:
            number = self._numbers[spec.name] = text_label()
            number.setAlignment(Qt.AlignmentFlag.AlignRight)
            made = self.sliders[spec.name] = slider(spec.title, spec.title, 0, STEPS)
            made.actionTriggered.connect(partial(self._moved, spec, made))
            made.sliderReleased.connect(self._editing.settle)
            rows.addWidget(side_by_side(text_label(spec.title), number))
            rows.addWidget(made)
        self._column.replaceWidget(old, self._rows)
        old.hide()
        old.deleteLater()

    def _moved(self, spec: Slider, moved: QSlider, _action: int) -> None:
        if moved is not self.sliders.get(spec.name):  # its edit has gone, and it is about to be deleted
            return
        value = round(spec.low + (spec.high - spec.low) * moved.sliderPosition() / STEPS, 4)
        self._editing.slide(None if spec is FEATHER else spec.name, value)
        if not moved.isSliderDown():
            self._editing.settle()
