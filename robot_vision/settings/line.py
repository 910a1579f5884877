"""Settings that shape a decision: the wire, the robot, and how each fitting is crossed."""

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from robot_vision.settings.section import Section

Crossing = Literal["roll_over", "step_over", "dead_end", "hold"]


class ConductorSettings(Section):
    """The wire as seen from the lens. Unset values are estimated from the picture, and the run is uncalibrated."""

    diameter_mm: float | None = Field(None, ge=4, le=80)
    right_mm: float | None = Field(None, ge=-1000, le=1000)
    up_mm: float | None = Field(None, ge=-1000, le=1000)

    @model_validator(mode="after")
    def _lens_is_outside_the_wire(self) -> Self:
        offset_mm = self.offset_mm
        if offset_mm is not None and math.hypot(*offset_mm) < 1.5 * (self.diameter_mm or 4):
            raise ValueError("right_mm and up_mm must put the lens at least 1.5 diameters from the wire's axis")
        return self

    @property
    def offset_mm(self) -> tuple[float, float] | None:
        return None if self.right_mm is None or self.up_mm is None else (self.right_mm, self.up_mm)


class RobotSettings(Section):
    """The first three defaults serve replay only: the service allows no motion until they are set."""

    lens_to_wheel_mm: float = Field(120, ge=-1000, le=1000)
    braking_mm_s2: float = Field(500, gt=0, le=20_000)
    reaction_ms: float = Field(100, ge=0, le=5000)
    max_speed_mm_s: float = Field(1000, gt=0, le=5000)


class RangeSettings(Section):
    """A correction found by `calibrate range`: true range = scale x measured range + offset."""

    scale: float = Field(1, ge=0.2, le=5)
    offset_mm: float = Field(0, ge=-1000, le=1000)


class CrossingRule(Section):
    crossing: Crossing
    standoff_mm: float = Field(300, ge=100, le=1500)  # from the leading wheel to the fitting's nearest point
    length_mm: float = Field(600, ge=0, le=5000)  # how far past that point the leading wheel may go
    speed_mm_s: float = Field(150, gt=0, le=1000)


DEFAULT_CROSSINGS = {
    "damper": CrossingRule(crossing="roll_over", standoff_mm=250, length_mm=620, speed_mm_s=250),
    "splice": CrossingRule(crossing="roll_over", standoff_mm=250, length_mm=980, speed_mm_s=300),
    "spacer": CrossingRule(crossing="step_over", length_mm=250),
    "suspension_clamp": CrossingRule(crossing="step_over", length_mm=420),
    "marker_ball": CrossingRule(crossing="step_over", standoff_mm=400, length_mm=1060),
    "tension_clamp": CrossingRule(crossing="dead_end", standoff_mm=400),
    "unknown": CrossingRule(crossing="hold", standoff_mm=400),
}
