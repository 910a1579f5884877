"""Between step() and the serial link: a Decision becomes a message, and the controller's messages a RobotState."""

import math
from typing import cast

from firmware_bridge.layout import U16
from firmware_bridge.messages import LABEL, MAX_OBSTACLES, DecisionMessage, Label, ObstacleEntry
from firmware_bridge.session import ControllerView
from robot_vision.guidance.decision import CrossingOffer, Decision, Obstacle
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup

_NO_OFFER = CrossingOffer(0, "hold", 0, 0)


def decision_message(decision: Decision, setup: Setup, *, live: bool) -> DecisionMessage:
    """`live` is true only for the robot's own camera. Limits too large for their fields are cut down."""
    offer = decision.offer or _NO_OFFER
    return DecisionMessage(
        valid_ms=U16.clamp(decision.valid_ms),
        frame=U16.wrap(decision.frame),
        model_id=setup.model.id,
        live=live,
        calibrated=decision.calibrated,
        health=decision.health,
        state=decision.state,
        hint=decision.hint,
        insulator=decision.insulator,
        clear_mm=U16.clamp(decision.clear_mm),
        lens_to_wheel_mm=math.ceil(setup.settings.robot.lens_to_wheel_mm),
        max_speed_mm_s=U16.clamp(decision.max_speed_mm_s),
        offer_id=offer.id,
        offer_crossing=offer.crossing,
        offer_speed_mm_s=U16.clamp(offer.speed_mm_s),
        offer_travel_mm=U16.clamp(offer.travel_mm),
        obstacles=tuple(map(_entry, decision.obstacles[:MAX_OBSTACLES])),
    )


def robot_state(view: ControllerView, picture_age_s: float = 0.0) -> RobotState:
    """`view` comes from Session.view() or Link.view(), for the moment of the exposure."""
    return RobotState(
        odometry_mm=view.odometry_mm,
        speed_mm_s=view.speed_mm_s,
        start_id=view.start_id,
        crossing=view.phase,
        crossing_id=view.crossing_id,
        release_id=view.release_id,
        picture_age_s=picture_age_s,
    )


def _entry(obstacle: Obstacle) -> ObstacleEntry:
    label = cast(Label, obstacle.label) if obstacle.label in LABEL.values else "other"
    confidence_percent = round(100 * obstacle.confidence)
    return ObstacleEntry(obstacle.id, label, confidence_percent, U16.clamp(obstacle.range_mm), obstacle.crossing)
