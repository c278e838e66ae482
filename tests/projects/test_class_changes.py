"""Changing classes across a project: exact, undoable, and all or nothing."""

import itertools
import os
import shutil

import numpy as np
import PIL.Image
import pytest

from scenebrush import Box, Cancelled, Click, Project, ScenebrushError
from scenebrush.edits import Edit, Recipe, Target
from scenebrush.projects import Kind, change_classes, revert, with_present_classes
from scenebrush.projects.class_changes import edited, without

SHAPE = (2, 4)
ROW = [0, 1, 2, 255]


@pytest.fixture
def project(tmp_path):
    """Photo a has strokes and clicks, b a colour mask from another tool, and one mask has no photo."""
    folder = tmp_path / "photos"
    (folder / "masks").mkdir(parents=True)
    (folder / "classes.txt").write_text("x #ff0000\ny #00ff00\nz #0000ff\n")
    for name in "ab":
        PIL.Image.new("RGB", SHAPE[::-1]).save(folder / f"{name}.png")
    colours = np.array([[(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 255)]] * 2, np.uint8)
    PIL.Image.fromarray(colours).save(folder / "masks/b.png")
    PIL.Image.fromarray(np.array([ROW], np.uint8)).save(folder / "masks/gone.png")
    project = Project.open(folder)
    project.lock()
    work = project.load(folder / "a.png", SHAPE)
    work.evidence.add_strokes(np.array([ROW], np.uint8), Box(0, 0, 4, 1))
    work.evidence.add_click(Click(0, 1, 0))
    work.evidence.add_click(Click(2, 1, 0, rejected=True))
    work.labels[:] = ROW
    project.save(folder / "a.png", work)
    yield project
    project.unlock()


def state(folder):
    """As a program that opens the project sees it."""
    project = Project.open(folder)
    works = [project.load(photo, SHAPE) for photo in project.dataset.photos]
    layers = [[layer.tolist() for layer in work.layers.values()] for work in works]
    return project.classes, project.kinds, layers, [sorted(work.evidence.clicks) for work in works]


def rows(project):
    masks = [project.dataset.read_mask(photo) for photo in project.dataset.photos]
    return [mask[0].tolist() for mask in masks]


def merge(project, **options):
    return change_classes(project, without(project.classes, 0), merged={0: 2}, **options)


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize(("merged", "first"), [({0: 2}, 1), ({}, 255)])
def test_merging_and_deleting_renumber_everything_and_are_undone_exactly(
    project, monkeypatch, merged, first, read_only
):
    if read_only:
        monkeypatch.setattr(os, "access", lambda *_: False)
        project = Project.open(project.source)
        project.lock()
    before = state(project.source)
    change = change_classes(project, without(project.classes, 0), merged=merged)
    assert rows(project) == [[first, 0, 1, 255], [first, 0, 1, 1]]
    clicks = project.load(project.source / "a.png", SHAPE).evidence.clicks
    assert clicks == ([Click(0, 1, 1)] if merged else [])
    assert np.array(PIL.Image.open(project.source / "masks/gone.png")).tolist() == [ROW]
    PIL.Image.new("RGB", (4, 1)).save(returned := project.source / "gone.png")
    assert Project.open(project.source).dataset.read_mask(returned).tolist() == [[first, 0, 1, 255]]
    returned.unlink()
    after = state(project.source)
    undone = revert(project, change)
    assert state(project.source) == before
    revert(project, undone)
    assert state(project.source) == after


def test_undoing_a_merge_keeps_what_was_painted_since(project):
    change, photo = merge(project), project.source / "b.png"
    work = project.load(photo, SHAPE)
    work.evidence.add_strokes(np.zeros((1, 1), np.uint8), Box(0, 1, 1, 2))
    project.save(photo, work)
    revert(project, change)
    assert project.dataset.read_mask(photo).tolist() == [[0, 1, 2, 2], [1, 1, 2, 2]]


def test_undoing_a_deletion_shows_the_class_again_over_what_was_predicted_since(project):
    change, photo = change_classes(project, without(project.classes, 0)), project.source / "a.png"
    work = project.load(photo, SHAPE)
    work.labels[0, 0] = 1
    project.save(photo, work)
    revert(project, change)
    work = project.load(photo, SHAPE)
    assert work.labels[0].tolist() == work.evidence.truth()[0].tolist() == ROW


def test_names_colours_and_kinds_change_and_keys_and_ids_stay(project):
    keys, before = [each.key for each in project.classes], rows(project)
    written = (project.source / "masks/a.png").stat().st_ino
    change_classes(project, edited(project.classes, 0, name="天空"))
    assert (project.source / "masks/a.png").stat().st_ino == written
    change_classes(project, edited(project.classes, 0, colour=(9, 9, 99)), kinds={keys[0]: Kind.SKY})
    reopened = Project.open(project.source)
    assert [each.key for each in reopened.classes] == keys and rows(reopened) == before
    assert reopened.classes.names[0] == "天空" and reopened.kinds == {keys[0]: Kind.SKY}
    assert PIL.Image.open(project.source / "masks/a.png").getpixel((0, 0)) == (9, 9, 99)


def test_cancelling_or_a_damaged_mask_changes_nothing(project):
    def cancel(stage, done, total):
        if done == total:
            raise Cancelled

    before = state(project.source)
    with pytest.raises(Cancelled):
        merge(project, progress=cancel)
    mask = project.source / "masks/b.png"
    sound = mask.read_bytes()
    mask.write_bytes(b"damaged")
    with pytest.raises(ScenebrushError, match=r"b\.png"):
        merge(project)
    mask.write_bytes(sound)
    assert state(project.source) == before and project.classes == before[0]


def test_stopping_at_any_rename_leaves_the_old_project_or_the_new(project, tmp_path, monkeypatch):
    """A copy of the folder, taken before each rename, is what a kill at that moment would leave."""
    numbers, copies = itertools.count(), []

    def copying(rename):
        def copy_and_rename(*arguments, **options):
            copies.append(shutil.copytree(project.source, tmp_path / str(next(numbers))))
            return rename(*arguments, **options)

        return copy_and_rename

    before = state(project.source)
    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", copying(os.rename))
        patch.setattr(os, "replace", copying(os.replace))
        merge(project)
    after = state(project.source)
    outcomes = [[before, after].index(state(copy)) for copy in copies]
    assert outcomes == sorted(outcomes) and outcomes.count(0) > 5 and outcomes.count(1) > 4


def test_a_stored_recipe_follows_renames_and_merges_and_their_undoing(project):
    def target():
        reopened = Project.open(project.source)
        recipe = reopened.load(project.source / "a.png", SHAPE).recipe
        target = with_present_classes(recipe, reopened).edits[0].target
        return target.classes, target.ids(reopened.classes)

    work = project.load(project.source / "a.png", SHAPE)
    work.recipe = Recipe(edits=[Edit(effect="exposure", target=Target.of(project.classes, [0]))])
    project.save(project.source / "a.png", work)
    change_classes(project, edited(project.classes, 0, name="w"))
    assert target() == (("w",), [0])
    first = change_classes(project, without(project.classes, 0), merged={0: 2})
    assert target() == (("z",), [1])
    second = change_classes(project, without(project.classes, 1), merged={1: 0})
    assert target() == (("y",), [0])
    for change in (second, first):
        revert(project, change)
    change_classes(project, without(project.classes, 0))
    assert target()[1] == []
