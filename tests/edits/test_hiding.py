"""What is hidden is found by labels that can be trusted, and stays hidden in everything that is made."""

import shutil

import numpy as np
import PIL.Image
import pytest

import scenebrush
from scenebrush import Dataset, Edit, Learner, Model, Project, Recipe, Target, edit_photos, read_image
from scenebrush.pretrained import networks
from scenebrush.projects.set_aside import load_set_aside
from scenebrush_labeler.locations import SAMPLES, STARTER_MODEL, starter_classes


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user data")


@pytest.fixture
def no_networks(tmp_path, monkeypatch):
    monkeypatch.setenv(networks.FOLDER_VARIABLE, str(tmp_path / "networks"))


@pytest.fixture
def people(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("people-on-beach.jpg", "woman-on-beach.jpg"):
        shutil.copyfile(SAMPLES / "images" / name, folder / name)
    return folder


@pytest.fixture
def erased(write_scenes, tmp_path):
    """Two photos, from each of which the red ball has been erased."""
    project = Project.open(write_scenes(tmp_path / "scenes", 2).root)
    for photo in project.dataset.photos:
        work = project.load(photo, (96, 128))
        work.recipe = Recipe(edits=[Edit(effect="erase", target=Target.of(project.classes, [2]))])
        project.save(photo, work)
    return project


def red_pixels(image):
    return np.count_nonzero(image[..., 0].astype(int) > image[..., 1:].max(axis=2).astype(int) + 40)


@pytest.mark.parametrize(
    "edit", [("--pixelate", "person"), ("--erase", "person"), ("--apply", "blur:person")]
)
@pytest.mark.parametrize("model", [(), ("--model", "starter")])
def test_nothing_is_hidden_by_the_starters_guess(run, people, no_networks, tmp_path, edit, model):
    status, _, err = run("edit", people, "-o", "out", *edit, *model)
    assert status == 1 and "starter model's guess" in err and not (tmp_path / "out").exists()


def test_other_edits_use_the_starter_and_say_so(run, people):
    status, out, _ = run("edit", people, "-o", "out", "--apply", "exposure:sky")
    assert status == 0 and "Used the starter model for 2 photos." in out


@pytest.mark.parametrize(("painted", "written"), [("sky", 1), ("person", 2)])
def test_a_model_on_top_of_the_starter_counts_once_it_has_seen_the_class(
    run, people, no_networks, painted, written
):
    starter_classes().write(people / "classes.txt")
    dataset, name = Dataset.open(people), "woman-on-beach.jpg"
    mask = Dataset.open(SAMPLES).read_mask(SAMPLES / "images" / name)
    dataset.write_mask(people / name, np.where(mask == dataset.classes.id_of(painted), mask, np.uint8(255)))
    Learner(Model.load(STARTER_MODEL)).update(dataset).save(people / ".scenebrush/current.model")
    dataset.write_mask(people / name, mask)
    _, out, err = run("edit", people, "-o", "out", "--pixelate", "person")
    assert f"Wrote {written} file" in out and "Used your labels for 1 photo." in out
    assert ("Used the project's model for 1 photo." in out, "guess" in err) == (written == 2, written == 1)


@pytest.mark.extra
@pytest.mark.parametrize(("switched_on", "edit"), [(False, "pixelate:person"), (True, "exposure:sky")])
def test_the_network_is_used_for_hiding_and_wherever_the_window_uses_it(
    run, people, tmp_path, switched_on, edit
):
    pytest.importorskip("torch")
    networks.DINO.fetch()
    (tmp_path / "user data").mkdir()
    (tmp_path / "user data/window.ini").write_text("[General]\npretrained=" + "on" * switched_on)
    status, out, _ = run("edit", people, "-o", "out", "--apply", edit)
    assert status == 0 and "Used the pretrained starter model for 2 photos." in out


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("edit", [("exposure", "sky"), ("erase", "ball"), ("pixelate", "ball")])
def test_a_batch_starts_from_the_edited_photos(erased, scene_model, tmp_path, with_model, edit):
    recipe = Recipe(edits=[Edit(effect=edit[0], target=edit[1])])
    for _ in range(2):
        report = edit_photos(erased.source, tmp_path / "out", recipe, scene_model if with_model else None)
        assert len(report.written) == 2 and not report.problems and not report.not_found
    assert red_pixels(read_image(erased.dataset.photos[0])) > 500
    assert [red_pixels(read_image(path)) for path in report.written] == [0, 0]


def test_an_edit_that_a_photo_has_already_is_not_made_twice(erased, tmp_path):
    photo, recipe = erased.dataset.photos[0], Recipe(edits=[Edit(effect="exposure", target="sky")])
    work = erased.load(photo, (96, 128))
    work.recipe = None
    erased.save(photo, work)
    once = read_image(*edit_photos(photo, tmp_path / "once", recipe).written)
    work.recipe = recipe
    erased.save(photo, work)
    assert np.array_equal(read_image(*edit_photos(photo, tmp_path / "again", recipe).written), once)


def test_a_collage_and_a_synthesis_start_from_the_edited_photos(erased):
    assert red_pixels(scenebrush.collage(erased.source, size=(100, 240)).image) == 0
    sketch = np.repeat(np.uint8([0, 1]), 48 * 128).reshape(96, 128)
    assert red_pixels(scenebrush.synthesize(sketch, erased.dataset, count=1)[0].image) == 0
    sketch[30:60, 50:80] = 2
    with pytest.raises(scenebrush.ScenebrushError, match="ball"):
        scenebrush.synthesize(sketch, erased.dataset, count=1)


def test_a_new_sky_starts_from_its_edited_photo(erased, scene, tmp_path):
    PIL.Image.fromarray(scene(7)[0]).save(photo := tmp_path / "other.png")
    PIL.Image.fromarray(np.zeros((96, 128), np.uint8)).save(tmp_path / "mask.png")
    edit = Edit(effect="replace_sky", target="0", photo=erased.dataset.photos[0], settings={"horizon": 100})
    report = edit_photos(
        photo, tmp_path / "out", Recipe(edits=[edit]), mask=tmp_path / "mask.png", classes=erased.classes
    )
    assert red_pixels(read_image(*report.written)) == 0


@pytest.mark.extra
def test_the_network_adds_the_people_that_a_barely_trained_model_misses(run, people, tmp_path):
    pytest.importorskip("torch")
    networks.DINO.fetch()
    (people / "classes.txt").write_text("person\nkite")
    dataset, (unseen, painted) = Dataset.open(people), sorted(people.glob("*.jpg"), reverse=True)
    strokes = np.full(read_image(painted).shape[:2], 255, np.uint8)
    strokes[:9], strokes[-9:] = 0, 1
    dataset.write_mask(painted, strokes)
    Learner().update(dataset).save(people / ".scenebrush/current.model")
    _, out, _ = run("edit", unseen, "-o", tmp_path / "out", "--pixelate", "person", "--matte")
    person = Dataset.open(SAMPLES).read_mask(SAMPLES / "images" / unseen.name) == starter_classes().id_of(
        "person"
    )
    assert "the project's model and the pretrained starter model" in out
    assert np.mean(np.array(PIL.Image.open(*(tmp_path / "out").glob("*.matte.png")))[person] > 0) > 0.95


def test_a_photo_whose_erasure_was_set_aside_is_named_and_left_out_of_a_collage(erased, scene_model):
    photo = erased.dataset.photos[0]
    erased.dataset.write_mask(photo, erased.dataset.read_mask(photo))
    PIL.Image.open(photo).resize((100, 75)).save(photo)
    collage = scenebrush.collage(erased.source, size=(100, 240), model=scene_model)
    assert red_pixels(collage.image) == 0 and "was hidden" in collage.problems[0]
    work = load_set_aside(Project.open(erased.source), photo, (75, 100))
    assert work.recipe.hidden and red_pixels(read_image(photo) * (work.labels != 2)[..., None]) < 20
