"""The function behind each effect, and how far it reads."""

from collections.abc import Callable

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


def reach_of(edit: Edit, matte: Matte) -> float:
    """How many pixels away the effect may read, wherever its sliders are."""
    side, function = matte.scene.long_side, _CHANGES.get(edit.effect)
    if function is detail.pixelate:
        return detail.LARGEST_BLOCK * matte.object_size
    shares = {detail.blur: 1.3 * detail.WIDEST_BLUR, detail.clarity: 3 * detail.CLARITY}
    return max(20, shares.get(function, 0.01) * side)  # type: ignore[arg-type]
