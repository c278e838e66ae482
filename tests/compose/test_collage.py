import numpy as np
import pytest

import scenebrush
from scenebrush import Box, ScenebrushError
from scenebrush.compose import collaging, layout
from scenebrush.compose.blending import tints

RED, YELLOW, SKY = (230, 30, 30), (240, 230, 30), (130, 180, 240)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(layout, "_TRIES", 200)
    monkeypatch.setattr(collaging, "_GRID_PIXELS", 20_000)


def showing(image, colour):
    return np.abs(image.astype(int) - colour).max(axis=2) < 30


def assert_whole_disc(area):
    height, width = Box.around(area).shape
    assert width == pytest.approx(height, rel=0.05)
    assert area.sum() == pytest.approx(np.pi / 4 * height * width, rel=0.04)


@pytest.mark.parametrize(("size", "seed"), [((200, 300), 0), ((200, 300), 1), ((320, 200), 2)])
def test_objects_stay_whole_and_sky_goes_to_the_top(album, size, seed):
    made = scenebrush.collage(album, size=size, seed=seed)
    assert made.image.shape == (*size, 3)
    assert set(made.photos) == set(album.photos)
    assert_whole_disc(showing(made.image, RED))
    assert_whole_disc(showing(made.image, YELLOW))
    assert showing(made.image, SKY)[0].mean() > 0.9
    assert not showing(made.image, SKY)[-size[0] // 4 :].any()
    assert made.image.max(axis=2).min() > 60


def test_a_photo_is_extended_rather_than_its_object_cut(write_photos, tmp_path):
    y, x = np.indices((120, 160))
    dataset = write_photos(
        tmp_path / "one", a=(np.where(np.hypot(x - 80, y - 60) < 45, 3, 1).astype("u1"), RED)
    )
    image = scenebrush.collage(dataset, size=(100, 400)).image
    assert_whole_disc(showing(image, RED))
    assert showing(image, (60, 150, 50))[:, np.r_[:100, 300:400]].all()


def test_a_seed_fixes_the_arrangement(album):
    first, again, other = (scenebrush.collage(album, size=(100, 150), seed=seed).image for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_of_many_photos_few_are_read_and_the_unlike_are_chosen(album):
    for number in range(8):
        for folder in ("images", "masks"):
            (album.root / folder / f"red{number}.png").write_bytes(
                (album.root / folder / "red.png").read_bytes()
            )
    names = [photo.stem[:3] for photo in scenebrush.collage(album.root, size=(100, 150), count=3).photos]
    assert len(set(names)) == 3
    totals = {}
    scenebrush.collage(album.root, size=(100, 150), count=1, progress=lambda s, _, n: totals.update({s: n}))
    assert totals["Looking at the photos"] == 4


def test_blending_hides_a_small_step_and_leaves_a_large_one():
    owners = np.tile(np.arange(90) // 30, (20, 1))
    colours = np.float32([0.5, 0.53, 1])[owners, None].repeat(3, 2)
    blended = colours + tints(colours, owners, np.zeros((20, 90), np.uint8), np.zeros((20, 90), bool))
    steps = np.diff(blended[10, :, 0])
    assert abs(steps[29]) < 0.005
    assert steps[59] > 0.45


@pytest.mark.parametrize("options", [{"size": (5, 5)}, {"size": (9000, 9000)}, {"count": 61}, {"seed": -1}])
def test_limits(album, options):
    with pytest.raises(ScenebrushError, match="A collage"):
        scenebrush.collage(album, **options)


def test_the_command_replaces_only_its_own_pictures(album, run):
    output = album.photos_folder / "all.jpg"
    for _ in range(2):
        code, text, _ = run("collage", album.root, "-o", output, "--size", "150x100")
        assert (code, "from 4 of 4 photos" in text) == (0, True)
    assert scenebrush.read_image(output).shape == (100, 150, 3)
    for path in (album.photos[0], album.photos[1], album.mask_path(album.photos[0])):
        before = path.read_bytes()
        assert run("collage", album.photos[0], "-o", path)[0] == 1
        assert path.read_bytes() == before


def test_a_damaged_photo_is_named_and_the_rest_is_done(album, run, tmp_path):
    (album.photos_folder / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    code, _, text = run("collage", album.root, "-o", tmp_path / "c.png", "--size", "150x100")
    assert (code, "cut.jpg" in text, (tmp_path / "c.png").exists()) == (1, True, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "c.txt"], "suffix"),
        (["-o", "c.png", "--size", "big"], "1800x1200"),
        (["no", "-o", "c.png"], "no photo"),
    ],
)
def test_bad_arguments(album, run, arguments, cause, tmp_path):
    code, _, text = run("collage", album.root, *arguments)
    assert (code, cause in text, list(tmp_path.glob("c.*"))) == (1, True, [])
