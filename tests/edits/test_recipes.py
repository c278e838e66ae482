import json
import subprocess
import sys

import numpy as np
import pytest

from scenebrush import ClassList, LabelClass, ScenebrushError
from scenebrush.edits import Edit, Recipe, Stroke, Target, kind_of, menu, select
from scenebrush.projects import Kind

CLASSES = ClassList.named(["sky", "cow", "pedestrian"])
LABELS = np.zeros((20, 40), np.uint8)
LABELS[5:15, 2:20] = LABELS[5:15, 25:30] = 1
LABELS[5:15, 33:38] = 2

FORMAT_1 = """{"format": 1, "edits": [{"effect": "exposure", "settings": {"stops": -1.0}, "feather": 5.0,
"enabled": false, "target": {"classes": ["天空"], "keys": ["k"], "point": [3.0, 4.0], "inverted": true,
"strokes": [{"kind": "split", "points": [[1.0, 2.0], [3.0, 4.0]], "radius": 2.0}]}}]}"""


def columns(**target):
    return np.flatnonzero(select(Target(**target), LABELS, CLASSES)[10]).tolist()


def test_targets():
    assert columns(classes="cow") == columns(classes=1) == [*range(2, 20), *range(25, 30)]
    assert columns(classes="cow", point=(26, 7)) == [*range(25, 30)]
    assert columns(classes=["cow", "pedestrian"], inverted=True) == columns(classes="sky")
    assert columns(classes="person") == [*range(33, 38)]
    assert columns(classes="cow", point=(0, 0)) == columns(classes="cow", point=(-1, 99)) == []


def test_a_stroke_splits_an_object():
    strokes = [Stroke(kind="split", points=[(10, 0), (10, 19)])]
    left, right = (columns(classes="cow", point=(x, 7), strokes=strokes) for x in (3, 18))
    assert (left[0], right[-1]) == (2, 19)
    assert 9 <= left[-1] <= 10 <= right[0] <= 11


def test_a_renamed_class_is_found_by_its_key():
    target = Target.of(ClassList([LabelClass("sky", (0, 0, 0), "k")]), [0])
    assert target.ids(ClassList([LabelClass("sky", (0, 0, 0), "x"), LabelClass("air", (1, 1, 1), "k")])) == [
        1
    ]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("Sky", "sky"), ("天空", "sky"), ("oak_trees", "vegetation"), ("sea bird", "animal"),
     ("parkedCar2", "object"), ("skyscraper", None), ("not sky", None)],
)  # fmt: skip
def test_kinds_go_by_name(name, kind):
    assert kind_of(LabelClass(name, (0, 0, 0))) == kind


def test_a_chosen_kind_decides_the_menu():
    names = [effect.name for effect in menu(kind_of(LabelClass("sky", (0, 0, 0), "k"), {"k": Kind.FACE}))]
    assert {"red_eye", "exposure"} <= set(names)
    assert "replace_sky" not in names
    assert all(not effect.kinds for effect in menu(None))


@pytest.mark.parametrize("text", [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", "\r\n")])
def test_format_1_is_read_and_written(text, tmp_path):
    (tmp_path / "in.json").write_bytes(text.encode())
    Recipe.load(tmp_path / "in.json").save(tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == json.loads(FORMAT_1)


def test_a_new_sky_is_looked_for_beside_the_recipe(tmp_path):
    (tmp_path / "r.json").write_text(
        '{"edits": [{"effect": "replace_sky", "target": "sky", "photo": "a.jpg"}]}'
    )
    assert Recipe.load(tmp_path / "r.json").edits[0].photo == str(tmp_path / "a.jpg")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "EOF"),
        ("[" * 10_000, "recursion"),
        ("{}", '"edits"'),
        ('{"format": 2, "edits": 0}', "newer"),
        (FORMAT_1.replace("exposure", "glow"), 'no effect "glow"'),
        (FORMAT_1.replace("stops", "stop"), 'no setting "stop"'),
        (FORMAT_1.replace("-1.0", "9"), "from -4 to 4"),
        (FORMAT_1.replace("-1.0", "NaN"), "finite"),
        (FORMAT_1.replace("inverted", "invert"), "Target invert"),
    ],
    ids=range(9),
)
def test_a_bad_recipe_is_named_with_its_fault(text, cause, tmp_path):
    (tmp_path / "r.json").write_text(text, encoding="utf-8")
    with pytest.raises(ScenebrushError, match=f"r.json.*{cause}"):
        Recipe.load(tmp_path / "r.json")


def test_a_recipe_replaces_only_a_recipe(tmp_path):
    recipe = Recipe(edits=[Edit(effect="cut_out", target="cow")])
    (tmp_path / "notes.json").write_text('{"mine": 1}')
    with pytest.raises(ScenebrushError, match="would be replaced"):
        recipe.save(tmp_path / "notes.json")
    Recipe().save(tmp_path / "r.json")
    recipe.save(tmp_path / "r.json")
    assert Recipe.load(tmp_path / "r.json") == recipe


def test_menus_and_recipes_load_no_kernels():
    code = "from scenebrush.edits import Recipe, ExportOptions, menu, select\n"
    code += "import sys; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
