import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_vision.features.grey import median_grey, to_grey
from robot_vision.features.hog import HogSpec, block_map, cell_map, describe


def texture(height, width, seed=0):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    return cv2.GaussianBlur(noise, (0, 0), 0.8)


def test_grey_is_weighted_and_the_median_removes_a_speck():
    assert to_grey(np.uint8([[[255, 0, 0], [0, 255, 0], [0, 0, 255]]])).tolist() == [[29, 150, 76]]
    picture = np.full((5, 5, 3), 40, np.uint8)
    picture[2, 2] = 255
    assert (median_grey(picture) == 40).all()


@pytest.mark.parametrize(
    "spec",
    [
        HogSpec(),
        HogSpec(sqrt_gamma=False),
        HogSpec(16, 16),
        HogSpec(640, 480),
        HogSpec(48, 60, cell_px=6, block_cells=3, bins=12, signed=True),
        HogSpec(35, 95, cell_px=5, block_cells=1, bins=7),
        HogSpec(132, 20, cell_px=4, bins=18, signed=True),
    ],
)
def test_descriptor_is_opencvs(spec, need):
    need(hasattr(cv2, "HOGDescriptor"), "OpenCV 4")
    cell, block = (spec.cell_px,) * 2, (spec.cell_px * spec.block_cells,) * 2
    size = (spec.width_px, spec.height_px)
    peer = cv2.HOGDescriptor(size, block, cell, cell, spec.bins, 1, -1, 0, 0.2, spec.sqrt_gamma, 64, spec.signed)
    windows = np.stack([texture(spec.height_px, spec.width_px, seed) for seed in range(3)])
    for window, ours in zip(windows, describe(windows, spec), strict=True):
        theirs = peer.compute(window).ravel()
        assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.99999
        assert abs(ours - theirs).max() < 0.003


def test_a_flat_window_has_3780_zeros():
    values = describe(np.full((1, 128, 64), 200, np.uint8), HogSpec())
    assert values.shape == (1, 3780)
    assert not values.any()


def test_a_frames_blocks_are_those_of_a_crop_away_from_its_edge():
    frame, spec = texture(203, 171), HogSpec()
    crop = block_map(frame[24:152, 40:104], spec)
    assert np.allclose(block_map(frame, spec)[4:17, 6:11], crop[1:-1, 1:-1], atol=1e-5)


@settings(max_examples=150)
@given(st.integers(1, 90), st.integers(1, 150), st.integers(1, 9), st.integers(2, 20), st.booleans())
def test_cells_of_any_picture_match_the_definition(height, width, cell, bins, signed):
    grey = texture(height, width)
    padded = np.pad(grey.astype(float), 1, "reflect")
    dx, dy = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    position = np.arctan2(dy, dx) * bins / (2 * np.pi if signed else np.pi) - 0.5
    distance = abs((position[..., None] - np.arange(bins) + bins / 2) % bins - bins / 2)
    votes = np.hypot(dx, dy)[..., None] * np.maximum(0, 1 - distance)
    rows, cols = height // cell, width // cell
    expected = votes[: rows * cell, : cols * cell].reshape(rows, cell, cols, cell, bins).sum((1, 3))
    np.testing.assert_allclose(cell_map(grey, cell, bins, signed), expected, atol=0.2 * cell**2)
    spec = HogSpec(cell_px=cell, bins=bins, signed=signed)
    blocks = block_map(grey, spec)
    assert blocks.shape == (max(rows - 1, 0), max(cols - 1, 0), 4 * bins)
    assert (np.linalg.norm(blocks, axis=2) <= 1.001).all()


def test_floats_and_views_give_the_same_cells():
    grey = texture(40, 60)
    expected = cell_map(grey.T.copy(), 4, 9)
    assert np.allclose(cell_map(grey.T, 4, 9), expected)
    assert np.allclose(cell_map(grey.T.astype(float), 4, 9), expected, atol=1e-2)


def test_unusable_arguments_are_refused():
    assert describe(np.empty((0, 128, 64), np.uint8), HogSpec()).shape == (0, 3780)
    with pytest.raises(ValueError, match="128 rows by 64"):
        describe(np.zeros((1, 64, 128), np.uint8), HogSpec())
    with pytest.raises(ValueError, match="finite"):
        cell_map(np.full((8, 8), np.nan), 4, 9)
    with pytest.raises(ValueError, match="one block"):
        HogSpec(8, 8)
