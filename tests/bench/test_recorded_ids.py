from dataclasses import replace

import pytest

from robot_vision.bench.recorded_ids import RecordedIds
from tests.guidance.fakes import Run, seeing


@pytest.mark.parametrize("our_range_mm", [400, 520], ids=["we offered too", "we had not offered yet"])
def test_a_recorded_crossing_is_followed_under_our_own_id(our_range_mm):
    recorded, ours, ids = Run(), Run(), RecordedIds()
    recorded.memory = replace(recorded.memory, last_id=6)
    recorded.drive([("splice", 2000)], 0, 1600)
    ours.drive([("splice", 1600 + our_range_mm)], 0, 1600)
    events = []
    for at_mm, phase in ((1600, "active"), (2100, "active"), (2800, "done")):
        was = recorded.see(seeing(), at_mm, crossing=phase, crossing_id=7)
        ours.memory, ours.robot = ids.translated(ours.memory, recorded.robot, was)
        events += ours.see(seeing()).events
    assert events == ["crossing 1 began: roll_over", "crossing 1 is done"]
