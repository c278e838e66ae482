"""A recipe and context models as a release wrote them. They are never made again."""

from pathlib import Path

import numpy as np
import pytest

from scenebrush import Project, Recipe, read_image, read_photo
from scenebrush.context import SearchModel, Tagger, read_small
from scenebrush.edits import Renderer

FIRST = Path(__file__).with_name("format-1")
EDITED = dict(np.load(FIRST / "edited.npz"))


@pytest.fixture(scope="module")
def renderer():
    project = Project.open(FIRST / "project")
    photo, labels = read_photo(FIRST / "project/images/a.png"), np.load(FIRST / "expected.npz")["a"]
    return Renderer(photo, labels, project.classes, project.kinds)


def test_a_recipe_of_format_1_opens_whole(renderer):
    recipe = Recipe.load(FIRST / "recipe.json")
    assert [edit.effect for edit in recipe.edits if edit.enabled] == list(EDITED)
    assert [edit.effect for edit in recipe.edits if not edit.enabled] == ["exposure"]
    assert not renderer.missing(recipe)
    assert Recipe.parse(recipe.to_bytes(), Path("elsewhere.json")) == recipe


@pytest.mark.parametrize("effect", EDITED)
def test_an_edit_of_format_1_does_what_it_did(effect, renderer):
    """Borders and fillings may improve, so the result need only be far nearer to the old than to no edit."""
    edit = next(edit for edit in Recipe.load(FIRST / "recipe.json").edits if edit.effect == effect)
    result, expected = renderer.render(Recipe(edits=[edit])).image(), EDITED[effect].astype(int)
    tolerance = 0.7 if effect == "erase" else 0.25
    assert np.abs(result - expected).mean() < tolerance * np.abs(renderer.photo.image() - expected).mean()


def test_a_tagger_of_format_1_keeps_its_meaning(request):
    """Made from two sample photos. Fails if descriptions change under the models that users have stored."""
    stored = Tagger.load(FIRST / "places.tagger")
    for tag, example in zip(stored.tags, stored.examples, strict=True):
        description = stored.describer.describe(
            read_small(request.config.rootpath / f"sample_data/images/{tag}.jpg")
        )
        assert np.linalg.norm(np.float32(description) - example) < 0.2
        assert stored.best(stored.chances([description]))[0][0] == tag


def test_a_search_model_of_format_1_gives_the_map_that_it_gave():
    stored = SearchModel.load(FIRST / "ball.search")
    chances = stored.search(read_image(FIRST / "project/images/c.png")).chances
    assert stored.name == "red ball"
    assert np.abs(chances - np.load(FIRST / "ball-chances.npy")).sum() < 0.02
