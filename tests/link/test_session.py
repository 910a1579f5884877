from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.controller import ReferenceController
from firmware_bridge.framing import Decoder, encode, frame
from firmware_bridge.layout import I32, U32
from firmware_bridge.messages import ControllerMessage
from firmware_bridge.session import ControllerView, Session
from firmware_bridge.testing.faulty_line import FaultyLine


def sent(session, now_s):
    return next(iter(Decoder().feed(session.transmit(now_s))), None)


def tell(session, ms, start_id=5, **fields):
    fields = {"sequence": ms, "clock_ms": ms, "vision_id": session.start_id} | fields
    return session.receive(encode(ControllerMessage(start_id, **fields)), ms / 1000)


@pytest.fixture
def session():
    return Session()


def test_with_no_controller_messages_are_readable_but_allow_nothing(session, go, reference_controller):
    assert session.transmit(0) == b""
    session.submit(go, 0)
    assert reference_controller.feed(session.transmit(0), 10)[0].max_speed_mm_s == 800
    assert reference_controller.allowed_speed(10, 0) == 0
    assert session.view(0, 0) == ControllerView()


def test_only_the_newest_decision_goes_out(session, go):
    for number in range(3):
        session.submit(replace(go, frame=number), 0)
    assert (sent(session, 0).frame, sent(session, 0), session.counts.superseded) == (2, None, 2)


def test_a_repeat_differs_only_in_its_sequence_which_wraps(go):
    session = Session(first_sequence=U32.highest)
    tell(session, 1000)
    session.submit(go, 0.97)
    first = sent(session, 1.0)
    tell(session, 1040, clock_ms=1060, odometry_mm=500)
    assert sent(session, 1.049) is None
    assert sent(session, 1.051) == replace(first, sequence=0)


def test_when_the_controller_falls_silent_it_is_told_at_once(session, go):
    tell(session, 0)
    session.submit(go, 0.19)
    assert sent(session, 0.19).controller_id == 5
    assert sent(session, 0.201).controller_id == 0
    assert session.view(0.19, 0.201).odometry_mm is None


def test_odometry_is_unwrapped_and_carried_to_the_exposure(session):
    for ms in range(0, 301, 50):
        wrapped = {"clock_ms": U32.wrap(ms - 120), "odometry_mm": I32.wrap(I32.highest - 100 + ms)}
        tell(session, ms, speed_mm_s=1000, direction="forward", **wrapped)
    for ms in (130, 280, 340):
        assert session.view(ms / 1000, 0.35).odometry_mm - I32.highest == pytest.approx(ms - 100, abs=2)
    assert session.view(-1, 0.35).odometry_mm is None


@settings(max_examples=40)
@given(st.floats(0.981, 1.019), st.lists(st.integers(0, 150), min_size=20, max_size=20), st.integers(0, 300))
def test_a_picture_is_never_stamped_younger_than_it_is(go, rate, delays_ms, age_ms):
    session, now_ms = Session(), 0
    for index, delay_ms in enumerate(delays_ms):
        now_ms = max(now_ms, 50 * index + delay_ms)
        tell(session, now_ms, sequence=index, clock_ms=7000 + int(rate * 50 * index))
    session.submit(go, (now_ms - age_ms) / 1000)
    error_ms = sent(session, now_ms / 1000).picture_ms - (7000 + rate * (now_ms - age_ms))
    assert -max(delays_ms) - 25 <= error_ms <= 0


@pytest.mark.parametrize("new_id", [6, 5], ids=["new id", "reused id"])
def test_a_restart_changes_the_start_id_and_voids_the_stamp(session, go, new_id):
    tell(session, 1000, odometry_mm=9000)
    before = session.view(1, 1).start_id
    session.submit(go, 1)
    sent(session, 1)
    tell(session, 1300, new_id, sequence=1, clock_ms=3)
    view = session.view(1.3, 1.3)
    assert (view.start_id != before, view.odometry_mm, session.counts.restarts) == (True, 0, 1)
    assert sent(session, 1.3).controller_id == 0


def test_ids_meant_for_an_earlier_start_of_vision_are_ignored(session):
    tell(session, 0, vision_id=session.start_id ^ 1, phase="done", crossing_id=1, release_id=2)
    assert session.view(0, 0) == ControllerView(5, 0)


def test_a_picture_from_before_done_belongs_to_the_crossing(session):
    tell(session, 0, phase="active", crossing_id=3)
    tell(session, 50, phase="done", crossing_id=3)
    assert [session.view(picture_s, 0.07).phase for picture_s in (0.04, 0.06)] == ["active", "done"]


def test_a_bookmark_survives_a_lost_message_and_is_taken_once(session):
    tell(session, 0, bookmark=255)
    assert not session.take_bookmark()
    tell(session, 100, bookmark=0)
    assert (session.take_bookmark(), session.take_bookmark()) == (True, False)


def test_errors_are_counted_by_kind(session, go):
    tell(session, 0, sequence=1)
    tell(session, 50, sequence=4)
    assert tell(session, 60, sequence=4) == []
    session.receive(b"boot" + frame(b"\x63") + encode(go), 0.07)
    counts = session.counts
    assert (counts.received, counts.lost) == (2, 2)
    assert counts.out_of_order == counts.damaged == counts.wrong_version == counts.echoed == 1


def test_the_round_trip_leaves_out_the_time_that_the_controller_held_the_message(session, go):
    controller, down, up = ReferenceController(), FaultyLine(0.0115), FaultyLine(0.0075)
    session.submit(go, 0)
    for ms in range(300):
        controller.feed(down.carry(session.transmit(ms / 1000), ms / 1000), ms)
        session.receive(up.carry(controller.report(ms, 0, 0), ms / 1000), ms / 1000)
    assert session.counts.round_trip_ms == pytest.approx(20, abs=0.5)
