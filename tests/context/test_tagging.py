import io
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from scenebrush import ScenebrushError
from scenebrush.context import (
    Describer,
    SearchModel,
    Tagger,
    classify,
    tagged_photos,
    train_tagger,
)
from scenebrush.pretrained import networks

TAGS = ["upside down", "upright", "left"]


def test_one_photo_a_tag_is_enough(view):
    images = [view(tag, 0) for tag in TAGS]
    describer = Describer.fit(images)
    tagger = Tagger.fit(describer, [describer.describe(image) for image in images], TAGS)
    chances = tagger.chances([describer.describe(view(tag, seed)) for seed in (1, 2) for tag in TAGS])
    assert [tag for tag, _ in tagger.best(chances)] == TAGS * 2
    assert np.allclose(chances.sum(axis=1), 1)


def test_a_tag_with_one_photo_is_not_drowned_by_one_with_many(tagger):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(2, 500))
    known, new = (
        centres[tags] + rng.normal(0, 1.5, (len(tags), 500)) for tags in ([0] * 12 + [1], [0, 1] * 20)
    )
    uneven = Tagger.fit(tagger.describer, known, ["many"] * 12 + ["one"])
    assert [tag for tag, _ in uneven.best(uneven.chances(new))] == ["many", "one"] * 20


def test_the_same_photo_under_two_tags_is_a_toss_up(tagger):
    undecided = Tagger.fit(tagger.describer, [tagger.examples[0]] * 2, ["a", "b"])
    assert undecided.chances(tagger.examples[:1])[0] == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (50, 10_000), (3000, 2), (1500, 2000)])
def test_a_flat_photo_of_any_shape_is_tagged(tagger, shape):
    description = tagger.describer.describe(np.zeros((*shape, 3), np.uint8))
    assert description.shape == (tagger.describer.length,)
    assert tagger.chances([description]).sum() == pytest.approx(1)


def test_photos_come_in_natural_order_and_a_bad_one_is_named(tagger, write_views, tmp_path):
    write_views(tmp_path, TAGS * 4, range(10, 22))
    (tmp_path / "13.png").write_bytes(b"broken")
    tagged, problems = classify(tagger, [tmp_path, tmp_path / "missing.jpg"])
    assert [(one.file.name, one.tag) for one in tagged] == [(f"{n + 1}.png", TAGS[n % 3]) for n in range(12)]
    assert len(problems) == 2 and "13.png" in problems[0] and "missing.jpg" in problems[1]


def test_the_filter_stays_within_a_sequence(tagger, write_views, tmp_path):
    unsure = replace(tagger, weights=tagger.weights / 8)
    walk = write_views(tmp_path / "walk", ["upright"] * 6 + ["left"] + ["upright"] * 6, range(13))
    other = write_views(tmp_path / "other", ["left"], [0])
    assert classify(unsure, walk)[0][6].tag == "left"
    assert [one.tag for one in classify(unsure, [walk, other], True)[0]] == ["upright"] * 13 + ["left"]


def test_any_folder_name_is_a_tag(write_views, tmp_path):
    names = ["images", "masks", "天空 <b>"]
    for name, tag in zip(names, TAGS, strict=True):
        write_views(tmp_path / "tags" / name / "deeper", [tag], [0])
    (tmp_path / "tags/masks/._1.png").write_bytes(b"")
    tagger, problems = train_tagger(tagged_photos(tmp_path / "tags"))
    tagger.save(tmp_path / "m")
    assert not problems
    assert [one.tag for one in classify(Tagger.load(tmp_path / "m"), tmp_path / "tags")[0]] == names


def test_training_says_what_is_wrong_with_the_folder(tagged_folder, tmp_path):
    with pytest.raises(ScenebrushError, match=r"1\.png has no tag"):
        tagged_photos(tagged_folder / "left")
    shutil.copytree(tagged_folder / "left", tmp_path / "left")
    with pytest.raises(ScenebrushError, match="different tags, not 1"):
        train_tagger(tagged_photos(tmp_path))
    (tmp_path / "right").mkdir()
    (tmp_path / "right/bad.jpg").write_bytes(b"broken")
    with pytest.raises(ScenebrushError, match=r"fewer than two tags.*bad\.jpg"):
        train_tagger(tagged_photos(tmp_path))


