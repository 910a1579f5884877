"""A robot on the wire: brakes that lag, a slope, and a wheel that slips."""

from collections import deque

import numpy as np

from robot_vision.settings.line import RobotSettings
from robot_vision.simulation.scenes import Sag

TICK_MS = 10
_DRIVE_MM_S2 = 700.0
_STEEPEST = 0.15  # the downhill slope on which the brakes only just meet the robot's stated figure


class Robot:
    def __init__(self, settings: RobotSettings, sag: Sag, position_mm: float, seed: int) -> None:
        self.position_mm, self.speed_mm_s, self.odometry_mm = position_mm, 0.0, 0.0
        self._settings, self._sag, self._rng = settings, sag, np.random.default_rng([seed, 4])
        self._commands_mm_s = deque([0.0] * round(settings.reaction_ms / TICK_MS))
        self._wheel_error, self._greasiness = self._rng.normal(0, 0.01), self._rng.uniform(0, 0.7)
        self._slope, self._slope_at_mm, self._spin_ticks = sag.slope(position_mm), position_mm, 0

    @property
    def front_mm(self) -> float:
        return self.position_mm + max(self._settings.lens_to_wheel_mm, 0)

    def tick(self, command_mm_s: float) -> None:
        if abs(self.position_mm - self._slope_at_mm) > 100:
            self._slope, self._slope_at_mm = self._sag.slope(self.position_mm), self.position_mm
        self._commands_mm_s.append(command_mm_s)
        tick_s, wanted_mm_s = TICK_MS / 1000, self._commands_mm_s.popleft() - self.speed_mm_s
        braking_mm_s2 = self._settings.braking_mm_s2 * (1 + max(0, _STEEPEST + self._slope))
        self.speed_mm_s += min(max(wanted_mm_s, -braking_mm_s2 * tick_s), _DRIVE_MM_S2 * (1 - self._slope) * tick_s)
        travel_mm = self.speed_mm_s * tick_s
        self._spin_ticks = 25 if self._rng.random() < 0.002 * self._greasiness else max(0, self._spin_ticks - 1)
        # The wheel spins uphill and now and then in a burst, and skids under the brakes.
        slip = self._greasiness * (max(self._slope, 0) - 0.05 * (wanted_mm_s < -20)) + 0.3 * bool(self._spin_ticks)
        self.position_mm += travel_mm
        self.odometry_mm += travel_mm * (1 + self._wheel_error + slip)
