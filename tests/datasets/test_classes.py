import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenebrush import ScenebrushError
from scenebrush.datasets import ClassList, LabelClass
from scenebrush.lab import to_lab


def read(tmp_path, contents):
    (tmp_path / "classes.txt").write_bytes(contents)
    return ClassList.read(tmp_path / "classes.txt")


def test_a_file_from_notepad_reads_like_a_clean_one(tmp_path):
    classes = read(tmp_path, "\ufeff天空 #0080FF\r\n\r\n  potted plant \r\nroad\t#101010\r\n\r\n".encode())
    assert classes.names == ["天空", "potted plant", "road"]
    assert (classes[0].colour, classes[2].colour) == ((0, 128, 255), (16, 16, 16))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("sky\nroad".encode("utf-16"), "not UTF-8"),
        ("forêt".encode("cp1252"), "not UTF-8"),
        (b"sky\nroad\nsky #ffffff", 'Two classes are named "sky"'),
        (b"\n".join(b"c%d" % id_ for id_ in range(256)), "256 classes are over the limit of 255"),
    ],
    ids=["utf-16", "cp1252", "twice", "too many"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, contents, message):
    with pytest.raises(ScenebrushError, match=rf"classes\.txt.*{message}"):
        read(tmp_path, contents)


names = st.sampled_from(["<b>x</b>", "=1+1", "a:b", "../x", "a #123456", "#ffffff"]) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1
)


@given(names=st.lists(names, unique=True))
def test_any_names_survive_writing(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("drawn") / "classes.txt"
    ClassList.named(names).write(path)
    assert ClassList.read(path) == ClassList.named(names)


@pytest.mark.parametrize("name", ["", " a", "a\nb", "a\u2028b"])
def test_a_name_that_would_not_survive_is_refused(name):
    with pytest.raises(ScenebrushError, match="cannot name a class"):
        ClassList.named([name])


def test_the_longest_list_has_distinct_colours_and_cannot_grow():
    classes = ClassList.named(map(str, range(255)))
    assert len({each.colour for each in classes}) == 255
    with pytest.raises(ScenebrushError, match="limit"):
        classes.added("one more")


def test_a_label_is_a_name_before_it_is_an_id():
    classes = ClassList.named(["2", "Sky", "road"])
    assert [classes.id_of(label) for label in ("2", 2, "1", "sky")] == [0, 2, 1, 1]
    for label in (3, -1, 255, "tree"):
        with pytest.raises(ScenebrushError, match=f'no class "{label}".*2, Sky, road'):
            classes.id_of(label)


def test_classes_map_by_key_then_by_name():
    ours = ClassList([LabelClass("heaven", (0, 0, 1), "k"), LabelClass("sky", (0, 0, 2))]).added("road")
    theirs = ClassList.named(["road", "tree"]).added("sky", key="k")
    assert ours.ids_of(theirs).tolist() == [2, 255, 0] + [255] * 253
    assert pickle.loads(pickle.dumps(ours)) == ours


def added(names):
    classes = ClassList()
    for name in names:
        classes = classes.added(name)
    return classes


def test_classes_that_state_no_colour_keep_the_ones_that_their_masks_are_drawn_in(tmp_path):
    colours = [each.colour for each in read(tmp_path, b"grass\nsheep\nsky")]
    assert colours == [(48, 149, 242), (242, 48, 93), (48, 242, 61)]


@given(st.permutations(["Grass", "oak trees", "天空", "lake", "sheep", "cow", "widget", "gadget"]))
def test_new_classes_look_like_their_names_and_unlike_each_other(names):
    classes = added(names)
    strongest = {each.name: np.argmax(each.colour) for each in classes}
    assert [strongest[name] for name in ("Grass", "oak trees", "天空", "lake")] == [1, 1, 2, 2]
    assert all(strongest[name] != 1 for name in ("sheep", "cow"))
    lab = to_lab(classes.palette()[None, : len(classes)])[0]
    assert np.sort(np.linalg.norm(lab[:, None] - lab, axis=2))[:, 1].min() > 25


def test_every_new_class_gets_a_colour_of_its_own():
    assert len({each.colour for each in added(f"tree {number}" for number in range(255))}) == 255
