from dataclasses import replace

import numpy as np
import pytest

from robot_vision.guidance.memory import Memory
from robot_vision.guidance.ranging import fit_range
from robot_vision.perception.survey import Survey
from robot_vision.perception.wedge import Wedge
from tests.guidance.fakes import Run, seeing

TOWER = [("damper", 3000), ("suspension_clamp", 4200)]


def listed(decision):
    return [(obstacle.id, obstacle.label) for obstacle in decision.obstacles]


def test_obstacles_keep_their_ids_and_their_order():
    decisions = Run().drive(TOWER, 0, 2400)
    assert listed(decisions[10]) == [(1, "damper")]
    assert listed(decisions[-1]) == [(1, "damper"), (2, "suspension_clamp")]
    assert [o.range_mm for o in decisions[-1].obstacles] == pytest.approx([600 - 205, 1800], abs=20)


def test_a_near_thing_is_listed_from_the_first_frame_that_shows_it():
    run = Run()
    run.drive([], 0, 500)
    decision = run.see(seeing(("unknown", 1200)))
    assert (decision.state, listed(decision)) == ("obstacle", [(1, "unknown")])
    assert decision.clear_mm < 1200


@pytest.mark.parametrize(("presence", "state"), [(1.5, "clear"), (4.0, "obstacle")])
def test_on_wire_long_seen_bare_a_faint_glimpse_is_passed_over_but_a_landing_bird_is_not(presence, state):
    run, seen = Run(), seeing(("unknown", 500))
    run.drive([], 0, 1500)
    faint = replace(seen, bare=(0.5,) * len(seen.bare), sightings=(replace(seen.sightings[0], presence=presence),))
    assert run.see(faint, 1550).state == state


def test_wire_that_is_plainly_not_bare_is_not_clear_even_if_nothing_is_named():
    run, seen = Run(), seeing()
    run.drive([], 0, 500)
    assert run.see(replace(seen, bare=tuple(float(step < 1200) for step in seen.steps_mm))).clear_mm < 1200


def test_earlier_frames_do_not_vouch_for_wire_that_is_now_plainly_hidden():
    run, seen = Run(), seeing()
    run.drive([], 0, 1500)
    hidden = replace(seen, bare=(0.0,) * len(seen.bare))
    for here in range(1550, 2500, 50):
        assert run.see(hidden, here).clear_mm <= max(0, 1550 + seen.steps_mm[0] - here)


def test_a_wedge_with_no_bare_wire_and_no_obstacle_is_blind():
    decision = Run().see(replace(seeing(), bare=(0.3,) * len(seeing().bare)))
    assert (decision.state, decision.health) == ("blind", "no_wire")


def test_one_far_glimpse_does_not_slow_the_robot():
    run = Run()
    run.drive([], 0, 500)
    decisions = [run.see(seeing(("splice", 2600))), *run.drive([], 550, 1500)]
    assert {(d.state, d.clear_mm, d.hint) for d in decisions} == {("clear", 2000, "proceed")}


def test_an_obstacle_out_of_view_is_remembered_until_odometry_has_passed_it():
    run, line = Run(), [("splice", 2000)]
    near = run.drive(line, 0, 1850)[-1]
    assert listed(near) == [(1, "splice")] and not near.obstacles[0].in_view and near.clear_mm < 150
    assert run.drive(line, 1900, 2100)[-1].state == "clear"


def test_reversing_brings_a_passed_obstacle_back_under_its_id():
    run, line = Run(), [("splice", 2000)]
    run.drive(line, 0, 2500)
    back = run.drive(line, 2500, 1000)[-1]
    assert listed(back) == [(1, "splice")]
    assert back.obstacles[0].range_mm == pytest.approx(1000, abs=20)


def test_standing_still_does_not_make_a_range_seem_surer():
    run = Run()
    sigmas = [run.see(seeing(("splice", 1500))).obstacles[0].range_sigma_mm for _ in range(100)]
    assert sigmas[-1] == pytest.approx(sigmas[0], rel=0.05)


