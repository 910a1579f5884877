import pytest

from firmware_bridge.controller import ReferenceController
from firmware_bridge.errors import BridgeError
from firmware_bridge.testing.peer import SimulatedPeer
from firmware_bridge.testing.player import play
from firmware_bridge.testing.robot import Robot
from firmware_bridge.testing.scenario import SCENARIO_FOLDER, load_scenario, scripted_message

STEP = "version: 1\nsteps:\n- name: a\n  seconds: 1\n  "


def test_both_clients_do_what_each_scenario_expects(link_scenario, make_controller):
    robot = Robot(make_controller(accept_bench=True))
    outcomes = list(play(link_scenario, SimulatedPeer(robot)))
    assert [outcome.name for outcome in outcomes if outcome.passed] == [step.name for step in link_scenario.steps]
    assert robot.allowed_mm_s == 0


def test_a_scenario_is_bench_data(reference_controller):
    robot = Robot(reference_controller)
    assert "opted in" in next(play(load_scenario("delay"), SimulatedPeer(robot))).detail
    assert robot.odometry_mm == 0


def test_a_controller_that_never_stops_fails():
    class Reckless(ReferenceController):
        def allowed_speed(self, now_ms, odometry_mm):
            return 100

    outcomes = play(load_scenario("delay"), SimulatedPeer(Robot(Reckless())))
    assert [outcome.name for outcome in outcomes if not outcome.passed] == ["500 ms late"]


def test_a_pair_of_values_runs_from_the_first_to_the_last():
    message = scripted_message({"clear_mm": [2000, 1000], "obstacles": [{"id": 1, "range_mm": [400, 800]}]}, 0.25)
    assert (message.clear_mm, message.obstacles[0].range_mm) == (1750, 500)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = (SCENARIO_FOLDER / "tower.yaml").read_text()
    (tmp_path / "tower.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_scenario(tmp_path / "tower.yaml") == load_scenario("tower")


def test_words_may_be_in_any_case(tmp_path):
    (tmp_path / "mine.yaml").write_text(STEP + "send: {hint: Slow}\n  expect: MOVING")
    (step,) = load_scenario(tmp_path / "mine.yaml").steps
    assert (scripted_message(step.send, 0).hint, step.expect) == ("slow", "moving")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file"),
        ("version: 2\nsteps: []", "version"),
        (STEP + "expekt: moving", "step 1, expekt"),
        (STEP + "send: {hint: go}", "hint must be one of"),
        (STEP + "send: {live: true}", "unknown key live"),
        (STEP + "send: {clear_mm: [5, 70000]}", "clear_mm must be"),
        (STEP + "send: {obstacles: [{label: damper}]}", "each with an id"),
        (STEP + "send: {obstacles: 3}", "each with an id"),
        (STEP + "seconds: 2", "repeats a key"),
        ("a: &a [1]\nb: *a", "line 2 has an alias"),
        ("steps: [", "not usable YAML"),
        pytest.param("- " * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 70_000, "limit of 64 KiB", id="large"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(BridgeError, match=cause):
        load_scenario(tmp_path / "mine.yaml")
