"""One behaviour suite, for the Python controller and the C client alike."""

from dataclasses import replace

import pytest

from firmware_bridge.framing import Decoder, encode, frame
from firmware_bridge.layout import I32, U32
from firmware_bridge.messages import VERSION, ControllerMessage, ObstacleEntry, pack

OFFER = {
    "state": "obstacle", "hint": "cross", "max_speed_mm_s": 0, "offer_id": 3, "offer_crossing": "step_over",
    "offer_speed_mm_s": 150, "offer_travel_mm": 600, "obstacles": (ObstacleEntry(3, "damper"), ObstacleEntry(4)),
}  # fmt: skip


class Rig:
    """A controller, with its clock and odometry, and a vision that says whatever the test wants."""

    def __init__(self, controller, go, ms, mm, sequence):
        self.controller, self.ms, self.mm = controller, ms, mm
        self.base = replace(go, start_id=9, controller_id=77, sequence=sequence)

    def message(self, age_ms=10, **changes):
        self.ms += 20
        self.base = replace(self.base, sequence=U32.wrap(self.base.sequence + 1))
        stamps = {"picture_ms": U32.wrap(self.ms - age_ms), "picture_odometry_mm": I32.wrap(self.mm)}
        return replace(self.base, **stamps | changes)

    def feed(self, data):
        self.controller.feed(data, self.ms)
        return self.answer()

    def send(self, **changes):
        return self.feed(encode(self.message(**changes)))

    def answer(self, ms=0, mm=0):
        self.ms, self.mm = self.ms + ms, self.mm + mm
        return self.controller.allowed_speed(self.ms, self.mm), self.controller.status

    def acknowledge(self, obstacle_id=3):
        return self.controller.acknowledge(obstacle_id, self.ms, self.mm)

    def cross(self, **changes):
        self.send(**OFFER | changes)
        assert self.acknowledge()

    def restart_vision(self):
        self.base = replace(self.base, start_id=self.base.start_id + 1, sequence=0)

    def report(self, speed_mm_s=0):
        return next(iter(Decoder().feed(self.controller.report(self.ms, self.mm, speed_mm_s))), None)


@pytest.fixture(params=[(0, 0, 0), (U32.highest - 45, I32.highest - 50, U32.highest - 1)], ids=["fresh", "wrapping"])
def make_rig(request, make_controller, go):
    def make(**options):
        rig = Rig(make_controller(77, **options), go, *request.param)
        assert rig.answer() == (0, "no_vision")
        return rig

    return make


@pytest.fixture
def rig(make_rig):
    return make_rig()


def test_a_message_may_come_a_byte_at_a_time(rig):
    message = rig.message(**OFFER)
    assert [got for byte in encode(message) for got in rig.controller.feed(bytes([byte]), rig.ms)] == [message]
    assert rig.controller.decision == message


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"state": "blind"}, "told_to_stop"),
        ({"hint": "stop"}, "told_to_stop"),
        ({"max_speed_mm_s": 0}, "told_to_stop"),
        (OFFER | {"max_speed_mm_s": 500}, "told_to_stop"),
        ({"live": False}, "bench"),
        ({"calibrated": False}, "uncalibrated"),
        ({"controller_id": 0}, "unpaired"),
        ({"controller_id": 78}, "unpaired"),
        ({"age_ms": 300}, "stale"),
        ({"age_ms": -1}, "stale"),
        ({"clear_mm": 120}, "clear_used_up"),
    ],
)
def test_one_doubt_stops_it_and_good_data_restarts_it(rig, changes, status):
    assert rig.send() == (800, "go")
    assert rig.send(**changes) == (0, status)
    assert rig.send() == (800, "go")


def test_each_opt_in_covers_only_its_own_kind_of_data(make_rig):
    bench, uncalibrated = make_rig(accept_bench=True), make_rig(accept_uncalibrated=True)
    assert (bench.send(live=False)[0], bench.send(calibrated=False)[0]) == (800, 0)
    assert (uncalibrated.send(live=False)[0], uncalibrated.send(calibrated=False)[0]) == (0, 800)


def test_silence_stops_it_within_200_ms_whatever_the_validity(rig):
    rig.send(valid_ms=60_000)
    assert rig.answer(ms=199) == (800, "go")
    assert rig.answer(ms=1) == (0, "silent")


def test_repeats_do_not_make_a_picture_younger(rig):
    picture_ms = U32.wrap(rig.ms + 20)
    assert [rig.send(picture_ms=picture_ms)[0] for _ in range(17)] == [800] * 15 + [0] * 2


def test_a_clock_that_comes_round_again_revives_nothing(rig):
    rig.send()
    rig.answer(ms=1000)
    assert rig.answer(ms=2**32 - 1000) == (0, "silent")


def test_it_still_moves_after_weeks(rig):
    for _ in range(9):
        rig.answer(ms=2**29 - 20)
        assert rig.send(age_ms=100) == (800, "go")


def test_a_replay_neither_undoes_a_stop_nor_keeps_the_link_alive(rig):
    recorded = encode(rig.message(valid_ms=60_000))
    assert rig.feed(recorded) == (800, "go")
    rig.ms += 200
    assert rig.feed(recorded) == (0, "silent")
    rig.send(hint="stop")
    assert rig.feed(recorded) == (0, "told_to_stop")
    assert rig.controller.rejected == 2


