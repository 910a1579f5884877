"""The speed limit."""

import math

from robot_vision.guidance.robot_state import RobotState
from robot_vision.settings.line import RobotSettings

MAX_VALID_S = 0.7
_MIN_VALID_S = 0.15
_LINE_DELAY_S = 0.04
_SPEED_STEP_MM_S = 10


def valid_s(picture_age_s: float, frame_interval_s: float) -> float:
    """How old the picture may get before the controller stops: long enough to bridge one lost frame."""
    return min(max(picture_age_s + 2 * frame_interval_s + _LINE_DELAY_S, _MIN_VALID_S), MAX_VALID_S)


def speed_limit_mm_s(room_mm: float, valid_for_s: float, robot: RobotState, settings: RobotSettings) -> int:
    """The most at which the robot can run until the decision expires, react, and still brake within `room_mm`."""
    if robot.picture_age_s >= valid_for_s:
        return 0
    reaction_s, braking_mm_s2 = settings.reaction_ms / 1000, settings.braking_mm_s2
    steady_mm_s = _stoppable_mm_s(room_mm, valid_for_s + reaction_s, braking_mm_s2)
    # A robot that is still faster than its limit covers more wire before the decision expires.
    slowing_mm_s = _stoppable_mm_s(room_mm - max(robot.speed_mm_s, 0) * valid_for_s, reaction_s, braking_mm_s2)
    return int(min(min(steady_mm_s, slowing_mm_s) // _SPEED_STEP_MM_S * _SPEED_STEP_MM_S, settings.max_speed_mm_s))


def _stoppable_mm_s(room_mm: float, delay_s: float, braking_mm_s2: float) -> float:
    lag_mm_s = braking_mm_s2 * delay_s
    return math.sqrt(lag_mm_s**2 + 2 * braking_mm_s2 * max(room_mm, 0)) - lag_mm_s
