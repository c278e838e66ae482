"""The rows for undo, the tools and the classes' digits, which the sketch pad shares."""

from functools import partial

from scenebrush_labeler.commands import Group, Spec
from scenebrush_labeler.panels.classes import CLASS_KEYS
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.brush import Brush, Eraser, IgnoreBrush, SpreadingBrush
from scenebrush_labeler.tools.correct import Correct
from scenebrush_labeler.tools.fill import Fill
from scenebrush_labeler.tools.outlines import Lasso, Polygon
from scenebrush_labeler.tools.picker import Picker
from scenebrush_labeler.tools.smart_brush import SmartBrush
from scenebrush_labeler.tools.tool import Tool
from scenebrush_labeler.tools.toolbox import Toolbox


def tool_spec(toolbox: Toolbox, kind: type[Tool], text: str, icon: str, key: str, tip: str) -> Spec:
    choose = partial(toolbox.choose, kind)
    return Spec(text, icon, key, choose, checked=lambda: type(toolbox.tool) is kind, tip=tip)


# fmt: off
def undo_group(session: Session, toolbox: Toolbox) -> Group:
    return {
        "undo": Spec("Undo", "undo", "Ctrl+Z", toolbox.undo,
            lambda: session.can_undo or toolbox.tool.corners or session.selection.cuts, repeats=True),
        "redo": Spec("Redo", "redo", "Ctrl+Shift+Z Ctrl+Y", session.redo, lambda: session.can_redo,
            repeats=True),
    }


def tools_group(toolbox: Toolbox) -> Group:
    tool = partial(tool_spec, toolbox)
    return {
        "correct": tool(Correct, "Correct", "cursor-default-click-outline", "C",
            "Fix a whole region with one click, or drag a box round an object"),
        "brush": tool(Brush, "Brush", "brush", "B", "Paint exactly. The model learns from it"),
        "smart_brush": tool(SmartBrush, "Smart brush", "auto-fix", "S", "Paint that stops at edges"),
        "spreading_brush": tool(SpreadingBrush, "Spreading brush", "spray", "Shift+S",
            "A stroke that spreads through the prediction"),
        "eraser": tool(Eraser, "Eraser", "eraser", "E", "Erase strokes, clicks and accepted labels"),
        "ignore": tool(IgnoreBrush, "Ignore brush", "circle-off-outline", "X",
            "Keep pixels unlabelled for good"),
        "fill": tool(Fill, "Fill", "format-color-fill", "F", "Change a whole region of one label"),
        "polygon": tool(Polygon, "Polygon", "vector-polygon", "P", "Click the corners of a region"),
        "lasso": tool(Lasso, "Lasso", "lasso", "O", "Drag round a region"),
        "picker": tool(Picker, "Pick a class", "eyedropper", "I", "Choose the class under the cursor"),
    }


def size_group(toolbox: Toolbox) -> Group:
    return {
        "smaller": Spec("Smaller brush", "circle-small", "[", partial(toolbox.step_size, -1), repeats=True),
        "larger": Spec("Larger brush", "circle", "]", partial(toolbox.step_size, 1), repeats=True),
    }


def digits_group(session: Session) -> Group:
    return {
        f"class_{label + 1}": Spec(f"Class {label + 1}", "", key, partial(session.choose, label))
        for label, key in enumerate(CLASS_KEYS)
    }
# fmt: on
