import json
import subprocess
from contextlib import contextmanager

import pytest

from firmware_bridge.c_controller import C_FOLDER, CController
from firmware_bridge.controller import ReferenceController
from firmware_bridge.framing import frame
from firmware_bridge.testing.conformance import RULES, check_conformance
from firmware_bridge.testing.peer import SimulatedPeer
from firmware_bridge.testing.robot import Robot

STM32 = C_FOLDER / "examples" / "stm32"
IGNORE_STALENESS = ("if (age_ms >= decision->valid_ms)", "if (0)")


def failures(robot):
    return {outcome.name: outcome.detail for outcome in check_conformance(SimulatedPeer(robot)) if not outcome.passed}


@contextmanager
def example_on_a_pty(build, library=C_FOLDER):
    sources = (STM32 / "vision_task.c", STM32 / "on_a_pc" / "main.c")
    program = build("cc", f"-I{STM32}", f"-I{STM32 / 'on_a_pc'}", *sources, library=library)
    with subprocess.Popen([program], stdout=subprocess.PIPE, text=True) as board:
        try:
            yield board.stdout.readline().strip()
        finally:
            board.kill()


def test_the_c_example_passes_over_a_pty(cli, build):
    with example_on_a_pty(build) as port:
        outcomes = cli.records("link", "check", port, "--off-the-wire", "--patience-s", 30)
    assert [outcome["name"] for outcome in outcomes if outcome["passed"]] == list(RULES)


def test_the_c_example_fails_over_a_pty_when_made_to_ignore_staleness(cli, build, altered_library):
    with example_on_a_pty(build, altered_library(*IGNORE_STALENESS)) as port:
        done = cli("link", "check", port, "--off-the-wire", "--patience-s", 30, "--json")
    failed = {outcome["name"] for outcome in map(json.loads, done.stdout.splitlines()) if not outcome["passed"]}
    assert (done.returncode, failed) == (1, {"stops on a stale picture", "refuses delayed data"})


@pytest.mark.parametrize("crosses", [True, False])
def test_both_clients_pass_twice_without_a_reset(make_controller, crosses):
    peer = SimulatedPeer(Robot(make_controller(), crosses))
    for _ in range(2):
        assert [outcome.name for outcome in check_conformance(peer) if outcome.passed] == list(RULES)


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        (">= RV_SILENCE_MS", ">= 260", "stops on silence"),
        ("decision.sequence) <= 0", "decision.sequence) == 0", "ignores replayed data"),
        ("client->rx_crc == CRC_RESIDUE", "1", "ignores damaged data"),
        ("client->link = RV_STATUS_WRONG_VERSION;", "", "stops on another version"),
        ("!decision->live", "0", "refuses bench data"),
        ("!decision->calibrated", "0", "refuses uncalibrated data"),
        ("decision->state == RV_STATE_BLIND", "0", "stops when vision is blind"),
        ("decision->controller_id != client->report.start_id", "0", "refuses data for another start"),
        ("room_mm -= decision->lens_to_wheel_mm;", "", "stops at the end of the clear distance"),
        ("client->barrier_ms = now_ms;\n            client", "client", "notices that vision restarted"),
        ("? offered_mm_s : client->crossing_speed_mm_s", "? 99 : 100", "crosses only as offered"),
        (
            "rv_signed(rv_get_u32(client->rx + RV_SEQUENCE_OFFSET) - client->decision.sequence) <= 0",
            "rv_get_u32(client->rx + RV_SEQUENCE_OFFSET) <= client->decision.sequence",
            "follows a sequence that wraps",
        ),
    ],
)
def test_each_defect_fails_its_own_rule(tool, altered_library, old, new, rule):
    tool("cc")
    assert next(iter(failures(Robot(CController(sources=altered_library(old, new)))))) == rule


def test_a_controller_that_never_moves_does_not_pass():
    class Parked(ReferenceController):
        def allowed_speed(self, now_ms, odometry_mm):
            return 0

    assert {"moves within the speed limit", "stops on silence"} <= failures(Robot(Parked())).keys()


def test_a_slow_clock_and_wheels_that_ignore_the_client_are_found():
    class SlowClock(Robot):
        def tick(self, data, now_s):
            return super().tick(data, 0.96 * now_s)

    class Runaway(ReferenceController):
        def report(self, now_ms, odometry_mm, speed_mm_s):
            return super().report(now_ms, odometry_mm, 50)

    assert list(failures(SlowClock(ReferenceController()))) == ["keeps time"]
    assert list(failures(Robot(Runaway()))) == ["stops its wheels when told"]


@pytest.mark.parametrize(("noise", "advice"), [(b"", "check TX"), (b"\xfe\0", "baud"), (frame(b"\x09"), "version 9")])
def test_a_board_that_is_not_understood_gets_advice(noise, advice):
    class Stranger:
        def tick(self, data, now_s):
            return [], noise

    (detail,) = failures(Stranger()).values()
    assert advice in detail


def test_the_command_will_not_start_unless_the_robot_is_off_the_wire(cli, virtual_port):
    assert "--off-the-wire" in cli.refusal("link", "check", virtual_port.path)
    assert virtual_port.read() == b""
