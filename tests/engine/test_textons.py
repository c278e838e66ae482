import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from scenebrush.models.planes import Layout
from scenebrush.textons import descriptors
from scenebrush.textons.descriptors import CHANNELS, Appearance
from scenebrush.textons.dictionary import Dictionary, k_means, nearest
from scenebrush.textons.histograms import integral_histogram, own_shares, root_shares

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("shape", [(8, 8), (8, 64), (40, 24)])
def test_each_channel_describes_every_fourth_pixel(channel, shape, scene):
    described = CHANNELS[channel].describe(Appearance(scene(0, shape)[0]))
    assert described.shape == (shape[0] // 4, shape[1] // 4, CHANNELS[channel].length)
    assert described.dtype == np.float32 and np.isfinite(described).all()


def test_the_filter_bank_follows_gaussian_filters_at_full_size():
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(160, 160, 3)), (3, 3, 0))
    appearance = Appearance((128 + 400 * noise).clip(0, 255).astype(np.uint8))
    lab, light = appearance.lab.astype(float), appearance.lightness.astype(float)

    def gaussians(sigma):
        return [ndimage.gaussian_filter(lab[..., axis], sigma) for axis in range(3)]

    expected = [
        *gaussians(1),
        ndimage.gaussian_laplace(light, 1, truncate=8),
        *gaussians(2),
        *gaussians(4),
        *(ndimage.gaussian_laplace(light, sigma, truncate=8) for sigma in (2, 4, 8)),
        *(
            ndimage.gaussian_filter(light, sigma, order=order)
            for sigma in (2, 4)
            for order in ((0, 1), (1, 0))
        ),
    ]
    bank = descriptors.filter_bank(appearance)[6:-6, 6:-6]
    assert len(expected) == bank.shape[2] == 17
    for index, plane in enumerate(expected):
        assert np.corrcoef(plane[2::4, 2::4][6:-6, 6:-6].ravel(), bank[..., index].ravel())[0, 1] > 0.95, (
            index
        )


@given(st.floats(0, 2 * np.pi))
def test_orientations_add_up_to_the_gradient(angle):
    y, x = np.indices((8, 8), np.float32)
    energy = descriptors._orientations(np.float32(np.cos(angle)) * x + np.float32(np.sin(angle)) * y)[1, 1]
    assert energy @ np.exp(1j * np.pi / 4 * np.arange(8)) == pytest.approx(2 * np.exp(1j * angle), abs=1e-4)
    assert np.count_nonzero(energy > 1e-4) <= 2


@given(seeds, st.integers(1, 5), st.integers(1, 4), st.sampled_from([2, 4]))
def test_a_lattice_gathers_what_padding_and_slicing_would(seed, side, spacing, step):
    pixels = np.random.default_rng(seed).random((8, 12, 3), np.float32)
    first = 20 + step // 2 - (side - 1) * spacing // 2
    wide = np.pad(pixels, ((20, 20), (20, 20), (0, 0)), "edge")
    shifts = [first + index * spacing for index in range(side)]
    expected = np.dstack([wide[y : y + 8 : step, x : x + 12 : step] for y in shifts for x in shifts])
    assert np.array_equal(descriptors._lattice(pixels, side, spacing, step), expected)


def test_histograms_and_patches_are_normalised_as_described():
    rows = np.random.default_rng(0).random((5, 12), np.float32) * 20
    roots, evened = rows.copy(), rows.copy()
    descriptors._root_shares(roots, 16.0)
    descriptors._even_contrast(evened)
    centred = (rows.reshape(5, 4, 3) - rows.reshape(5, 4, 3).mean(axis=1, keepdims=True)).reshape(5, 12)
    assert np.allclose(roots**2, rows / (rows.sum(axis=1, keepdims=True) + 16), atol=1e-6)
    assert np.allclose(evened, centred / np.sqrt((centred**2).mean(axis=1, keepdims=True) + 4), atol=1e-5)


@given(seeds)
def test_nearest_agrees_with_all_the_distances(seed):
    rng = np.random.default_rng(seed)
    points, centres = rng.normal(size=(700, 5)).astype(np.float32), rng.normal(size=(9, 5)).astype(np.float32)
    gaps = np.linalg.norm(points[:, None] - centres, axis=2)
    assert np.allclose(gaps[np.arange(700), nearest(points, centres)], gaps.min(axis=1), atol=1e-4)


def test_k_means_finds_two_clumps_and_survives_too_few_points():
    rng = np.random.default_rng(0)
    points = (np.repeat([[0, 0], [10, 10]], 50, axis=0) + rng.normal(0, 0.1, (100, 2))).astype(np.float32)
    assert np.sort(k_means(points, 2, rng)[:, 0]) == pytest.approx([0, 10], abs=0.1)
    assert k_means(points[:3], 8, rng).shape == (8, 2)
    assert np.isfinite(k_means(np.zeros((50, 2), np.float32), 8, rng)).all()


def test_whitening_leaves_unit_covariance():
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(4000, 3)) @ [[30, 0, 0], [10, 2, 0], [0, 1, 0.5]]).astype(np.float32)
    covariance = np.cov(points @ Dictionary.fit("bank", points, 4, rng).whitening, rowvar=False)
    assert np.allclose(covariance, np.eye(3), atol=0.35) and abs(covariance[0, 2]) < 0.01


@given(seeds)
def test_window_shares_agree_with_counting(seed):
    rng = np.random.default_rng(seed)
    textons = rng.integers(5, size=(8, 10)).astype(np.uint16)
    (top, bottom), (left, right) = np.sort(rng.integers(-6, 7, (2, 2)))
    window = np.array([top, left, bottom + 1, right + 1])
    ys, xs = (axis.ravel() for axis in np.indices((4, 5)))
    shares = root_shares(integral_histogram(textons, 5), window, ys, xs) ** 2
    own = own_shares(textons, 5, window[None])[0]
    for y, x, found in zip(ys, xs, shares, strict=True):
        y0, x0, y1, x1 = 2 * np.maximum(window + np.array([y, x, y, x]), 0)
        under = textons[y0:y1, x0:x1].ravel()
        expected = np.bincount(under, minlength=5) / max(len(under), 1)
        cell = np.s_[2 * y : 2 * y + 2, 2 * x : 2 * x + 2]
        assert np.allclose(found, expected, atol=1e-6)
        assert np.allclose(own[cell], expected[textons[cell]], atol=1e-6)


@pytest.mark.parametrize("cell", [4, 8])
def test_texton_planes_count_each_cell(cell):
    textons = np.random.default_rng(0).integers(6, size=(1, 8, 12)).astype(np.uint16)
    planes = Layout(cell, "textons").planes(None, textons, 6)
    step = cell // 4
    expected = (
        (textons == np.arange(6)[:, None, None])
        .reshape(6, 8 // step, step, 12 // step, step)
        .sum(axis=(2, 4))
    )
    assert np.array_equal(planes[:6], expected)


def test_every_raw_plane_has_a_name(scene):
    layout = Layout(2, "raw")
    planes = layout.planes(lambda: Appearance(scene(0)[0]), np.zeros((1, 24, 32), np.uint16), 4)
    assert planes.shape == (len(layout.names(4, [])), 48, 64)
