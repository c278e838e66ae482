import numpy as np
import pytest

from scenebrush.images.lettering import can_write, legend

RED = np.array([[[255, 0, 0]]], np.uint8)


@pytest.mark.parametrize("names", [("sky", "<b>"), ("небо", "вода"), ("天空 1", "草地 1"), ("é", "è")])
def test_names_are_written_in_their_own_letters(names):
    """Letters that a font lacks all look the same."""
    if not all(map(can_write, names)):
        pytest.skip("no font has these letters")
    first, second = (legend([(RED, name)], (480, 640)) for name in names)
    assert first.shape == second.shape and not np.array_equal(first, second)


def test_what_no_font_has_is_told():
    assert can_write("sky 2") and not can_write("sky \U0010fffd")


@pytest.mark.parametrize("size", [(1, 1), (40, 5000), (480, 640), (2000, 30)])
@pytest.mark.parametrize("count", [0, 3, 32])
def test_a_legend_leaves_most_of_the_picture(size, count):
    band = legend([(RED, f"class {number}") for number in range(count)], size)
    assert band.shape[1:] == (size[1], 3) and len(band) <= size[0] / 4
    if size == (480, 640):
        assert (band == RED).all(axis=2).sum() == count * 12**2
