"""One start of the controller as vision has heard it: its clock and odometry at any recent moment."""

import math
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from itertools import takewhile

from firmware_bridge.layout import I32
from firmware_bridge.messages import SILENCE_MS, ControllerMessage

CLOCK_TOLERANCE = 0.02  # an STM32's internal oscillator is good to about 1 %, a ceramic resonator to 0.5 %
_CLOCK_WINDOW_S = 0.5
_KEPT = 256  # over ten seconds of reports


@dataclass(frozen=True, slots=True)
class Report:
    message: ControllerMessage
    arrived_s: float
    clock_ms: int  # unwrapped
    odometry_mm: int  # unwrapped


class History:
    def __init__(self, first: ControllerMessage, now_s: float) -> None:
        self._reports = deque([Report(first, now_s, first.clock_ms, first.odometry_mm)], maxlen=_KEPT)

    @property
    def newest(self) -> Report:
        return self._reports[-1]

    def is_followed_by(self, message: ControllerMessage) -> bool:
        last = self.newest.message
        return (
            message.start_id == last.start_id
            and I32.wrap(message.sequence - last.sequence) > 0
            and I32.wrap(message.clock_ms - last.clock_ms) >= 0
        )

    def add(self, message: ControllerMessage, now_s: float) -> None:
        last = self.newest
        clock_ms = last.clock_ms + I32.wrap(message.clock_ms - last.clock_ms)
        odometry_mm = last.odometry_mm + I32.wrap(message.odometry_mm - last.odometry_mm)
        self._reports.append(Report(message, now_s, clock_ms, odometry_mm))

    def is_silent(self, now_s: float) -> bool:
        return now_s - self.newest.arrived_s >= SILENCE_MS / 1000

    def clock_at(self, time_s: float) -> int:
        """A lower bound, so that a picture never seems younger than it is.

        A report arrives after it was stamped, so each gives such a bound, and the least delayed gives the best.
        """
        since_s = self.newest.arrived_s - _CLOCK_WINDOW_S
        recent = takewhile(lambda report: report.arrived_s >= since_s, reversed(self._reports))
        gaps = ((report.clock_ms, 1000 * (time_s - report.arrived_s)) for report in recent)
        return max(clock_ms + math.floor(gap_ms - CLOCK_TOLERANCE * abs(gap_ms)) for clock_ms, gap_ms in gaps)

    def around(self, clock_ms: int) -> tuple[Report, Report]:
        """The reports on either side of a moment; the same one twice beyond either end."""
        after = bisect_right(self._reports, clock_ms, key=lambda report: report.clock_ms)
        return self._reports[max(after - 1, 0)], self._reports[min(after, len(self._reports) - 1)]

    def odometry_at(self, clock_ms: int) -> float | None:
        """None when no report is near enough in time to tell."""
        before, after = self.around(clock_ms)
        if min(abs(clock_ms - before.clock_ms), abs(clock_ms - after.clock_ms)) > SILENCE_MS:
            return None
        if before is after:
            return before.odometry_mm + before.message.velocity_mm_s * (clock_ms - before.clock_ms) / 1000
        share = (clock_ms - before.clock_ms) / (after.clock_ms - before.clock_ms)
        return before.odometry_mm + share * (after.odometry_mm - before.odometry_mm)
