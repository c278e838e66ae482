"""The function behind each effect, and how far it reads."""

from collections.abc import Callable, Sequence

from scenebrush.edits import colour, detail
from scenebrush.edits.layers import Change, Layer
from scenebrush.edits.mattes import Matte
from scenebrush.edits.recipe import Edit
from scenebrush.edits.skies import replace_sky

_CHANGES: dict[str, Callable[..., Change]] = {
    "tint": colour.tint,
    "gradient": colour.gradient,
    "replace_sky": replace_sky,
    "hue": colour.hue,
    "season": colour.season,
    "clarity": detail.clarity,
    "blur_background": detail.blur,
    "red_eye": colour.red_eye,
    "colour_balance": colour.colour_balance,
    "pixelate": detail.pixelate,
    "exposure": colour.exposure,
    "contrast": colour.contrast,
    "white_balance": colour.white_balance,
    "saturation": colour.saturation,
    "blur": detail.blur,
    "sharpen": detail.sharpen,
    "colour_pop": colour.colour_pop,
}


def change_of(edit: Edit, layer: Layer) -> Change:
    other = {"photo": edit.photo} if edit.effect == "replace_sky" else {}
    return _CHANGES[edit.effect](layer, **other, **edit.values)


def margin_for(steps: Sequence[tuple[Edit, Matte]]) -> float:
    """How many pixels away the edits together may read, wherever their sliders are."""
    unmixing = max((max(20, 0.01 * matte.scene.long_side) for _, matte in steps), default=0)
    return unmixing + sum(_reach_of(*step) for step in steps)


def _reach_of(edit: Edit, matte: Matte) -> float:
    side, function = matte.scene.long_side, _CHANGES.get(edit.effect)
    if function is detail.pixelate:
        return detail.LARGEST_BLOCK * matte.object_size
    reaches = {
        detail.blur: 1.3 * detail.WIDEST_BLUR * side,
        detail.clarity: 3 * detail.CLARITY * side,
        detail.sharpen: 20,
    }
    return reaches.get(function, 0)  # type: ignore[arg-type]
