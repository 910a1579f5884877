"""What step() is told about the robot."""

from dataclasses import dataclass
from typing import Literal

CrossingPhase = Literal["none", "active", "done"]


@dataclass(frozen=True, slots=True)
class RobotState:
    odometry_mm: float | None = None  # signed and unwrapped, at the moment of the picture; None when unknown
    speed_mm_s: float = 0.0  # negative when reversing
    start_id: int = 0  # changes when the controller restarts, and with it the odometry's zero
    crossing: CrossingPhase = "none"
    crossing_id: int = 0  # the obstacle that `crossing` speaks of
    release_id: int = 0  # the obstacle whose hold an operator has released; 0 for none
    picture_age_s: float = 0.0  # measured, from exposure until the decision is expected on the line
