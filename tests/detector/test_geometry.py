import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_vision.features.hog import responses
from robot_vision.features.hog_patches import coarse_cells, turned_filter
from robot_vision.features.hog_pyramid import Pyramid
from robot_vision.perception.scan_boxes import overlaps, strongest
from robot_vision.perception.scan_spots import join_spots
from tests.detector.sketches import clutter


@given(st.integers(1, 14), st.integers(1, 14), st.integers(1, 4), st.integers(1, 4), st.integers(8, 21))
def test_responses_are_dot_products(height, width, rows, cols, depth):
    rng = np.random.default_rng(0)
    features, weights = rng.random((height, width, depth)), rng.random((rows, cols, depth))
    expected = np.zeros((max(0, height - rows + 1), max(0, width - cols + 1)))
    for y, x in np.ndindex(expected.shape):
        expected[y, x] = (features[y : y + rows, x : x + cols] * weights).sum()
    np.testing.assert_allclose(responses(features, weights), expected, rtol=1e-4)


@pytest.mark.parametrize(("angle", "scale"), [(0, 1), (0.6, 1.7), (2.5, 4.2)])
def test_a_view_knows_where_its_pixels_came_from(angle, scale):
    pixels = cv2.circle(np.zeros((301, 403, 3), np.uint8), (250, 90), 20, (255, 255, 255), -1)
    view = Pyramid(pixels).whole_view(angle, scale, margin_px=4)
    for turned in (view, view.quarter_turned()):
        moments = cv2.moments(turned.grey)
        x, y = (moments[name] / moments["m00"] + 0.5 for name in ("m10", "m01"))
        assert turned.in_photo(x, y) == pytest.approx([250.5, 90.5], abs=0.3)


@pytest.mark.parametrize("quarters", range(4))
def test_a_turned_filter_is_the_filter_of_the_turned_picture(quarters):
    def cells(pixels):
        return coarse_cells(Pyramid(np.ascontiguousarray(pixels)).view(32, 32, 0, 1, 64, 64), 1)

    pixels = clutter(np.random.default_rng(3), 64, 64)
    expected = cells(np.rot90(pixels[:, ::-1], -quarters))
    np.testing.assert_allclose(turned_filter(cells(pixels), quarters, mirrored=True), expected, atol=0.03)


def test_spots_join_across_a_short_gap_but_not_a_long_one():
    along = np.r_[0:100:20, 140:220:20, 500:600:20]
    spots = np.array([[step * np.cos(0.35), step * np.sin(0.35), 40, 20, np.pi / 12, 1] for step in along])
    first, second = join_spots(spots)
    assert first[2:] == pytest.approx([240, 20, 0.35], rel=0.03)
    assert second[2] == pytest.approx(120, rel=0.03)


@given(st.integers(0, 1000))
def test_each_box_is_kept_or_overlaps_a_better_one_that_is(seed):
    rng = np.random.default_rng(seed)
    corners, scores = rng.random((30, 2)) * 50, rng.random(30)
    boxes = np.hstack([corners, corners + rng.uniform(5, 30, (30, 2))])
    kept = strongest(boxes, scores, 30, 0.3)
    beaten = ((overlaps(boxes, boxes[kept]) > 0.3) & (scores[:, None] < scores[kept])).any(axis=1)
    assert sorted(kept) == np.flatnonzero(~beaten).tolist()