def test_a_replay_of_an_earlier_start_of_vision_allows_nothing(rig):
    recorded = encode(rig.message(valid_ms=60_000))
    rig.feed(recorded)
    rig.restart_vision()
    rig.send(hint="stop")
    assert rig.feed(recorded) == (0, "old_picture")


@pytest.mark.parametrize("extra", [0, 169])
def test_another_version_stops_it_at_once_even_when_longer(rig, extra):
    rig.send()
    assert rig.feed(frame(bytes([VERSION + 1]) + pack(rig.message())[1:] + bytes(extra))) == (0, "wrong_version")


def test_noise_boot_text_and_its_own_echo_change_nothing(rig):
    rig.send()
    for noise in (b"login: " * 500 + b"\0", b"\xff" * 600 + b"\0", frame(b""), encode(ControllerMessage())):
        assert rig.feed(noise) == (800, "go")
    assert rig.controller.rejected == 4


@pytest.mark.parametrize(("offset", "code"), [(30, 2), (34, 4), (49, 4), (70, 4)])
def test_an_undefined_code_is_rejected(rig, offset, code):
    payload = bytearray(pack(rig.message()))
    payload[offset] = code
    assert rig.feed(frame(bytes(payload))) == (0, "no_vision")


@pytest.mark.parametrize(("lens_to_wheel_mm", "room_mm"), [(120, 1880), (-300, 2000)])
def test_odometry_uses_up_the_clear_distance_of_whatever_leads(rig, lens_to_wheel_mm, room_mm):
    rig.send(lens_to_wheel_mm=lens_to_wheel_mm)
    assert rig.answer(mm=room_mm - 1) == (800, "go")
    assert rig.answer(mm=1) == (0, "clear_used_up")


def test_only_the_id_on_offer_can_be_acknowledged(rig):
    assert not rig.acknowledge()
    for changes in ({"hint": "stop"}, {"live": False}, {"age_ms": 300}, {"offer_id": 4}):
        rig.send(**OFFER | changes)
        assert not rig.acknowledge()
    rig.send(**OFFER | {"offer_id": 0})
    assert not rig.acknowledge(0)
    rig.cross()
    assert (rig.report().phase, rig.controller.phase) == ("active", "active")


def test_a_crossing_is_capped_and_bounded_even_when_blind(rig):
    rig.cross()
    rig.mm += 599
    assert rig.send(**OFFER | {"state": "blind", "offer_speed_mm_s": 900, "offer_travel_mm": 9000}) == (150, "crossing")
    assert rig.send(**OFFER | {"offer_speed_mm_s": 50}) == (50, "crossing")
    assert not rig.acknowledge()
    assert rig.answer(mm=1) == (0, "travel_used_up")


def test_a_dead_end_grants_no_forward_motion_even_after_backing_off(rig):
    rig.cross(offer_crossing="dead_end", offer_travel_mm=0)
    assert rig.answer(mm=-100) == (0, "travel_used_up")


def test_a_crossing_pauses_on_stale_silent_or_unwilling_vision(rig):
    rig.cross()
    assert rig.answer(ms=200) == (0, "silent")
    assert rig.send(**OFFER, age_ms=300) == (0, "stale")
    assert rig.send() == (0, "offer_withdrawn")
    assert rig.send(**OFFER) == (150, "crossing")


def test_a_restart_of_vision_ends_the_leave_to_cross_for_good(rig):
    rig.cross()
    assert rig.controller.release(4)
    rig.restart_vision()
    rig.send(**OFFER)
    assert rig.send(**OFFER) == (0, "offer_withdrawn")
    report = rig.report()
    assert (report.phase, report.crossing_id, report.release_id) == ("active", 0, 0)
    rig.controller.finish(rig.ms)
    rig.cross()


def test_going_on_after_a_crossing_needs_a_picture_taken_afterwards(rig):
    rig.cross()
    rig.controller.finish(rig.ms)
    assert rig.send(age_ms=20) == (0, "old_picture")
    assert rig.send(age_ms=39) == (800, "go")
    assert (rig.report().phase, rig.controller.phase) == ("done", "done")


def test_an_offer_that_vision_has_not_yet_withdrawn_cannot_be_taken_twice(rig):
    rig.cross()
    rig.controller.finish(rig.ms)
    rig.send(**OFFER)
    assert not rig.acknowledge()
    rig.send(**OFFER | {"offer_id": 4})
    assert rig.acknowledge(4)


def test_finishing_no_crossing_does_nothing(rig):
    rig.send()
    rig.controller.finish(rig.ms)
    assert (rig.answer(), rig.controller.phase) == ((800, "go"), "none")


def test_a_release_names_a_listed_obstacle_and_lasts_until_it_is_crossed(rig):
    assert not rig.controller.release(3)
    rig.cross()
    assert not rig.controller.release(5)
    assert rig.controller.release(3)
    assert rig.report().release_id == 3
    rig.controller.finish(rig.ms)
    assert rig.report().release_id == 0


def test_it_reports_every_50_ms_and_at_once_on_news(rig):
    first = rig.report(-32768)
    assert (first.start_id, first.clock_ms, first.odometry_mm, first.velocity_mm_s) == (77, rig.ms, rig.mm, -32768)
    rig.ms += 49
    assert rig.report() is None
    rig.ms += 1
    assert rig.report().sequence == first.sequence + 1
    rig.controller.bookmark()
    assert rig.report().bookmark == 1
    rig.send()
    rig.ms += 7
    report = rig.report()
    assert (report.vision_id, report.echo_held_ms, report.allowed_mm_s) == (9, 7, 800)
