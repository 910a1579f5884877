"""Our wire as it appears: a wedge whose point is where the wire would vanish."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Reach = TypeVar("Reach", float, np.ndarray)


@dataclass(frozen=True, slots=True)
class Wedge:
    """A place on the wire is given by its reach: its distance in pixels from the apex, so large means near."""

    apex_x_px: float
    apex_y_px: float
    bearing_rad: float  # from the apex toward the near wire: 0 is right, pi/2 down
    taper: float  # half width over reach

    @property
    def apex_px(self) -> tuple[float, float]:
        return self.apex_x_px, self.apex_y_px

    def moved_back(self, back_px: float, taper: float) -> "Wedge":
        """On the same axis, with its apex this much farther off."""
        return Wedge(*self.points_px(-back_px), self.bearing_rad, taper)

    def points_px(self, reach_px: Reach, side: float = 0.0) -> tuple[Reach, Reach]:
        """Columns and rows of the axis or, with `side` -1 or 1, of an edge."""
        cos, sin, out = math.cos(self.bearing_rad), math.sin(self.bearing_rad), side * self.taper
        return self.apex_x_px + reach_px * (cos - out * sin), self.apex_y_px + reach_px * (sin + out * cos)

    def reach_px(self, x_px: float, y_px: float) -> float:
        cos, sin = math.cos(self.bearing_rad), math.sin(self.bearing_rad)
        return float((x_px - self.apex_x_px) * cos + (y_px - self.apex_y_px) * sin)

    def toward(self, other: "Wedge", share: float) -> "Wedge":
        x_px, y_px = (old + share * (new - old) for old, new in zip(self.apex_px, other.apex_px, strict=True))
        return Wedge(x_px, y_px, other.bearing_rad, other.taper)

    def border_px(self, shape: tuple[int, ...]) -> float:
        """The reach at which the axis leaves a picture."""
        cos, sin = math.cos(self.bearing_rad), math.sin(self.bearing_rad)
        across = shape[1] - 1 - self.apex_x_px if cos > 0 else self.apex_x_px
        down = shape[0] - 1 - self.apex_y_px if sin > 0 else self.apex_y_px
        return min(across / max(abs(cos), 1e-9), down / max(abs(sin), 1e-9))
