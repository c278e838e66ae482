"""Recipes: what to do to which part of a photo. Coordinates are pixels of the upright photo."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import from_json

from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList
from scenebrush.datasets.text import folded, read_text
from scenebrush.datasets.words import kind_named
from scenebrush.edits.effects import EFFECTS, FEATHER, Slider
from scenebrush.edits.kinds import Kinds, kind_of
from scenebrush.errors import ScenebrushError
from scenebrush.projects import Kind

FORMAT = 1
MAX_EDITS = 200

_Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]
Point = tuple[_Coordinate, _Coordinate]


class Checked(BaseModel):
    """Immutable values whose faults are told in one line."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="wrap")
    @classmethod
    def _explained(cls, fields: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            return validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            place = " ".join([cls.__name__, *map(str, fault["loc"])])
            raise ScenebrushError(f"{place}: {fault['msg']}.") from None

    def changed(self, **fields: Any) -> Self:
        return type(self)(**vars(self) | fields)


class Stroke(Checked):
    """A line that splits an object in two, or adds to or removes from an edit's area."""

    kind: Literal["split", "add", "remove"]
    points: tuple[Point, ...] = Field(min_length=1)
    radius: float = Field(default=8, gt=0, le=10_000)


class Target(Checked):
    """Some classes or, with a `point`, their connected region there. `inverted` means everything else."""

    classes: tuple[str, ...]
    keys: tuple[str, ...] = ()
    """Of the classes, if known, so that they are found once renamed."""
    point: Point | None = None
    strokes: tuple[Stroke, ...] = ()
    inverted: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_names(cls, fields: Any) -> Any:
        return {"classes": fields} if isinstance(fields, str | int | list | tuple) else fields

    @field_validator("classes", mode="before")
    @classmethod
    def _from_one_name(cls, classes: Any) -> Any:
        return [classes] if isinstance(classes, str | int) else classes

    @classmethod
    def of(cls, classes: ClassList, ids: Iterable[int], **fields: Any) -> Self:
        chosen = [classes[id_] for id_ in ids]
        return cls(classes=tuple(c.name for c in chosen), keys=tuple(c.key for c in chosen), **fields)

    def ids(self, classes: ClassList, kinds: Kinds | None = None) -> list[int]:
        """Each class by key, name or id. Failing those, the name of a kind stands for its classes."""
        by_key = {each.key: id_ for id_, each in enumerate(classes) if each.key}
        found = []
        for place, name in enumerate(self.classes):
            if place < len(self.keys) and self.keys[place] in by_key:
                found.append(by_key[self.keys[place]])
                continue
            try:
                found.append(classes.id_of(name))
            except ScenebrushError:
                meant = {folded(name), Kind.FACE} if folded(name) == Kind.PERSON else {folded(name)}
                found += [id_ for id_, each in enumerate(classes) if kind_of(each, kinds) in meant]
        return found

    def title(self, classes: ClassList | None = None) -> str:
        names = [classes[id_].name for id_ in self.ids(classes)] if classes else []
        return "all but " * self.inverted + "this " * bool(self.point) + ", ".join(names or self.classes)


class Edit(Checked):
    effect: str
    target: Target
    settings: dict[str, float] = {}
    """Sliders that are left out have their defaults."""
    feather: float = 0
    enabled: bool = True
    photo: str | None = None
    """The path of the photo that a new sky comes from."""

    @field_validator("photo", mode="before")
    @classmethod
    def _from_path(cls, photo: Any) -> Any:
        return str(photo) if isinstance(photo, Path) else photo

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.effect not in EFFECTS:
            raise ScenebrushError(f'There is no effect "{self.effect}". They are: {", ".join(EFFECTS)}.')
        effect = EFFECTS[self.effect]
        sliders = {slider.name: slider for slider in effect.sliders}
        for name, value in self.settings.items():
            if name not in sliders:
                raise ScenebrushError(
                    f'{self.effect} has no setting "{name}". It has: {", ".join(sliders) or "none"}.'
                )
            _check_range(self.effect, sliders[name], value)
        _check_range(self.effect, FEATHER, self.feather)
        if effect.needs_photo and (not self.photo or "\0" in self.photo):
            raise ScenebrushError(f"{self.effect} needs the path of another photo.")
        return self

    def __hash__(self) -> int:
        return hash((self.effect, self.target, frozenset(self.settings.items()), self.feather))

    @property
    def values(self) -> dict[str, float]:
        return {slider.name: slider.default for slider in EFFECTS[self.effect].sliders} | self.settings

    @property
    def is_active(self) -> bool:
        """False if it is switched off, or if its sliders are where they change nothing."""
        values, sliders = self.values, EFFECTS[self.effect].sliders
        moved = [values[each.name] != each.neutral for each in sliders if each.neutral is not None]
        return self.enabled and (any(moved) or not moved)

    @property
    def is_general(self) -> bool:
        return not (self.enabled and (self.target.point or self.target.strokes))

    @property
    def hides(self) -> bool:
        """Whether it is there to hide its target, so that a part that is missed gives something away."""
        of_people = any(kind_named(name) in (Kind.PERSON, Kind.FACE) for name in self.target.classes)
        blurs_people = self.effect == "blur" and of_people and not self.target.inverted
        return self.enabled and (self.effect in ("erase", "pixelate") or blurs_people)

    def with_setting(self, name: str, value: float) -> Self:
        return self.changed(settings=self.settings | {name: value})

    def title(self, classes: ClassList | None = None) -> str:
        return f"{EFFECTS[self.effect].title}: {self.target.title(classes)}"


class Recipe(Checked):
    """Edits in the order in which they apply, except that erasures come first."""

    format: Literal[1] = 1
    edits: tuple[Edit, ...] = Field(default=(), max_length=MAX_EDITS)

    @property
    def is_general(self) -> bool:
        """Whether it names only classes, and so suits any photo."""
        return all(edit.is_general for edit in self.edits)

    @property
    def hidden(self) -> list[Target]:
        return [edit.target for edit in self.edits if edit.hides]

    def beyond(self, other: "Recipe | None") -> Self:
        """Without the edits that `other` makes too."""

        def meaning(edit: Edit) -> Edit:
            target = edit.target.changed(keys=())
            return edit.changed(
                settings=edit.values, target=target, photo=edit.photo and Path(edit.photo).absolute()
            )

        made = [meaning(edit) for edit in other.edits] if other else []
        return self.changed(edits=[edit for edit in self.edits if meaning(edit) not in made])

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls.parse(read_text(Path(path)), Path(path))

    @classmethod
    def parse(cls, text: bytes | str, path: Path) -> Self:
        """Read `text`, which came from the file `path`. Other photos are found from that file's folder."""
        try:
            fields = from_json(text)
            if not isinstance(fields, Mapping) or "edits" not in fields:
                raise ScenebrushError('it has no "edits".')
            if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
                raise ScenebrushError("a newer Scenebrush wrote it. Upgrade to open it.")
            recipe = cls.model_validate(fields)
        except ValueError as error:
            raise ScenebrushError(f"Cannot use {path} as a recipe: it is not JSON ({error}).") from None
        except ScenebrushError as error:
            raise ScenebrushError(f"Cannot use {path} as a recipe: {error}") from None
        return recipe._with_photos_in(path.parent)

    def to_bytes(self) -> bytes:
        """With every slider, so that a later change of the defaults does not change the result."""
        edits = [edit.changed(settings=edit.values) for edit in self._with_photos_in(Path()).edits]
        return self.changed(edits=edits).model_dump_json(indent=1, exclude_none=True).encode()

    def save(self, path: Path | str) -> None:
        """Replaces no file but a recipe."""
        path = Path(path)
        try:
            if path.exists() and path.stat().st_size:
                self.load(path)
        except ScenebrushError:
            raise ScenebrushError(
                f"{path} is not a recipe, and would be replaced. Choose another name."
            ) from None
        with atomic_write(path) as file:
            file.write(self.to_bytes())

    def _with_photos_in(self, folder: Path) -> Self:
        folder = folder.absolute()
        return self.changed(edits=[e.changed(photo=folder / e.photo) if e.photo else e for e in self.edits])


def _check_range(effect: str, slider: Slider, value: float) -> None:
    if not slider.low <= value <= slider.high:
        raise ScenebrushError(
            f"The {slider.name} of {effect} must be from {slider.low:g} to {slider.high:g}, not {value:g}."
        )
