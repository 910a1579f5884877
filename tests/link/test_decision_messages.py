from dataclasses import replace
from typing import get_args

from firmware_bridge import messages
from firmware_bridge.framing import Decoder, encode
from firmware_bridge.session import ControllerView
from robot_vision.guidance import decision
from robot_vision.guidance.decision import CrossingOffer, Decision, Obstacle
from robot_vision.guidance.messages import decision_message, robot_state
from robot_vision.guidance.robot_state import CrossingPhase, RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.models.model_file import Model
from robot_vision.perception.health import Health
from robot_vision.settings.line import Crossing
from robot_vision.settings.schema import Settings

SETUP = Setup(Settings.model_validate({"robot": {"lens_to_wheel_mm": 80.2}}), Model({}))


def test_the_wire_has_a_code_for_everything_that_a_decision_can_say():
    ours = (decision.State, decision.Hint, Health, Crossing, CrossingPhase)
    wire = (messages.State, messages.Hint, messages.Health, messages.Crossing, messages.Phase)
    assert [set(get_args(words)) for words in ours] == [set(get_args(words)) for words in wire]


def test_a_decision_crosses_the_wire_with_its_nearest_obstacles():
    damper = Obstacle(1, "damper", 0.974, 420, 10, "step_over", (0, 0, 1, 1))
    nest = replace(damper, id=2, label="bird's nest", range_mm=70_000, crossing="roll_over")
    made = Decision(
        65537, 0.0, "", "obstacle", hint="cross", clear_mm=300, calibrated=True,
        offer=CrossingOffer(1, "step_over", 150, 900), obstacles=(replace(damper, range_mm=-5), nest, damper, damper),
    )  # fmt: skip
    (got,) = Decoder().feed(encode(decision_message(made, SETUP, live=False)))
    assert (got.frame, got.live, got.calibrated, got.lens_to_wheel_mm) == (1, False, True, 81)
    assert (got.offer_id, got.offer_speed_mm_s, got.offer_travel_mm, got.model_id) == (1, 150, 900, SETUP.model.id)
    assert got.obstacles == (
        messages.ObstacleEntry(1, "damper", 97, 0, "step_over"),
        messages.ObstacleEntry(2, "other", 97, 65535, "roll_over"),
        messages.ObstacleEntry(1, "damper", 97, 420, "step_over"),
    )


def test_the_controllers_view_becomes_the_robots_state():
    assert robot_state(ControllerView()) == RobotState()
    assert robot_state(ControllerView(7, 12.5, -40, "done", 3, 4), 0.03) == RobotState(
        odometry_mm=12.5, speed_mm_s=-40, start_id=7, crossing="done", crossing_id=3, release_id=4, picture_age_s=0.03
    )
