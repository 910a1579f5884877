from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_vision.guidance.decision import Decision
from robot_vision.viewer.overlay import draw
from robot_vision.viewer.palette import HINT_COLOURS, INSULATOR, STATE_COLOURS
from tests.viewer.samples import DAMPER, clear, facing, texture

GREY = np.full((480, 640), 128, np.uint8)


def where(picture, colour):
    return (picture == colour).all(axis=2)


def test_the_input_is_left_alone():
    pixels = texture()
    assert not np.array_equal(draw(pixels, facing(DAMPER)), pixels)
    assert np.array_equal(pixels, texture())


def test_a_box_frames_the_obstacle_and_its_name_does_not_cover_it():
    picture = draw(GREY, facing(DAMPER), captions=False)
    assert where(picture, STATE_COLOURS["obstacle"])[190:250, [299, 351]].all()
    assert (picture[190:250, 300:350] == 128).all()


def test_marks_follow_a_shrunken_picture():
    picture = draw(GREY, facing(DAMPER), captions=False, max_side_px=320)
    assert picture.shape == (240, 320, 3)
    assert where(picture, STATE_COLOURS["obstacle"])[95:125, 149].all()


def test_only_the_wire_seen_bare_is_tinted():
    picture = draw(GREY, clear(), captions=False)
    blue, green, red = picture[100, 320]
    assert green > blue > red
    assert (picture[192:] == 128).all()


def test_a_remembered_obstacle_is_named_but_not_boxed():
    picture = draw(GREY, facing(replace(DAMPER, in_view=False), wire=()))
    assert (picture[100:440] == 128).all()
    assert (picture[36:56, 10:100] != 128).any()


def test_an_insulator_is_boxed_only_when_it_is_reported():
    decision = clear(insulator_box=(100, 100, 150, 200))
    assert not where(draw(GREY, decision), INSULATOR).any()
    assert where(draw(GREY, replace(decision, insulator=True)), INSULATOR).any()


def test_a_blind_frame_shows_no_green():
    picture = draw(GREY, Decision(0, 0.0, "glare", health="glare"))
    assert where(picture, HINT_COLOURS["stop"]).any()
    assert not where(picture, STATE_COLOURS["clear"]).any()


coordinate = st.floats(-3000, 3000)


@settings(max_examples=60)
@given(
    size=st.tuples(st.integers(1, 700), st.integers(1, 700)),
    box=st.tuples(coordinate, coordinate, coordinate, coordinate),
    wire=st.lists(st.tuples(coordinate, coordinate), max_size=5),
    text=st.text(max_size=20),
    repeats=st.integers(1, 50),
)
def test_any_decision_fits_any_picture(size, box, wire, text, repeats):
    decision = facing(replace(DAMPER, box=box, label=text * repeats), wire=tuple(wire))
    assert draw(np.zeros(size, np.uint8), decision).shape == (*size, 3)
