import numpy as np
import pytest

from scenebrush import ScenebrushError
from scenebrush.context import SearchMap, SearchModel, read_points, train_search
from scenebrush.context import search as method
from scenebrush.context.textons import SIZES, SceneTextons


@pytest.fixture(scope="module")
def ball(scenes):
    return train_search(scenes, "ball")[0]


def label_at(mask, place):
    return mask[int(place[1] * mask.shape[0]), int(place[0] * mask.shape[1])]


def test_masks_teach_where_to_look(ball, scene):
    for image, mask in map(scene, range(10, 14)):
        assert label_at(mask, ball.search(image).best()) == 2


def test_one_point_a_photo_does_too(scenes, scene):
    points = {photo: [np.argwhere(scenes.read_mask(photo) == 2).mean(0)[::-1]] for photo in scenes.photos}
    model, _ = train_search(scenes, "any name", points)
    for image, mask in map(scene, range(10, 14)):
        assert label_at(mask, model.search(image).best()) == 2


def test_the_view_tells_which_way_to_turn():
    """A wall is blue above a rail and green below it. A view of either colour alone has no rail in it."""
    rng = np.random.default_rng(0)

    def wall(rail):
        above = np.arange(120)[:, None, None] < rail
        colours = np.where(above, (90, 130, 220), (60, 140, 50)) + rng.normal(0, 4, (120, 160, 1))
        return colours.astype(np.uint8), np.indices((120, 160))[0] == rail

    walls = [wall(rail) for rail in range(20, 101, 10)]
    textons = SceneTextons.fit([image for image, _ in walls])
    model = SearchModel.fit("rail", textons, [(textons.maps(image), flags) for image, flags in walls])
    blue, green = (model.search(wall(rail)[0]) for rail in (120, -1))
    assert blue.best(beyond=True)[1] > 1 and green.best(beyond=True)[1] < 0
    assert blue.directions()["below"] > 0.5 and green.directions()["above"] > 0.5


def test_sky_is_not_sought_below_the_grass(scenes, scene):
    grass = np.tile(scene(0, (192, 128))[0][-24:], (4, 1, 1))
    directions = train_search(scenes, "sky")[0].search(grass).directions()
    assert directions["above"] > 5 * directions["below"]


def test_the_map_matches_a_vote_of_every_cell(ball):
    maps = np.random.default_rng(0).integers(25, size=(3, 8, 12))
    firsts = np.cumsum([0, *SIZES.values()])[:3]
    totals, voters = np.zeros((2, 8, 12))

    def bin_of(away, starts):
        return len(starts) + np.sign(away) * sum(abs(away) >= start for start in starts)

    for row, column, y, x in np.ndindex(8, 12, 8, 12):
        at = bin_of(y // 2 - (row - 2), method._DOWN), bin_of(x // 2 - (column - 3), method._ACROSS)
        totals[row, column] += method._SAY[at] * ball.votes[firsts + maps[:, y, x], *at].sum()
        voters[row, column] += method._SAY[at]
    expected = np.exp(method._SHARPNESS * totals / voters)
    assert np.allclose(ball.search_textons(maps).chances, expected / expected.sum(), rtol=1e-3)


def test_a_map_lines_up_with_its_photo():
    chances = np.zeros((8, 16), np.float32)
    chances[2, 4], chances[7, 0] = 0.6, 0.4
    found = SearchMap(chances)
    assert found.best() == (1 / 16, 1 / 8) and found.best(beyond=True) == (-7 / 16, 11 / 8)
    expected = {"inside": 0.6, "left": 0.4, "right": 0, "above": 0, "below": 0.4}
    assert found.directions() == pytest.approx(expected)
    opacity = found.overlay((80, 160))[..., 3]
    assert opacity[25, 45] > 150 and opacity[75, 5] > 150 and not opacity[:, 80:].any()
    drawing = found.draw(np.full((20, 40, 3), (0, 200, 0), np.uint8))
    green = np.argwhere((drawing == (0, 200, 0)).all(axis=2)) / drawing.shape[:2]
    assert np.allclose([green.min(axis=0), green.max(axis=0)], [[0.25], [0.75]], atol=0.01)


def test_a_drawing_names_its_class_along_the_foot():
    found, image = SearchMap(np.full((8, 16), 1 / 128, np.float32)), np.zeros((20, 40, 3), np.uint8)
    differs = (found.draw(image, "sky") != found.draw(image, "cow")).any(axis=(1, 2))
    assert differs.any() and not differs[: len(differs) * 9 // 10].any()


@pytest.mark.parametrize("shape", [(1, 1), (50, 10_000), (700, 300)])
def test_a_photo_of_any_shape_is_searched(ball, shape):
    image = np.zeros((*shape, 3), np.uint8)
    found = ball.search(image)
    assert found.chances.sum() == pytest.approx(1) and found.draw(image).size < 4 * 10**6


def test_a_class_that_is_marked_nowhere_is_refused(write_scenes, tmp_path):
    with pytest.raises(ScenebrushError, match='"cat" is not marked'):
        train_search(write_scenes(tmp_path, 1, ("sky", "grass", "ball", "cat")), "cat")


def test_a_point_outside_its_photo_is_named(scenes):
    _, problems = train_search(scenes, "ball", {scenes.photos[0]: [(5, 5)], scenes.photos[1]: [(-2, 5)]})
    assert len(problems) == 1 and "(-2, 5) is outside" in problems[0] and "01.png" in problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "file,x,y\n00.png,12.5,30\n",
        '\ufeffY, Note, X, File\r\n\r\n30, "a, b", 12.5, 00.PNG\r\n,,,\r\n',
        "Balls\nfile;x;y\n00.png;12,5;30",
        "file\tx\ty\n00.png\t12.5\t30\n",
    ],
)
def test_points_are_read_as_spreadsheets_save_them(scenes, tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text.encode())
    assert read_points(tmp_path / "points.csv", scenes) == {scenes.photos[0]: [(12.5, 30)]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("00.png,1,2", "names the columns"),
        ("file,x,y\ngone.png,1,2", r'line 2: there is no "gone\.png"'),
        ("file,x,y\n00.png,1", "line 2: there are 2 fields"),
        ("file,x,y\n00.png,1,5,2", "line 2: there are 4 fields"),
        ("file;x;y\n00.png;1,200;2", 'line 2: "1,200"'),
        ("file,x,y\n00.png,left,2", 'line 2: "left"'),
    ],
)
def test_a_bad_table_of_points_is_explained(scenes, tmp_path, text, message):
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(ScenebrushError, match=message):
        read_points(tmp_path / "points.csv", scenes)
