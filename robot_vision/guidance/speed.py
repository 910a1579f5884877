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
    room_mm -= max(robot.speed_mm_s, 0) * robot.picture_age_s  # it may have been going faster than this limit
    if room_mm <= 0 or robot.picture_age_s >= valid_for_s:
        return 0
    lag_mm_s = settings.braking_mm_s2 * (valid_for_s + settings.reaction_ms / 1000)
    speed_mm_s = math.sqrt(lag_mm_s**2 + 2 * settings.braking_mm_s2 * room_mm) - lag_mm_s
    return int(min(speed_mm_s // _SPEED_STEP_MM_S * _SPEED_STEP_MM_S, settings.max_speed_mm_s))
