"""The table of effects: their sliders, the area that they change and the classes that they suit."""

from dataclasses import dataclass
from enum import Enum, auto

from scenebrush.projects import Kind


@dataclass(frozen=True)
class Slider:
    name: str
    title: str
    low: float
    high: float
    default: float
    neutral: float | None = 0
    """The value that changes nothing; None if the slider only shapes what the others do."""


class Area(Enum):
    """The part of the photo that an effect changes."""

    INSIDE = auto()
    OUTSIDE = auto()
    COVER = auto()
    """The target and a margin, so that no trace of it is left."""
    PUPILS = auto()


@dataclass(frozen=True)
class Effect:
    name: str
    title: str
    sliders: tuple[Slider, ...] = ()
    kinds: tuple[Kind, ...] = ()
    """Empty if it suits any class."""
    area: Area = Area.INSIDE
    needs_photo: bool = False

    @property
    def feathers(self) -> bool:
        return self.area in (Area.INSIDE, Area.OUTSIDE)


def _amount(default: float, low: float = -100) -> tuple[Slider]:
    return (Slider("amount", "Amount", low, 100, default),)


_SKY = (Kind.SKY,)
_LAND = (Kind.VEGETATION, Kind.WATER, Kind.GROUND)
_SUBJECTS = (Kind.PERSON, Kind.FACE, Kind.ANIMAL, Kind.OBJECT)
_LENS = (*_amount(30, low=0), Slider("highlights", "Highlights", 0, 100, 30, None))
_TINT = (*_amount(35, low=0), Slider("hue", "Hue", 0, 360, 215, None))
_GRADIENT = (Slider("stops", "Stops", 0, 3, 1), Slider("length", "Length", 10, 200, 100, None))
_NEW_SKY = (
    *_amount(100, low=0),
    Slider("stops", "Brightness", -2, 2, 0, None),
    Slider("zoom", "Zoom", 100, 300, 100, None),
    Slider("shift", "Shift", -100, 100, 0, None),
    Slider("horizon", "Use more or less of it", -100, 100, 0, None),
)
_BALANCE = (
    Slider("red", "Cyan to red", -100, 100, 15),
    Slider("green", "Magenta to green", -100, 100, 0),
    Slider("blue", "Yellow to blue", -100, 100, -15),
)
_WHITE = (Slider("warmth", "Warmth", -100, 100, 25), Slider("magenta", "Green to magenta", -100, 100, 0))
_SHARP = (Slider("amount", "Amount", 0, 300, 80), Slider("radius", "Radius in pixels", 0.5, 5, 1, None))

FEATHER = Slider("feather", "Feather", 0, 100, 0)
EFFECTS = {
    effect.name: effect
    for effect in (
        Effect("tint", "Tint", _TINT, _SKY),
        Effect("gradient", "Darken with a gradient", _GRADIENT, _SKY),
        Effect("replace_sky", "Replace from another photo", _NEW_SKY, _SKY, needs_photo=True),
        Effect("hue", "Hue", (Slider("degrees", "Degrees", -180, 180, 20),), _LAND),
        Effect("season", "Season", (Slider("amount", "Spring to autumn", -100, 100, 70),), _LAND),
        Effect("clarity", "Clarity", _amount(40), _LAND),
        Effect("erase", "Erase", (Slider("margin", "Margin", 0, 100, 25, None),), _SUBJECTS, Area.COVER),
        Effect("blur_background", "Blur the background", _LENS, _SUBJECTS, Area.OUTSIDE),
        Effect("red_eye", "Fix red eye", _amount(100, low=0), _SUBJECTS, Area.PUPILS),
        Effect("colour_balance", "Colour balance", _BALANCE, _SUBJECTS),
        Effect("pixelate", "Pixelate", (Slider("size", "Block size", 0, 100, 50),), _SUBJECTS, Area.COVER),
        Effect("cut_out", "Cut out", (), _SUBJECTS, Area.OUTSIDE),
        Effect("exposure", "Exposure", (Slider("stops", "Stops", -4, 4, 0.5),)),
        Effect("contrast", "Contrast", _amount(30)),
        Effect("white_balance", "White balance", _WHITE),
        Effect("saturation", "Saturation", _amount(30)),
        Effect("blur", "Blur", _LENS),
        Effect("sharpen", "Sharpen", _SHARP),
        Effect("colour_pop", "Colour pop", _amount(100, low=0), area=Area.OUTSIDE),
    )
}


def menu(kind: Kind | None) -> list[Effect]:
    """The effects that suit a kind of class, and then those that suit any."""
    return [effect for effect in EFFECTS.values() if kind in effect.kinds or not effect.kinds]
