from itertools import groupby

import pytest

from robot_vision.guidance.step import step_without_picture
from robot_vision.perception.survey import Survey
from tests.guidance.fakes import Run, seeing


def arrive(run, line, start_mm=0, **view):
    """Drive for as long as it is allowed."""
    decisions = run.drive(line, start_mm, start_mm, **view)
    while decisions[-1].max_speed_mm_s:
        start_mm += 25
        decisions += run.drive(line, start_mm, start_mm, **view)
    return decisions, start_mm


@pytest.mark.parametrize(
    ("label", "crossing"),
    [
        ("splice", "roll_over"),
        ("suspension_clamp", "step_over"),
        ("tension_clamp", "dead_end"),
        ("spacer", "step_over"),
    ],
)
def test_an_approach_goes_proceed_slow_cross_without_flicker(label, crossing):
    decisions, _ = arrive(Run(), [(label, 5000)])
    assert [hint for hint, _ in groupby(d.hint for d in decisions[3:])] == ["proceed", "slow", "cross"]
    offer = decisions[-1].offer
    assert (offer.id, offer.crossing, offer.travel_mm == 0) == (1, crossing, crossing == "dead_end")


def test_the_settings_choose_crossing_and_standoff():
    run = Run(crossings={"splice": {"crossing": "step_over", "standoff_mm": 800}})
    decisions, position_mm = arrive(run, [("splice", 4000)])
    assert decisions[-1].offer.crossing == "step_over"
    assert 4000 - position_mm - 120 == pytest.approx(800, abs=50)


def test_an_insulator_with_no_named_clamp_is_a_hold():
    last = arrive(Run(), [("splice", 3000)], string=0.99)[0][-1]
    assert (last.insulator, last.hint, last.obstacles[0].crossing) == (True, "stop", "hold")


def test_an_operator_can_release_a_hold_and_that_is_logged():
    run, line = Run(), [("unknown", 3000)]
    decisions, position_mm = arrive(run, line)
    assert (decisions[-1].hint, decisions[-1].offer) == ("stop", None)
    released = run.see(seeing(("unknown", 3000 - position_mm)), release_id=1)
    assert (released.hint, released.offer.crossing) == ("cross", "step_over")
    assert released.events == ("an operator released the hold at unknown 1",)


def test_releasing_what_may_be_a_dead_end_grants_no_travel():
    run, doubtful = Run(), {"splice": 0.6, "tension_clamp": 0.4}
    _, position_mm = arrive(run, [(doubtful, 3000)])
    offer = run.see(seeing((doubtful, 3000 - position_mm)), release_id=1).offer
    assert (offer.crossing, offer.travel_mm) == ("dead_end", 0)


def test_one_look_is_not_enough_to_cross_on():
    run = Run()
    assert [run.see(seeing(("marker_ball", 560))).hint for _ in range(2)] == ["stop", "cross"]


def test_a_thing_first_seen_from_right_in_front_is_held():
    run = Run()
    decision = [run.see(seeing(("splice", 380))) for _ in range(10)][-1]
    assert (decision.hint, decision.obstacles[0].crossing) == ("stop", "hold")


def test_a_crossing_stays_put_and_the_clamp_behind_is_met_next():
    run, line = Run(), [("damper", 3205), ("suspension_clamp", 4200)]
    decisions, position_mm = arrive(run, line)
    offer = decisions[-1].offer
    for share in range(11):
        seen = Survey("no_wire") if share % 2 else seeing(("unknown", 340))
        at_mm = position_mm + offer.travel_mm * share / 10
        during = run.see(seen if share < 6 else Survey("blurred"), at_mm, crossing="active", crossing_id=offer.id)
        assert (during.hint, during.offer, during.max_speed_mm_s) == ("cross", offer, 0)
    assert run.see(Survey("blurred"), crossing="done").hint == "stop"  # going on needs fresh evidence
    after, _ = arrive(run, line, round(at_mm))
    assert {tuple(o.label for o in d.obstacles) for d in after} == {("suspension_clamp",)}
    assert after[-1].offer.id == 2


def test_a_crossing_never_reaches_the_next_obstacle():
    decisions, position_mm = arrive(Run(), [("splice", 3000), ("spacer", 3700)])
    assert position_mm + 120 + decisions[-1].offer.travel_mm < 3700


def test_saying_done_without_moving_does_not_clear_a_dead_end():
    run = Run()
    _, position_mm = arrive(run, [("tension_clamp", 3000)])
    run.see(seeing(("tension_clamp", 3000 - position_mm)), crossing="active", crossing_id=1)
    after = [run.see(seeing(("tension_clamp", 3000 - position_mm)), crossing="done") for _ in range(5)]
    assert all(d.max_speed_mm_s == 0 and d.obstacles[0].label == "tension_clamp" for d in after)


def test_a_dead_camera_stops_a_crossing_until_pictures_return():
    run = Run()
    offer = arrive(run, [("splice", 3000)])[0][-1].offer
    run.see(seeing(), crossing="active", crossing_id=offer.id)
    decision, run.memory = step_without_picture(run.setup, run.memory, 0, 99.0, run.robot, "stuck")
    assert (decision.hint, decision.offer) == ("stop", None)
    assert run.see(Survey("frozen")).offer is None
    assert run.see(seeing()).offer == offer


def test_weak_brakes_and_old_pictures_lower_the_limit():
    def limit_mm_s(age_s=0.0, **robot):
        run = Run(robot={"max_speed_mm_s": 5000, **robot})
        return [run.see(seeing(), picture_age_s=age_s) for _ in range(5)][-1].max_speed_mm_s

    assert limit_mm_s() > limit_mm_s(age_s=0.3) > limit_mm_s(braking_mm_s2=100) > limit_mm_s(age_s=1) == 0
