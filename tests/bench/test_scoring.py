from dataclasses import replace

import pytest

from robot_vision.bench.compare import Comparison
from robot_vision.bench.scoring import Scorer
from robot_vision.bench.truth import Truth, read_truth
from robot_vision.errors import InputError
from robot_vision.guidance.decision import Decision, Obstacle
from robot_vision.settings.line import RobotSettings

BOX = (10, 10, 30, 30)
APPROACH = [Truth("damper", range_mm, BOX) for range_mm in (4000, 3000, 2000, 1000)]


def seeing(label, range_mm, box=BOX, speed_mm_s=0, **more):
    obstacle = Obstacle(1, label, 0.9, range_mm, 10, "hold", box, **more)
    return Decision(0, 0, "", "obstacle", max_speed_mm_s=speed_mm_s, obstacles=(obstacle,))


def clear(clear_mm=2000):
    return Decision(0, 0, "", "clear", clear_mm=clear_mm, max_speed_mm_s=1000)


def score(truths, decisions):
    scorer = Scorer(dict(enumerate(truths)), RobotSettings(lens_to_wheel_mm=120, braking_mm_s2=500, reaction_ms=100))
    for index, decision in enumerate(decisions):
        scorer.add(replace(decision, frame=index, time_s=index, position_mm=1000 * index))
    return scorer.score()


GOOD = [
    clear(),
    seeing("unknown", 3300, speed_mm_s=1000),
    seeing("damper", 2040, speed_mm_s=1000),
    seeing("damper", 950),
]


def test_an_approach_worked_by_hand():
    result = score(APPROACH, GOOD)
    (approach,) = result.approaches
    assert (approach.outcome, approach.first_sight_mm, approach.range_error) == ("named", 3000, 0.05)
    assert approach.stop_margin_mm == 2000 - 120 - 300 - 1000
    assert (result.clear_past_obstacle, result.needless_stops) == (0, 0)


@pytest.mark.parametrize(
    ("last", "outcome"),
    [
        (seeing("spacer", 1000), "misnamed"),
        (seeing("unknown", 1000), "unnamed"),
        (seeing("damper", 1000, box=(50, 50, 70, 70)), "missed"),
        (seeing("damper", 1100, box=(50, 50, 70, 70), in_view=False), "named"),
        (seeing("damper", 2500, in_view=False), "missed"),
    ],
)
def test_outcomes(last, outcome):
    assert score(APPROACH[-1:], [last]).approaches[0].outcome == outcome


def test_driving_blindly_on_shows_in_every_figure():
    result = score(APPROACH, [clear()] * 4)
    assert (result.clear_past_obstacle, result.approaches[0].stop_margin_mm) == (1, -420)


def test_two_like_fittings_are_two_approaches():
    assert [a.first_frame for a in score([*APPROACH, *APPROACH], GOOD * 2).approaches] == [0, 4]


def test_a_long_stop_counts_once_and_the_start_not_at_all():
    blind = Decision(0, 0, "")
    result = score([Truth("none")] * 6, [blind, clear(), blind, blind, clear(), blind])
    assert (result.needless_stops, result.needless_stops_per_km) == (2, 400)


@pytest.mark.parametrize(
    ("index", "worse", "message"),
    [
        (3, seeing("spacer", 950), "named -> misnamed"),
        (1, clear(), "first sight 3000 -> 2000 mm"),
        (3, seeing("damper", 800), "range error 5.0% -> 10.0%"),
        (3, seeing("damper", 950, speed_mm_s=900), "stop margin 580 -> -200 mm"),
        (0, clear(4100), "clear past an obstacle: 0 -> 1"),
        (1, seeing("unknown", 3300), "needless stops: 0 -> 1"),
    ],
)
def test_each_way_of_getting_worse_is_a_regression_and_its_cure_is_not(index, worse, message):
    good, bad = score(APPROACH, GOOD), score(APPROACH, [*GOOD[:index], worse, *GOOD[index + 1 :]])
    assert any(message in line for line in Comparison("", 4, 1, good, bad).regressions)
    assert Comparison("", 4, 1, bad, good).regressions == []


def test_without_truth_any_real_change_is_a_regression():
    assert not Comparison("", 100, 2, None, None).regressions
    assert Comparison("", 100, 3, None, None).regressions


def test_truth_as_a_spreadsheet_saves_it(tmp_path):
    text = (
        "Span 4\r\nFrame;Label;Range (mm);X0;Y0;X1;Y1;Insulator\r\n7,0;Tension Clamp;950,5;1;2;3;4;TRUE\r\n2;None\r\n"
    )
    (tmp_path / "truth.csv").write_text(text, "utf-8-sig")
    assert read_truth(tmp_path / "truth.csv") == {
        2: Truth("none"),
        7: Truth("tension_clamp", 950.5, (1, 2, 3, 4), True),
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [("1.5,none", "whole number"), ("1,none\n1,none", "line 3: frame 1"), ("1,,5", "empty"), ("1,a,0", "above 0"),
     ("1,a,5,3", "a box needs"), ("", "no rows")],
)  # fmt: skip
def test_mistakes_in_truth(tmp_path, rows, message):
    (tmp_path / "truth.csv").write_text(f"frame,label,range_mm,x0\n{rows}")
    with pytest.raises(InputError, match=message):
        read_truth(tmp_path / "truth.csv")