def test_a_saved_tagger_gives_the_same_chances(tagger, view, tmp_path):
    tagger.save(tmp_path / "m")
    ours, loaded = (
        one.chances([one.describer.describe(view("left", 9))])
        for one in (tagger, Tagger.load(tmp_path / "m"))
    )
    assert np.array_equal(ours, loaded)
    with pytest.raises(ScenebrushError, match="not a Scenebrush search model"):
        SearchModel.load(tmp_path / "m")


def changed_array(change):
    def rewrite(data):
        changed = io.BytesIO()
        np.save(changed, change(np.load(io.BytesIO(data))))
        return changed.getvalue()

    return rewrite


@pytest.mark.parametrize(
    ("entry", "change", "message"),
    [
        ("model.json", lambda _: b'{"scenebrush_tagger": 2}', "newer Scenebrush"),
        ("model.json", lambda text: text.replace(b"textons", b"pretrained"), "damaged"),
        ("model.json", lambda text: text[:-9], "damaged"),
        ("weights.npy", changed_array(lambda array: array[:, 1:]), "damaged"),
        ("examples.npy", changed_array(lambda array: array * np.nan), "damaged"),
        ("examples.npy", changed_array(lambda array: array.astype(object)), "damaged"),
        ("gabor/centres.npy", changed_array(lambda array: np.vstack([array, array])), "damaged"),
        ("gabor/whitening.npy", lambda data: data[:-9], "damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tagger, tmp_path, entry, change, message):
    tagger.save(tmp_path / "good")
    with zipfile.ZipFile(tmp_path / "good") as old, zipfile.ZipFile(tmp_path / "bad", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == entry else old.read(name))
    with pytest.raises(ScenebrushError, match=message):
        Tagger.load(tmp_path / "bad")


@pytest.mark.extra
def test_videos_are_learnt_from_and_tagged(view, tmp_path):
    av = pytest.importorskip("av")

    def film(path, tags):
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(path, "w") as video:
            stream = video.add_stream("mpeg4", 10, width=96, height=96)
            for seed, tag in enumerate(tags):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(view(tag, seed))))
            video.mux(stream.encode())

    for tag in TAGS:
        film(tmp_path / "tags" / tag / "clip.mp4", [tag] * 4)
    tagger, _ = train_tagger(tagged_photos(tmp_path / "tags"))
    walk = np.repeat(TAGS, 3).tolist()
    film(tmp_path / "new/walk.mp4", walk)
    (tmp_path / "new/bad.mp4").write_bytes(b"broken")
    tagged, problems = classify(tagger, tmp_path / "new", temporal=True)
    assert len(tagger.examples) == 12
    assert [(one.frame, one.tag) for one in tagged] == list(enumerate(walk))
    assert len(problems) == 1 and "bad.mp4" in problems[0]


def test_tagging_never_downloads_the_network(tagged_folder, tmp_path, monkeypatch):
    monkeypatch.setenv(networks.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(networks.Network, "fetch", lambda *_: pytest.fail("a download was started"))
    describer = Describer(None)
    Tagger.fit(describer, list(np.eye(2, describer.length)), ["a", "b"]).save(tmp_path / "m")
    with pytest.raises(ScenebrushError, match="This model uses DINOv2"):
        classify(Tagger.load(tmp_path / "m"), tagged_folder)


@pytest.mark.extra
def test_pretrained_features_tag_photos(tagged_folder, write_views, tmp_path):
    pytest.importorskip("transformers")
    train_tagger(tagged_photos(tagged_folder), "pretrained")[0].save(tmp_path / "m")
    tagged, _ = classify(Tagger.load(tmp_path / "m"), write_views(tmp_path / "new", TAGS, [7, 8, 9]))
    assert [one.tag for one in tagged] == TAGS


@pytest.mark.data
def test_places_are_recognised_on_a_second_walk(data):
    tagger, _ = train_tagger(tagged_photos(data / "places/train"))
    tagged, _ = classify(tagger, data / "places/test")
    assert np.mean([one.tag == one.file.parent.name for one in tagged]) > 0.9
