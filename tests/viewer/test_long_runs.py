import gc
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_vision.guidance.decision import Decision
from robot_vision.recording.reader import RecordedCycle
from robot_vision.viewer.moments import Moments
from robot_vision.viewer.timeline import MAX_COLUMNS, Timeline
from tests.viewer.samples import DAMPER, clear, facing, recorded

HOUR = 36_000
BLIND, SLOW, BOOKMARKED, LINK_LOST = 12_345, 20_001, 23_457, 31_111
BARE, AHEAD = recorded(clear(), link="up", latency_s=0.03), recorded(facing(DAMPER), link="up", latency_s=0.03)


def an_hour():
    """Bare wire, four single odd frames, and ten minutes in which an obstacle flickers."""
    odd = {
        BLIND: recorded(Decision(BLIND, 0, "glare", health="glare"), link="up"),
        SLOW: replace(BARE, latency_s=0.9),
        BOOKMARKED: replace(BARE, bookmarks=("look",)),
        LINK_LOST: replace(BARE, link="no controller answers"),
    }
    for number in range(HOUR):
        yield odd.get(number) or (AHEAD if number < 6000 and number % 2 else BARE), number / 10


def kept(cycles, most):
    moments = Moments(most)
    for cycle, time_s in cycles:
        moments.add(cycle, time_s)
    return list(moments.describe())


def test_an_hour_keeps_its_ends_its_incidents_and_an_even_spread():
    numbers = [round(10 * moment["time_s"]) for moment in kept(an_hour(), 300)]
    assert len(numbers) == 300
    assert {0, BLIND, BOOKMARKED, LINK_LOST, HOUR - 1} <= set(numbers)
    assert 0 < min(np.diff(numbers)) <= max(np.diff(numbers)) <= 600


def test_an_approach_gets_more_frames_than_bare_wire():
    cycles = ((AHEAD if 5000 <= number < 6000 else BARE, number / 10) for number in range(10_000))
    times = np.array([moment["time_s"] for moment in kept(cycles, 100)])
    assert ((times >= 500) & (times < 600)).sum() > 3 * (times < 100).sum()


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(2, 40))
def test_as_many_frames_are_kept_as_allowed(obstacles, most):
    times = [m["time_s"] for m in kept(((AHEAD if seen else BARE, n) for n, seen in enumerate(obstacles)), most)]
    assert len(set(times)) == len(times) == min(most, len(obstacles))
    assert times == sorted(times)
    assert (times[0], times[-1]) == (0, len(obstacles) - 1)


@pytest.mark.parametrize(("side_px", "count", "most_held"), [(8, 5000, 40), (400, 40, 0)])
def test_few_frames_are_held_and_no_large_ones(side_px, count, most_held):
    picture = cv2.imencode(".png", np.random.default_rng(0).integers(0, 255, (side_px, side_px), np.uint8))[1].tobytes()
    moments = Moments(20)
    for number in range(count):
        moments.add(replace(AHEAD if number % 3 else BARE, picture=picture), number / 10)
    held = sum(type(thing) is RecordedCycle and thing.picture is picture for thing in gc.get_objects())
    assert held <= most_held + 1  # and the newest


def test_the_timeline_of_an_hour_is_bounded_and_hides_no_single_frame():
    timeline = Timeline()
    for cycle, time_s in an_hour():
        timeline.add(cycle, time_s)
    assert MAX_COLUMNS // 2 <= len(timeline.columns) <= MAX_COLUMNS

    def only(test):
        (column,) = filter(test, timeline.columns)
        return pytest.approx(10 * column.start_s, abs=10)

    assert only(lambda column: column.state == 2 and column.limit_mm_s == 0) == BLIND
    assert only(lambda column: column.latency_ms == 900) == SLOW
    assert only(lambda column: column.link) == LINK_LOST
