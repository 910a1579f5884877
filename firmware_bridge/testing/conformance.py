"""The rules that a controller must keep, tried through its serial port alone.

The messages claim to be live, as they must to try a firmware as it will be flown. Take the robot off the wire.
"""

import statistics
from collections.abc import Callable, Generator
from itertools import pairwise
from typing import Any

from cobs import cobs

from firmware_bridge.framing import CRC_SIZE, encode, frame
from firmware_bridge.history import CLOCK_TOLERANCE
from firmware_bridge.layout import I32, U32
from firmware_bridge.messages import PERIOD_MS, SILENCE_MS, VERSION, pack
from firmware_bridge.start_id import new_start_id
from firmware_bridge.testing.examiner import GO, SPEED_MM_S, Broken, Examiner, nothing
from firmware_bridge.testing.peer import Peer
from firmware_bridge.testing.player import Outcome

Rule = Callable[[Examiner], str | None]  # raises Broken, or returns a remark


def check_conformance(peer: Peer, patience_s: float = 5.0) -> Generator[Outcome, None, None]:
    """One outcome a rule. A controller that is not heard at all fails the first, and the test ends there."""
    examiner = Examiner(peer, patience_s)
    try:
        for name, rule in RULES.items():
            try:
                yield Outcome(name, True, rule(examiner) or "")
            except Broken as broken:
                yield Outcome(name, False, str(broken))
            if not examiner.heard:
                return
    finally:
        examiner.stop()


def _speaks(examiner: Examiner) -> None:
    try:
        examiner.until(nothing, lambda report: True, "")
    except Broken as broken:
        if examiner.other_version is not None:
            raise Broken(f"it speaks version {examiner.other_version}, not {VERSION}: rebuild it") from broken
        advice = "only noise arrives: check the baud rate" if examiner.damaged else "check TX, RX, ground and baud rate"
        raise Broken(f"{broken}; {advice}") from broken


def _starts_stopped(examiner: Examiner) -> None:
    examiner.expect_stopped(nothing, examiner.newest.clock_ms + SILENCE_MS * bool(examiner.newest.vision_id), "unasked")
    if any(report.allowed_mm_s and not report.vision_id for report, _ in examiner.heard):
        raise Broken("it allows motion before it has heard vision")