def test_known_obstacles_stay_listed_while_blind_and_over_a_controller_restart():
    run = Run()
    run.drive([("spacer", 2000)], 0, 500)
    run.see(Survey("dark"), 77_000, start_id=9)
    decision = [run.see(Survey("dark"), 77_100) for _ in range(50)][-1]
    assert (decision.state, decision.clear_mm, decision.max_speed_mm_s) == ("blind", 0, 0)
    assert decision.obstacles[0].range_mm == pytest.approx(1400, abs=20)


def test_a_thing_that_flies_off_is_dropped_once_the_wire_is_seen_bare():
    run = Run()
    run.drive([("unknown", 2000)], 0, 800)
    states = [run.see(seeing()).state for _ in range(15)]
    assert states[:3] == ["obstacle"] * 3 and states[-1] == "clear"


def test_a_spinning_wheel_does_not_carry_the_robot_past_what_it_still_sees():
    run = Run()
    for frame in range(60):
        decision = run.see(seeing(("splice", 1200)), 50.0 * frame)
        assert decision.state == "obstacle" and decision.clear_mm < 1200


@pytest.mark.parametrize("other", ["splice", "suspension_clamp", "damper"])
def test_doubt_between_a_dead_end_and_anything_else_is_unknown(other):
    decision = Run().drive([({other: 0.75, "tension_clamp": 0.25}, 2000)], 0, 1000)[-1]
    assert (decision.obstacles[0].label, decision.obstacles[0].crossing) == ("unknown", "hold")


def test_a_dead_end_close_behind_a_damper_is_not_taken_for_part_of_it():
    run = Run()
    run.drive([("damper", 3000), ("tension_clamp", 3600)], 0, 1500)
    run.drive([("damper", 3130), ("tension_clamp", 3590)], 1550, 2000)
    for here in range(2050, 2551, 50):
        seen = seeing(("damper", 3250 - here))
        hidden_behind = tuple(float(here + step < 3150) for step in seen.steps_mm)
        decision = run.see(replace(seen, bare=hidden_behind), here)
    assert [label for _, label in listed(decision)] == ["damper", "tension_clamp"]


def test_a_faint_nose_limits_the_bare_wire_even_after_it_has_left_the_picture():
    run, nose_mm = Run(), 2400
    for here in range(0, 2301, 50):
        seen = seeing(("tension_clamp", 3000 - here))
        bare = [min(b, 0.4) if here + step > nose_mm else b for step, b in zip(seen.steps_mm, seen.bare, strict=True)]
        sleeve_fills_view = nose_mm - here < 450
        decision = run.see(seen if sleeve_fills_view else replace(seen, bare=tuple(bare)), here)
        assert here < 1300 or decision.clear_mm < nose_mm - here + 50


def test_growth_over_odometry_removes_most_of_a_steady_error():
    positions = np.arange(0, 2001, 100.0)
    seen_mm = 13_700 / (13_700 / (3000 - positions) * 0.92 - 0.8)  # placed too far, on a wire measured too thin
    range_mm, sigma_mm = fit_range(np.column_stack([positions, seen_mm]), 2000.0, 13_700.0)
    assert abs(range_mm - 1000) < min(0.5 * abs(seen_mm[-1] - 1000), 2 * sigma_mm)


def test_a_knocked_mount_is_blind_until_it_is_put_back():
    run = Run()
    run.drive([], 0, 3000)
    assert run.drive([], 3000, 4500, wedge=Wedge(320, 300, -1.5708, 0.085))[-1].health == "mount_moved"
    assert run.drive([], 4500, 5500)[-1].state == "clear"


def test_memory_survives_being_stored():
    run = Run()
    run.drive(TOWER, 0, 2450)
    assert run.memory.handshake.offer and Memory.from_json(run.memory.to_json()) == run.memory
