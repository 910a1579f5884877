import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_vision.bench.truth import read_truth
from robot_vision.features.colour import ball_colour_share, salient_boxes
from robot_vision.features.cooccurrence import cooccurrence_statistics

SKY, ORANGE, BACKLIT_RED = (230, 200, 170), (0, 90, 250), (8, 12, 50)
BOX = (270, 190, 370, 290)


def ball(colour, sky=SKY):
    pixels = cv2.circle(np.full((480, 640, 3), sky, np.uint8), (320, 240), 50, colour, -1)
    return cv2.line(pixels, (320, 0), (320, 240), (40, 40, 40), 5)


@pytest.mark.parametrize("colour", [ORANGE, BACKLIT_RED])
def test_a_ball_fills_most_of_its_box(colour):
    assert ball_colour_share(ball(colour), BOX) == pytest.approx(np.pi / 4, abs=0.08)


def test_grey_things_and_red_surroundings_are_no_ball():
    assert ball_colour_share(ball((90, 90, 90)), BOX) == 0
    assert ball_colour_share(ball(ORANGE)[..., 2], BOX) == 0
    assert ball_colour_share(ball((30, 30, 30), sky=ORANGE), BOX) == 0
    assert ball_colour_share(ball(ORANGE, sky=ORANGE), BOX) == 0


@given(st.tuples(*[st.floats(-2000, 2000)] * 4))
def test_any_box_gives_a_share(box):
    assert 0 <= ball_colour_share(ball(ORANGE), box) <= 1


def test_regions_are_in_the_pictures_own_pixels():
    np.testing.assert_allclose(salient_boxes(ball(ORANGE)), [BOX], atol=2)
    np.testing.assert_allclose(salient_boxes(cv2.resize(ball(ORANGE), None, fx=4, fy=4)) / 4, [BOX], atol=2)


def test_noise_has_no_regions():
    assert not len(salient_boxes(np.random.default_rng(0).integers(120, 128, (200, 300, 3), np.uint8)))


def test_cooccurrence_of_stripes():
    stripes = np.tile(np.array([0, 64], np.uint8), (200, 100))  # levels 0 and 4; three directions in four cross them
    expected = (2 * (3 / 8) ** 2 + 2 * (1 / 8) ** 2, 16 * 3 / 4, -0.5)
    assert cooccurrence_statistics(stripes) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("label", "least", "most"), [("marker_ball", 0.9, 1), ("damper", 0, 0), ("suspension_clamp", 0, 0)]
)
def test_real_frames(data, label, least, most):
    folder = data / "robot_view" / label
    truths = read_truth(folder / "truth.csv").items()
    shares = [ball_colour_share(cv2.imread(str(folder / f"{frame:03d}.jpg")), truth.box) for frame, truth in truths]
    assert least <= np.mean(np.array(shares) >= 0.45) <= most