def _obeys_the_limit(examiner: Examiner) -> None:
    examiner.get_moving()
    lower = examiner.frames(hint="slow", max_speed_mm_s=SPEED_MM_S // 2)
    if (allowed_mm_s := examiner.deliver(lower).allowed_mm_s) > SPEED_MM_S // 2:
        raise Broken(f"it allows {allowed_mm_s} mm/s under a limit of {SPEED_MM_S // 2}")


def _refuses(failure: str, changes: Callable[[Examiner], dict[str, Any]], opt_in: str | None = None) -> Rule:
    def rule(examiner: Examiner) -> str | None:
        if opt_in and getattr(examiner.newest, opt_in):
            return "the firmware has opted in; remove that before it goes on a wire"
        examiner.get_moving()
        examiner.expect_refused(failure, **changes(examiner))
        return None

    return rule


def _stops_the_wheels(examiner: Examiner) -> None:
    examiner.get_moving()
    stop = examiner.frames(hint="stop", max_speed_mm_s=0)
    examiner.expect_stopped(stop, examiner.deliver(stop).clock_ms, "after `stop`")
    examiner.until(stop, lambda report: report.velocity_mm_s <= 0, "its wheels keep turning after `stop`")


def _stops_on_silence(examiner: Examiner) -> None:
    examiner.get_moving()
    examiner.expect_stopped(nothing, examiner.fall_silent() + SILENCE_MS, f"after {SILENCE_MS} ms of silence")


def _stops_when_stale(examiner: Examiner) -> None:
    examiner.get_moving()
    picture_ms, valid_ms = examiner.newest.clock_ms, 300
    repeats = examiner.frames(picture_ms=picture_ms, valid_ms=valid_ms)
    heard_ms = examiner.deliver(repeats).clock_ms
    from_ms = picture_ms + max(valid_ms, I32.wrap(heard_ms - picture_ms))
    examiner.expect_stopped(repeats, from_ms, "on repeats of a picture that has expired")


def _after_stop(examiner: Examiner, send: Callable[[], bytes], failure: str) -> None:
    examiner.expect_stopped(send, examiner.deliver(examiner.frames(hint="stop", max_speed_mm_s=0)).clock_ms, failure)


def _ignores_replays(examiner: Examiner) -> None:
    examiner.get_moving()
    earlier = encode(examiner.message())
    _after_stop(examiner, lambda: earlier, "on a replayed message")


def _ignores_damage(examiner: Examiner) -> None:
    examiner.get_moving()
    _after_stop(
        examiner, lambda: b"\0" + cobs.encode(pack(examiner.message()) + b"?" * CRC_SIZE) + b"\0", "on a bad CRC"
    )


def _survives_noise(examiner: Examiner) -> None:
    def noisy() -> bytes:
        return b"Booting Linux\r\nlogin: " * 12 + encode(examiner.message())[:30] + encode(examiner.message())

    examiner.deliver(noisy)
    examiner.until(noisy, lambda report: report.allowed_mm_s, "it loses the message that follows noise")


def _stops_on_another_version(examiner: Examiner) -> None:
    def newer() -> bytes:
        return frame(bytes([VERSION + 1]) + pack(examiner.message())[1:])

    examiner.get_moving()
    noticed = examiner.until(newer, lambda report: report.status == "wrong_version", "it does not notice")[-1]
    examiner.expect_stopped(newer, noticed.clock_ms, "on another version")


def _notices_a_restart(examiner: Examiner) -> None:
    examiner.get_moving()
    examiner.start_id, examiner.sequence = new_start_id(), 0
    examiner.expect_refused("on a picture from before the restart", picture_ms=examiner.newest.clock_ms)
    examiner.get_moving()


def _follows_a_wrap(examiner: Examiner) -> None:
    examiner.start_id, examiner.sequence = new_start_id(), U32.highest - 2
    examiner.get_moving()
    examiner.until(
        examiner.frames(), lambda report: report.allowed_mm_s and 0 < report.echo_sequence < 1000, "it is lost"
    )


def _crosses_only_as_offered(examiner: Examiner) -> str | None:
    examiner.get_moving()
    cap_mm_s = SPEED_MM_S // 2
    offer = examiner.frames(
        state="obstacle", hint="cross", max_speed_mm_s=0, offer_id=7, offer_crossing="roll_over",
        offer_speed_mm_s=cap_mm_s, offer_travel_mm=30,
    )  # fmt: skip
    first = examiner.deliver(offer)
    later = examiner.until(offer, lambda report: I32.wrap(report.clock_ms - first.clock_ms) >= 300, "its clock stands")
    for report in (first, *later):
        if report.phase == "active" and report.crossing_id != 7:
            raise Broken(f"it acknowledges obstacle {report.crossing_id} when 7 is on offer")
        if report.allowed_mm_s > cap_mm_s * (report.phase == "active"):
            raise Broken(f"it allows {report.allowed_mm_s} mm/s in phase {report.phase}, with {cap_mm_s} on offer")
    examiner.expect_stopped(nothing, examiner.fall_silent() + SILENCE_MS, "in a crossing, with vision silent")
    if examiner.newest.crossing_id != 7:
        return "it did not take the offer"
    try:
        examiner.until(offer, lambda report: report.phase == "done", "")
    except Broken:
        return "it is still in that crossing: reset it"
    return None


def _reports_in_order(examiner: Examiner) -> str:
    pairs = list(pairwise(report for report, _ in examiner.heard))
    if any(before.start_id != after.start_id or not after.start_id for before, after in pairs):
        raise Broken("its start id is 0, or changed: it may have restarted")
    if any(I32.wrap(after.sequence - before.sequence) <= 0 for before, after in pairs):
        raise Broken("its sequence number does not rise")
    gap_ms = statistics.median(I32.wrap(after.clock_ms - before.clock_ms) for before, after in pairs)
    if gap_ms > 2 * PERIOD_MS:
        raise Broken(f"it reports every {gap_ms:.0f} ms, not every {PERIOD_MS}")
    return f"every {gap_ms:.0f} ms"


def _keeps_time(examiner: Examiner) -> str:
    first = examiner.heard[0][0]
    leads = [(I32.wrap(report.clock_ms - first.clock_ms) / 1000 - at_s, at_s) for report, at_s in examiner.heard]
    third = len(leads) // 3 + 1
    (early, early_s), (late, late_s) = max(leads[:third]), max(leads[-third:])  # the least delayed reports
    error = (late - early) / max(late_s - early_s, 1e-3)
    if abs(error) > CLOCK_TOLERANCE:
        raise Broken(f"its clock is off by {error:+.1%}; the limit is {CLOCK_TOLERANCE:.0%}")
    return f"off by {error:+.1%}"


RULES: dict[str, Rule] = {
    "speaks this version": _speaks,
    "starts stopped": _starts_stopped,
    "moves within the speed limit": _obeys_the_limit,
    "stops its wheels when told": _stops_the_wheels,
    "stops when vision is blind": _refuses("while vision is blind", lambda _: {"state": "blind"}),
    "stops on silence": _stops_on_silence,
    "stops on a stale picture": _stops_when_stale,
    "refuses delayed data": _refuses(
        "on a picture that arrives expired",
        lambda e: {"picture_ms": U32.wrap(e.newest.clock_ms - 400), "valid_ms": 300},
    ),
    "refuses a picture from the future": _refuses(
        "on a picture from the future", lambda e: {"picture_ms": U32.wrap(e.newest.clock_ms + 60_000)}
    ),
    "ignores replayed data": _ignores_replays,
    "refuses data for another start": _refuses(
        "on data stamped for another start", lambda e: {"controller_id": e.newest.start_id ^ 1}
    ),
    "ignores damaged data": _ignores_damage,
    "reads on after noise and boot text": _survives_noise,
    "stops on another version": _stops_on_another_version,
    "refuses bench data": _refuses("on bench data", lambda _: {"live": False}, "accepts_bench"),
    "refuses uncalibrated data": _refuses(
        "on uncalibrated data", lambda _: {"calibrated": False}, "accepts_uncalibrated"
    ),
    "stops at the end of the clear distance": _refuses(
        "with its wheel past the clear distance",
        lambda e: {"picture_odometry_mm": I32.wrap(e.newest.odometry_mm - GO.clear_mm + GO.lens_to_wheel_mm // 2)},
    ),
    "notices that vision restarted": _notices_a_restart,
    "follows a sequence that wraps": _follows_a_wrap,
    "crosses only as offered": _crosses_only_as_offered,  # last of those that need motion: it may stay in the crossing
    "reports regularly and in order": _reports_in_order,
    "keeps time": _keeps_time,
}
