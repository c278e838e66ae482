"""What users do to a folder, and that labels stay with their classes and photos through it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenebrush import (
    Box,
    ClassList,
    Click,
    Dataset,
    Edit,
    Project,
    Recipe,
    ScenebrushError,
    Target,
    edit_photos,
    export_labels,
    import_labels,
    train,
)
from scenebrush.atomic import atomic_write, remove_abandoned
from scenebrush.datasets.renumbering import renumbering
from scenebrush.formats import FORMATS
from scenebrush.projects import IGNORED, Kind, Review, change_classes, lasting_changes, revert
from scenebrush.projects.catching_up import catch_up, is_behind
from scenebrush.projects.class_changes import edited, without
from scenebrush.projects.set_aside import load_set_aside

SHAPE, NAMES = (96, 128), ["sky", "grass", "ball"]


@pytest.fixture
def folder(tmp_path, scene):
    """1.jpg to 4.jpg. The first three are accepted; 1.jpg is flagged and 2.jpg tagged."""
    folder = tmp_path / "photos"
    folder.mkdir()
    (folder / "classes.txt").write_text("\n".join(NAMES))
    for number in range(1, 5):
        PIL.Image.fromarray(scene(number)[0]).save(folder / f"{number}.jpg", quality=95)
    project = Project.open(folder)
    project.flagged, project.tags = frozenset({"1.jpg"}), {"2.jpg": "coast"}
    for number in range(1, 4):
        accept(project, folder / f"{number}.jpg", scene(number)[1])
    return folder


@pytest.fixture
def truths(scene):
    return {number: np.array(NAMES)[scene(number)[1]].tolist() for number in range(1, 5)}


def accept(project, photo, mask, **fields):
    project.lock()
    work = project.load(photo, mask.shape)
    work.evidence.base[:], work.labels[:], work.evidence.finished = mask, mask, True
    vars(work).update({"review": Review.DONE, **fields})
    project.save(photo, work)
    project.unlock()


def named(dataset):
    names = np.array(dataset.classes.names + [""] * (256 - len(dataset.classes)))
    return {dataset.name_of(each): names[dataset.read_mask(each)].tolist() for each in dataset.labelled()}


def seen(folder):
    """The labels by name, which every way of reading them must agree on, before and after catching up."""
    expected = named(Dataset.open(folder))
    for _ in range(2):
        project = Project.open(folder)
        names = np.array(project.classes.names + [""] * (256 - len(project.classes)))
        shown = {
            project.dataset.name_of(each): project.load(each, SHAPE).labels for each in project.dataset.photos
        }
        assert {name: names[each].tolist() for name, each in shown.items() if each.min() < 255} == expected
        assert named(project.dataset) == expected
        project.lock()
        catch_up(project)
        assert not is_behind(project)
        project.unlock()
    for name, labels in expected.items():  # as another program reads them
        path = folder / "masks" / name.removesuffix(".jpg").removesuffix(".tif")
        path = next(each for each in (f"{path}.png", f"{folder / 'masks' / name}.png") if Path(each).exists())
        assert names[np.array(PIL.Image.open(path))].tolist() == labels
    return expected


@pytest.mark.parametrize("has_store", [True, False])
@pytest.mark.parametrize(
    "lines", [["ball", "grass", "sky"], ["background", *NAMES], ["grass", "ball", "moon", "sky"]]
)
def test_labels_keep_their_names_when_the_classes_are_reordered(folder, truths, lines, has_store):
    if not has_store:
        shutil.rmtree(folder / ".scenebrush")
    (folder / "classes.txt").write_text("\n".join(lines))
    assert seen(folder) == {f"{number}.jpg": truths[number] for number in (1, 2, 3)}


@pytest.mark.parametrize("has_store", [True, False])
@pytest.mark.parametrize("lines", ["sky\nlawn\nball", "sky\nlawn\nball\nmoon", "background\nsky\nlawn\nball"])
def test_renaming_a_line_renames_the_class(folder, truths, lines, has_store):
    key = Project.open(folder).classes[1].key
    if not has_store:
        shutil.rmtree(folder / ".scenebrush")
    (folder / "classes.txt").write_text(lines)
    assert seen(folder)["1.jpg"] == np.char.replace(truths[1], "grass", "lawn").tolist()
    classes = Project.open(folder).classes
    assert (classes[classes.id_of("lawn")].key == key) == has_store


@given(st.permutations(range(6)), st.sets(st.integers(0, 5)))
def test_classes_with_chosen_colours_are_followed_through_any_order_and_new_names(order, renamed):
    earlier = ClassList.coloured([(f"class {id_}", (id_, 0, 0)) for id_ in range(6)])
    now = ClassList.coloured(
        [(f"{'new' if id_ in renamed else 'class'} {id_}", (id_, 0, 0)) for id_ in order]
    )
    assert renumbering(earlier, now)[:6].tolist() == [order.index(id_) for id_ in range(6)]


def test_a_line_that_was_removed_is_named_and_gives_its_pixels_to_no_other(folder):
    (folder / "classes.txt").write_text("sky\nball")
    with pytest.raises(ScenebrushError, match='uses the class "grass"'):
        Dataset.open(folder).read_mask(folder / "1.jpg")


def test_a_brought_mask_keeps_its_names_in_a_project_that_saves_before_catching_up(folder, scene, truths):
    PIL.Image.fromarray(scene(4)[1]).save(folder / "masks/4.png")
    (folder / "classes.txt").write_text("ball\ngrass\nsky")
    accept(Project.open(folder), folder / "1.jpg", 2 - scene(1)[1])
    assert seen(folder) == {f"{number}.jpg": truths[number] for number in (1, 2, 3, 4)}


def test_names_that_change_places_in_the_window_keep_their_pixels_without_the_store(folder, truths):
    project = Project.open(folder)
    project.lock()
    for label, name in ((0, "was sky"), (1, "sky"), (0, "grass")):
        change_classes(project, edited(project.classes, label, name=name))
    shutil.rmtree(folder / ".scenebrush")
    assert Dataset.open(folder).read_mask(folder / "1.jpg")[0, 0] == 0


@pytest.mark.parametrize("keeps_text", [True, False])
@pytest.mark.parametrize("mode", ["P", "RGB"])
def test_a_mask_whose_palette_was_renumbered_is_read_by_colour(folder, truths, keeps_text, mode):
    mask = PIL.Image.open(folder / "masks/1.png")
    texts = PIL.PngImagePlugin.PngInfo()
    for key, text in mask.text.items() if keeps_text else ():
        texts.add_text(key, text, zip=True)
    mask.remap_palette([2, 0, 1]).convert(mode).save(folder / "masks/1.png", pnginfo=texts)
    assert named(Dataset.open(folder))["1.jpg"] == truths[1]


@pytest.mark.parametrize("name", ["first.jpg", "trip/1.jpg", "images/1.jpg", "x" * 251 + ".jpg"])
def test_work_follows_a_renamed_photo_also_into_export_and_training(folder, truths, tmp_path, name):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / "1.jpg").rename(folder / name)
    listed = name.removeprefix("images/")
    project = Project.open(folder)
    assert project.flagged == {listed} and project.reviews()[folder / name] is Review.DONE
    export_labels(project.dataset, tmp_path / "out", "masks")
    assert named(Dataset.open(tmp_path / "out"))[listed] == truths[1]
    for other in ("2.jpg", "3.jpg"):
        (folder / other).unlink()
    assert train(folder, "quick").knows(ClassList.named(NAMES)).all()
    assert seen(folder) == {listed: truths[1]}


def test_renumbered_photos_keep_their_own_labels_tags_and_flags(folder, truths, tmp_path):
    (folder / "1.jpg").rename(tmp_path / "kept.jpg")
    for number in (2, 3, 4):
        (folder / f"{number}.jpg").rename(folder / f"{number - 1}.jpg")
    assert seen(folder) == {"1.jpg": truths[2], "2.jpg": truths[3]}
    project = Project.open(folder)
    assert project.tags == {"1.jpg": "coast"} and "1.jpg" not in project.flagged
    accept(project, folder / "3.jpg", np.zeros(SHAPE, np.uint8))
    (tmp_path / "kept.jpg").rename(folder / "back.jpg")
    assert seen(folder)["back.jpg"] == truths[1] and Project.open(folder).flagged == {"back.jpg"}


def test_a_fixed_cameras_next_frame_does_not_inherit_a_deleted_frames_mask(tmp_path, scene):
    for number in range(3):
        image = scene(0, (480, 640))[0]
        image[100:106, 50 + 200 * number : 56 + 200 * number] = 0
        PIL.Image.fromarray(image).save(tmp_path / f"{number}.png")
    (tmp_path / "classes.txt").write_text("sky")
    Dataset.open(tmp_path).write_mask(tmp_path / "0.png", np.zeros((480, 640), np.uint8))
    for number in (1, 2):
        (tmp_path / f"{number}.png").replace(tmp_path / f"{number - 1}.png")
    assert Dataset.open(tmp_path).labelled() == []


def test_a_namesake_does_not_inherit_a_deleted_photos_mask(folder, scene, truths):
    PIL.Image.fromarray(scene(9)[0]).save(folder / "1.tif")
    (folder / "1.jpg").unlink()
    assert seen(folder) == {"2.jpg": truths[2], "3.jpg": truths[3]}


@pytest.mark.parametrize("change", ["turned", "turned by EXIF", "replaced", "resized"])
def test_a_changed_photo_is_named_and_left_out(folder, scene, run, tmp_path, change):
    photo, exif = PIL.Image.open(folder / "1.jpg").copy(), PIL.Image.Exif()
    exif[274] = 3 if change == "turned by EXIF" else 1
    other = {
        "turned": photo.rotate(180),
        "replaced": PIL.Image.fromarray(scene(9)[0]),
        "resized": photo.reduce(2),
    }
    other.get(change, photo).save(folder / "1.jpg", exif=exif)
    project = Project.open(folder)
    assert project.dataset.changed() == [folder / "1.jpg"] and folder / "1.jpg" not in project.reviews()
    status, out, _ = run("export", folder, "-o", tmp_path / "out", "--format", "masks")
    assert status == 0 and "since being labelled, left out: 1.jpg" in out
    assert set(named(Dataset.open(tmp_path / "out"))) == {"2.jpg", "3.jpg"}
    assert "1.jpg" in run("train", folder, "-o", "a.model", "--preset", "quick")[2]


@pytest.mark.parametrize("name", ["1.jpg", "1.png"])
def test_a_photo_that_was_saved_again_or_retagged_keeps_its_labels_and_can_then_move(folder, truths, name):
    photo, exif = PIL.Image.open(folder / "1.jpg").copy(), PIL.Image.Exif()
    exif[315] = "An artist"
    (folder / "1.jpg").unlink()
    photo.save(folder / name, quality=50, exif=exif)
    project = Project.open(folder)
    assert named(project.dataset)[name] == truths[1] and project.reviews()[folder / name] is Review.DONE
    project.lock()
    catch_up(project)
    (folder / name).rename(folder / f"moved {name}")
    assert named(Dataset.open(folder))[f"moved {name}"] == truths[1]


def test_work_is_saved_for_the_picture_that_it_was_loaded_for(folder, scene, truths):
    project = Project.open(folder)
    work = project.load(folder / "4.jpg", SHAPE)
    work.evidence.base[:] = work.labels[:] = scene(4)[1]
    for old, new in (("4", "swap"), ("1", "4"), ("swap", "1")):
        (folder / f"{old}.jpg").rename(folder / f"{new}.jpg")
    project.save(folder / "4.jpg", work)
    assert seen(folder) == {"1.jpg": truths[4], "2.jpg": truths[2], "3.jpg": truths[3], "4.jpg": truths[1]}


def test_a_mask_that_is_copied_to_another_photos_name_is_that_photos(folder, truths):
    shutil.copyfile(folder / "masks/1.png", folder / "masks/4.png")
    assert named(Dataset.open(folder))["4.jpg"] == truths[1]


def test_the_work_on_a_single_photo_follows_it_and_not_its_path(tmp_path, scene):
    first, moved = tmp_path / "a.jpg", tmp_path / "trip/b.jpg"
    moved.parent.mkdir()
    PIL.Image.fromarray(scene(1)[0]).save(first)
    project = Project.open(first)
    project.set_classes(ClassList.named(["unused", *NAMES]))
    recipe = Recipe(edits=[Edit(effect="exposure", target=Target.of(project.classes, [1]))])
    accept(project, first, scene(1)[1] + 1, recipe=recipe)
    first.rename(moved)
    PIL.Image.fromarray(scene(2)[0]).save(first)
    assert not Project.open(first).has_work(first)
    assert Project.open(moved).load(moved, SHAPE).recipe.edits[0].effect == "exposure"
    whole = Project.open(moved.parent)
    whole.lock()
    catch_up(whole)
    work = Project.open(moved.parent).load(moved, SHAPE)
    assert whole.classes.names == NAMES and np.array_equal(work.labels, scene(1)[1])
    assert work.review is Review.DONE and work.recipe.edits[0].target.ids(whole.classes) == [0]


@pytest.mark.parametrize("sky", ["2.jpg", "renamed.jpg"])
def test_a_new_sky_is_found_in_a_project_that_has_moved(folder, scene, tmp_path, sky):
    recipe = Recipe(edits=[Edit(effect="replace_sky", target="sky", photo=folder / "2.jpg")])
    accept(Project.open(folder), folder / "1.jpg", scene(1)[1], recipe=recipe)
    (folder / "2.jpg").rename(folder / sky)
    moved = folder.rename(tmp_path / "moved")
    assert Project.open(moved).load(moved / "1.jpg", SHAPE).recipe.edits[0].photo == str(moved / sky)


def test_work_on_a_read_only_folder_moves_in_once_it_can(folder, scene, truths, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        accept(Project.open(folder), folder / "4.jpg", scene(4)[1])
        accept(Project.open(folder), folder / "1.jpg", scene(2)[1])
    assert Project.open(folder).home == folder and not list(tmp_path.glob("user data/projects/*"))
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert seen(copy) == {"1.jpg": truths[2], "2.jpg": truths[2], "3.jpg": truths[3], "4.jpg": truths[4]}
    assert Project.open(copy).reviews()[copy / "4.jpg"] is Review.DONE


def test_photos_beside_an_images_folder_are_listed_but_pictures_derived_from_it_are_not(
    folder, scene, truths
):
    for name in ("images/1.jpg", "images/new.jpg", "depth/new_depth.png", "trip/5.png"):
        (folder / name).parent.mkdir(exist_ok=True)
        PIL.Image.fromarray(scene(len(name))[0]).save(folder / name)
    dataset = Dataset.open(folder)
    names = ["images/1.jpg", "new.jpg", "1.jpg", "2.jpg", "3.jpg", "4.jpg", "trip/5.png"]
    assert list(map(dataset.name_of, dataset.photos)) == names
    accept(Project.open(folder), folder / "images/1.jpg", scene(4)[1])
    assert seen(folder) == {
        "images/1.jpg": truths[4],
        **{f"{number}.jpg": truths[number] for number in (1, 2, 3)},
    }


def test_a_file_that_is_no_photos_mask_is_never_touched(folder):
    PIL.Image.new("P", (5, 5)).save(logo := folder / "masks/logo.png")
    before, project = logo.read_bytes(), Project.open(folder)
    project.lock()
    change_classes(project, edited(project.classes, 0, colour=(1, 2, 3)))
    change_classes(project, without(project.classes, 0))
    catch_up(project)
    assert logo.read_bytes() == before


@pytest.mark.parametrize(
    "table", [[0, 255], [0, 1], [(0, 0, 0), (255, 0, 0)]], ids=["0/255", "ids", "colours"]
)
def test_a_set_of_brought_masks_stays_readable_in_one_way_and_the_original_is_kept(tmp_path, scene, table):
    (tmp_path / "masks").mkdir()
    (tmp_path / "classes.txt").write_text("background #000000\nball #ff0000")
    balls = {name: (scene(seed)[1] == 2).astype(np.uint8) for seed, name in enumerate("abc")}
    for seed, name in enumerate("abc"):
        PIL.Image.fromarray(scene(seed)[0]).save(tmp_path / f"{name}.jpg")
    for name in "ab":
        PIL.Image.fromarray(np.uint8(table)[balls[name]]).save(tmp_path / f"masks/{name}.png")
    original, project = (tmp_path / "masks/a.png").read_bytes(), Project.open(tmp_path)
    balls["a"][:3] = 1
    for name in "ac":
        accept(project, tmp_path / f"{name}.jpg", balls[name])
    for name, ball in balls.items():
        assert np.array_equal(PIL.Image.open(tmp_path / f"masks/{name}.png"), np.uint8(table)[ball])
    balls["c"][-1] = 255
    accept(project, tmp_path / "c.jpg", balls["c"])
    project.lock()
    for classes in (project.classes, project.classes.added("moon")):
        change_classes(project, classes)
        assert all(
            np.array_equal(Dataset.open(tmp_path).read_mask(tmp_path / f"{n}.jpg"), balls[n]) for n in balls
        )
        assert len({PIL.Image.open(path).mode for path in (tmp_path / "masks").iterdir()}) == 1
    assert (tmp_path / ".scenebrush/originals/a.png").read_bytes() == original


def test_all_of_a_colleagues_project_merges_by_class_key(folder, scene, truths, tmp_path):
    theirs = Project.open(shutil.copytree(folder, tmp_path / "theirs"))
    theirs.lock()
    change_classes(
        theirs, edited(theirs.classes, 2, name="balloon"), kinds={theirs.classes[2].key: Kind.OBJECT}
    )
    work = theirs.load(photo := theirs.source / "4.jpg", SHAPE)
    work.evidence.add_strokes(np.full((2, 9), 2, np.uint8), Box(0, 0, 9, 2), exact=True)
    work.evidence.add_click(Click(50, 50, 1))
    work.labels[:2, :9], work.labels[50, 50], work.ignored[-2:], work.review = (
        2,
        1,
        IGNORED,
        Review.IN_PROGRESS,
    )
    work.recipe = Recipe(edits=[Edit(effect="pixelate", target=Target.of(theirs.classes, [2]))])
    theirs.flagged, theirs.tags = frozenset({"4.jpg"}), {"2.jpg": "town", "3.jpg": "hill"}
    theirs.save(photo, work)
    ours = Project.open(folder)
    mask, ignored = scene(3)[1], np.full(SHAPE, 255, np.uint8)
    mask[:4], ignored[:4] = 255, IGNORED
    accept(ours, folder / "3.jpg", mask, ignored=ignored)
    for _ in range(2):
        report = import_labels(theirs.source, folder)
        ours = Project.open(folder)
        merged = ours.load(folder / "4.jpg", SHAPE)
        assert ours.classes.names == NAMES and ours.kinds == {ours.classes[2].key: Kind.OBJECT}
        assert (ours.flagged, ours.tags) == ({"1.jpg", "4.jpg"}, {"2.jpg": "coast", "3.jpg": "hill"})
        assert ours.unaccepted() == [folder / "4.jpg"] and not merged.evidence.finished
        assert all(np.array_equal(merged.layers[name], layer) for name, layer in work.layers.items())
        assert merged.evidence.clicks == work.evidence.clicks
        assert [edit.target.classes for edit in merged.recipe.edits] == [("ball",)]
        assert np.array_equal(ours.dataset.read_mask(folder / "3.jpg"), mask) and report.conflicts == {
            "3.jpg": 512
        }


@pytest.mark.parametrize(("buoy", "photos"), [(True, ["0001 (2).jpg", "0001.jpg"]), (False, ["0001.jpg"])])
def test_a_frame_with_a_small_buoy_is_another_photo_but_a_copy_saved_again_is_not(
    tmp_path, scene, buoy, photos
):
    image = PIL.Image.fromarray(scene(0, (375, 500))[0]).resize((4000, 3000))
    for name, quality in (("first", 95), ("second", 60)):
        (tmp_path / name / "masks").mkdir(parents=True)
        image.save(tmp_path / name / "0001.jpg", quality=quality)
        PIL.Image.new("L", image.size, 1).save(tmp_path / name / "masks/0001.png")
        import_labels(tmp_path / name, tmp_path / "all")
        if buoy:
            image.paste((230, 120, 30), (2001, 203, 2025, 227))
    assert [photo.name for photo in Dataset.open(tmp_path / "all").photos] == photos


def test_a_deleted_class_comes_back_after_reopening_renaming_and_other_changes(folder, truths):
    project = Project.open(folder)
    project.lock()
    change_classes(project, without(project.classes, 1))
    change_classes(project, edited(project.classes, 0, name="air"))
    project.unlock()
    (folder / "1.jpg").rename(folder / "first.jpg")
    seen(folder)
    project = Project.open(folder)
    project.lock()
    revert(project, *lasting_changes(project))
    project.unlock()
    assert seen(folder)["first.jpg"] == np.char.replace(truths[1], "sky", "air").tolist()
    assert lasting_changes(Project.open(folder)) == []


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "name", ["cows.PNG", " lead.jpg", "é" * 125 + "a.jpg"], ids=["capitals", "space", "long"]
)
def test_odd_names_go_out_and_come_back_or_get_a_clear_message(tmp_path, scene, name, format):
    (root := tmp_path / "photos").mkdir()
    (root / "classes.txt").write_text("background\ngrass\nball")
    PIL.Image.fromarray(scene(1)[0]).save(root / name)
    accept(Project.open(root), root / name, scene(1)[1])
    if name == "cows.PNG":
        PIL.Image.fromarray(scene(1)[1]).save(root / "masks/cows.PNG")
        (root / "masks/cows.png").unlink()
    if len(name) > 100 and format == "labelme":
        with pytest.raises(ScenebrushError, match="too long"):
            export_labels(Project.open(root).dataset, tmp_path / "out", format)
        return
    export_labels(Project.open(root).dataset, tmp_path / "out", format)
    assert not import_labels(tmp_path / "out", tmp_path / "back").problems
    ((back, labels),) = named(Dataset.open(tmp_path / "back")).items()
    assert back[:-4] == name[:-4] and labels == named(Dataset.open(root))[name]


@pytest.mark.parametrize("command", ["export", "import"])
def test_the_next_run_removes_what_a_killed_one_left(folder, tmp_path, command, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    (tmp_path / "temporary").mkdir()
    arguments = json.dumps([command, str(folder), "-o", str(tmp_path / "out"), "--format", "masks"])
    run = f"from scenebrush_labeler.cli import main; main({arguments})"
    subprocess.run([sys.executable, "-c", f"import os; os.fsync = lambda _: os._exit(9); {run}"])
    assert list(tmp_path.rglob("*.tmp"))
    subprocess.run([sys.executable, "-c", run], check=True)
    assert not list(tmp_path.rglob("*.tmp*"))


def test_a_file_that_is_being_written_is_not_taken_for_abandoned(tmp_path):
    with atomic_write(tmp_path / "a") as file:
        remove_abandoned(tmp_path)
        file.write(b"whole")
    assert (tmp_path / "a").read_bytes() == b"whole"


def test_what_others_gave_a_folder_while_it_was_read_only_stays(folder, truths, monkeypatch):
    def label_as_new_class(project, name, photo):
        project.lock()
        change_classes(project, project.classes.added(name))
        project.flagged |= {photo}
        accept(project, folder / photo, np.full(SHAPE, 3, np.uint8))

    owner = Project.open(folder)
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        label_as_new_class(Project.open(folder), "dog", "3.jpg")
    label_as_new_class(owner, "car", "4.jpg")
    assert Project.open(folder).flagged == {"1.jpg", "3.jpg", "4.jpg"}
    found = seen(folder)
    assert (found["3.jpg"][0][0], found["4.jpg"][0][0], found["1.jpg"]) == ("dog", "car", truths[1])


def test_work_on_a_read_only_card_does_not_move_to_the_next_card(
    folder, scene, truths, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        accept(Project.open(folder), folder / "4.jpg", scene(4)[1])
    first = folder.rename(tmp_path / "first card")
    folder.mkdir()
    PIL.Image.fromarray(scene(9)[0]).save(folder / "4.jpg")
    other = Project.open(folder)
    assert other.home == folder and not other.classes and not other.dataset.labelled()
    shutil.rmtree(folder)
    assert named(Project.open(first.rename(folder)).dataset)["4.jpg"] == truths[4]


def test_a_brought_mask_stays_with_the_photo_in_images_when_a_namesake_lies_beside_it(tmp_path, scene):
    for name, pixels in (("1.jpg", scene(1)[0]), ("images/1.jpg", scene(2)[0]), ("masks/1.png", scene(2)[1])):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        PIL.Image.fromarray(pixels).save(tmp_path / name)
    (tmp_path / "classes.txt").write_text("\n".join(NAMES))
    assert Dataset.open(tmp_path).labelled() == [tmp_path / "images/1.jpg"]


def test_a_photo_that_is_retagged_and_renamed_keeps_its_work(folder, truths):
    data = (folder / "2.jpg").read_bytes()
    (folder / "2.jpg").unlink()
    (folder / "beach.jpg").write_bytes(data[:2] + b"\xff\xfe\x00\x05abc" + data[2:])
    assert seen(folder) == {"1.jpg": truths[1], "beach.jpg": truths[2], "3.jpg": truths[3]}
    assert Project.open(folder).tags == {"beach.jpg": "coast"}


@pytest.mark.parametrize("suffix", [".tif", ".jpg"])
def test_a_frame_that_differs_in_one_spot_inherits_no_mask(tmp_path, suffix):
    for number in range(1, 4):
        frame = np.full((1024, 1024), 8 * (number == 3), np.uint8)
        frame[9:13, 200 * number : 200 * number + 4] = 200
        PIL.Image.fromarray(frame).save(photo := tmp_path / f"{number}{suffix}")
        os.utime(photo, (1e9, 1e9))
    (tmp_path / "classes.txt").write_text("spot")
    Dataset.open(tmp_path).write_mask(tmp_path / f"1{suffix}", np.zeros((1024, 1024), np.uint8))
    for number in (2, 3):
        (tmp_path / f"{number}{suffix}").replace(tmp_path / f"{number - 1}{suffix}")
    assert not Dataset.open(tmp_path).labelled()


def test_a_mask_that_was_copied_to_another_photo_survives_a_change_of_classes(folder, truths):
    shutil.copy(folder / "masks/1.png", folder / "masks/4.png")
    (project := Project.open(folder)).lock()
    change_classes(project, edited(project.classes, 0, colour=(1, 2, 3)))
    project.unlock()
    assert seen(folder)["4.jpg"] == truths[1]


def test_a_line_is_renamed_in_place_while_the_others_are_sorted(folder, truths):
    (folder / "classes.txt").write_text("ball\nlawn\nsky")
    assert seen(folder)["1.jpg"] == np.char.replace(truths[1], "grass", "lawn").tolist()


@pytest.mark.parametrize("turn", list(PIL.Image.Transpose))
def test_what_was_hidden_in_a_turned_photo_is_not_shown_and_turns_with_it(folder, scene, tmp_path, turn):
    mask, photo = scene(1)[1], folder / "1.jpg"
    y, x = np.argwhere(mask == 2)[0].tolist()
    marker = np.zeros(SHAPE, np.uint8)
    marker[y, x] = 1
    recipe = Recipe(edits=[Edit(effect="pixelate", target=Target(classes="ball", point=(x, y)))])
    accept(Project.open(folder), photo, mask, recipe=recipe)
    PIL.Image.open(photo).transpose(turn).save(photo, quality=95)
    report = edit_photos(photo, tmp_path / "out", Recipe(edits=[Edit(effect="exposure", target="sky")]))
    assert not report.written and "was hidden" in report.problems[0]
    mask, marker = (np.asarray(PIL.Image.fromarray(each).transpose(turn)) for each in (mask, marker))
    work = load_set_aside(Project.open(folder), photo, mask.shape)
    assert np.array_equal(work.labels, mask)
    assert list(work.recipe.edits[0].target.point) == np.argwhere(marker)[0, ::-1].tolist()


def test_a_single_photos_edits_keep_their_own_labels_beside_the_folders(folder):
    single = Project.open(folder / "1.jpg")
    single.set_classes(ClassList.named(["person"]))
    recipe = Recipe(edits=[Edit(effect="pixelate", target="person")])
    accept(single, folder / "1.jpg", np.zeros(SHAPE, np.uint8), recipe=recipe)
    seen(folder)
    work = Project.open(folder / "1.jpg").load(folder / "1.jpg", SHAPE)
    assert work.recipe.to_bytes() == recipe.to_bytes() and not work.labels.any()
