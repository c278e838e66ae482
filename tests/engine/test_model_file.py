import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scenebrush
from scenebrush import ClassList, LabelClass, Model, ScenebrushError
from scenebrush_labeler.locations import SAMPLES, STARTER_MODEL


@pytest.fixture(scope="module")
def saved(scene_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "scene.model"
    scene_model.save(path)
    return path


def rewritten(saved, name, change):
    path = saved.with_name("changed.model")
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return path


def test_a_saved_model_gives_the_same_scores(saved, scene, scene_model):
    loaded, image = Model.load(saved), scene(9)[0]
    assert np.array_equal(loaded.scores(image), scene_model.scores(image))
    assert (loaded.classes, loaded.crf) == (scene_model.classes, scene_model.crf)


def test_a_newer_format_asks_for_an_upgrade(saved):
    with pytest.raises(ScenebrushError, match="newer Scenebrush"):
        Model.load(rewritten(saved, "model.json", lambda _: b'{"scenebrush_model": 99}'))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("part0/filters", lambda array: array + np.int32([999, 0, 0, 0, 0])),
        ("part0/filters", lambda array: array * np.int32([1, 1, 9999, 1, 9999])),
        ("part0/leaves", lambda array: array[:, :2]),
        ("part0/weights", lambda array: array * np.nan),
        ("part0/balance", lambda array: array.astype(object)),
        ("textons1/centres", lambda array: np.vstack([array, array])),
        ("textons0/whitening", lambda array: array[1:]),
    ],
)
def test_arrays_that_do_not_fit_are_refused(saved, name, change):
    def rewrite(data):
        changed = io.BytesIO()
        np.save(changed, change(np.load(io.BytesIO(data))))
        return changed.getvalue()

    with pytest.raises(ScenebrushError, match="damaged"):
        Model.load(rewritten(saved, f"{name}.npy", rewrite))


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_or_flipped_file_is_refused_or_unharmed(saved, scene, scene_model, place, cut):
    data = bytearray(saved.read_bytes())
    at = int(place * len(data))
    data[at] ^= 0xFF
    path = saved.with_name("damaged.model")
    path.write_bytes(data[:at] if cut else data)
    try:
        loaded = Model.load(path)
    except ScenebrushError as error:
        assert "damaged.model is damaged" in str(error)
    else:
        assert np.array_equal(loaded.scores(scene(9)[0]), scene_model.scores(scene(9)[0]))


def test_the_starter_model_still_labels_the_photos_it_was_trained_on():
    """Fails if a descriptor or a plane changes its meaning under models that users have stored."""
    samples, starter = scenebrush.Dataset.open(SAMPLES), Model.load(STARTER_MODEL)
    assert starter.classes.names == samples.classes.names
    assert scenebrush.evaluate(starter, samples).confusion.mean_iou > 0.9


def test_saving_never_replaces_a_photo(scene_model, tmp_path):
    (tmp_path / "holiday.JPG").write_bytes(b"photo")
    with pytest.raises(ScenebrushError, match="is a photo"):
        scene_model.save(tmp_path / "holiday.JPG")
    assert (tmp_path / "holiday.JPG").read_bytes() == b"photo"


@pytest.mark.parametrize("spoil", [np.float32, np.uint16, lambda image: image[..., 0], lambda image: "a.jpg"])
def test_a_model_refuses_what_is_not_an_image(scene_model, scene, spoil):
    with pytest.raises(ScenebrushError, match="read_image"):
        scene_model.label(spoil(scene(0)[0]))


def test_a_class_renamed_to_a_deleted_ones_name_keeps_its_own_scores():
    trained = ClassList([LabelClass("sky", (0, 0, 1), "a"), LabelClass("water", (0, 0, 2), "b")])
    assert ClassList([LabelClass("water", (0, 0, 1), "a")]).ids_of(trained)[:2].tolist() == [0, 255]
