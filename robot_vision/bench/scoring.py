"""Scoring decisions against ground truth, one approach at a time. docs/replay.md defines each figure."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from statistics import median
from typing import Any, Literal

import numpy as np

from robot_vision.bench.truth import BARE, Truth
from robot_vision.errors import InputError
from robot_vision.guidance.decision import Decision, Obstacle
from robot_vision.perception.scan_boxes import overlaps
from robot_vision.settings.line import RobotSettings
from robot_vision.tables import identifier

OPEN_WIRE_MM = 2500  # with nothing nearer than this, there is no need to stand still
SETTLING_S = 0.5  # the robot starts at rest, so its first frames hold no stop
NEXT_FITTING_MM = 300  # a range that leaps up by more than this is another fitting's
_LEAST_OVERLAP = 0.1

Outcome = Literal["named", "unnamed", "misnamed", "missed"]


@dataclass(frozen=True)
class Approach:
    first_frame: int
    last_frame: int
    label: str
    named_as: str | None
    outcome: Outcome
    first_sight_mm: int | None
    range_error: float | None
    stop_margin_mm: int | None


@dataclass(frozen=True)
class Score:
    frames: int
    approaches: tuple[Approach, ...]
    clear_past_obstacle: int
    wrong_insulator: int
    needless_stops: int
    travelled_mm: int

    @property
    def needless_stops_per_km(self) -> float | None:
        return round(1e6 * self.needless_stops / self.travelled_mm, 1) if self.travelled_mm else None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"needless_stops_per_km": self.needless_stops_per_km}


@dataclass
class _Tally:
    label: str
    first_frame: int
    last_frame: int = 0
    named_as: str | None = None
    first_sight_mm: float | None = None
    errors: list[float] = field(default_factory=list)
    margins_mm: list[float] = field(default_factory=list)

    def approach(self) -> Approach:
        outcomes: dict[str | None, Outcome] = {None: "missed", "unknown": "unnamed", self.label: "named"}
        return Approach(
            self.first_frame,
            self.last_frame,
            self.label,
            self.named_as,
            outcomes.get(self.named_as, "misnamed"),
            None if self.first_sight_mm is None else round(self.first_sight_mm),
            round(median(self.errors), 4) if self.errors else None,
            round(min(self.margins_mm)) if self.margins_mm else None,
        )


class Scorer:
    def __init__(self, truths: Mapping[int, Truth], robot: RobotSettings) -> None:
        self._truths, self._robot = truths, robot
        self._starts = _approach_starts(truths)
        self._tallies: dict[int, _Tally] = {}
        self._frames = self._clear_past = self._wrong_insulator = self._needless_stops = 0
        self._odometry_mm = self._closed_in_mm = 0.0
        self._first_s: float | None = None
        self._last: tuple[Decision, Truth] | None = None
        self._is_stopped = False

    def add(self, decision: Decision) -> None:
        if self._first_s is None:
            self._first_s = decision.time_s
        truth = self._truths.get(decision.frame)
        if truth is None:
            return
        self._frames += 1
        self._wrong_insulator += truth.insulator is not None and truth.insulator != decision.insulator
        if decision.time_s - self._first_s >= SETTLING_S:
            self._count_stop(decision, truth)
        self._count_travel(decision, truth)
        if truth.label != BARE:
            self._follow_approach(decision, truth)

    def score(self) -> Score:
        if not self._frames:
            raise InputError("the truth table has no row for any frame that was played")
        approaches = tuple(tally.approach() for tally in self._tallies.values())
        travelled_mm = round(self._odometry_mm or self._closed_in_mm)
        return Score(
            self._frames, approaches, self._clear_past, self._wrong_insulator, self._needless_stops, travelled_mm
        )

    def _count_stop(self, decision: Decision, truth: Truth) -> None:
        is_stopped = decision.max_speed_mm_s == 0
        is_open = truth.label == BARE or (truth.range_mm or 0) > OPEN_WIRE_MM
        self._needless_stops += is_stopped and is_open and not self._is_stopped
        self._is_stopped = is_stopped

    def _count_travel(self, decision: Decision, truth: Truth) -> None:
        if self._last:
            last_decision, last_truth = self._last
            self._odometry_mm += abs(decision.position_mm - last_decision.position_mm)
            if last_truth.range_mm and truth.range_mm:
                self._closed_in_mm += max(last_truth.range_mm - truth.range_mm, 0)
        self._last = decision, truth

    def _follow_approach(self, decision: Decision, truth: Truth) -> None:
        tally = self._tallies.setdefault(self._starts[decision.frame], _Tally(truth.label, decision.frame))
        tally.last_frame = decision.frame
        found = next((obstacle for obstacle in decision.obstacles if _matches(obstacle, truth)), None)
        if found:
            tally.named_as = identifier(found.label)
            tally.first_sight_mm = tally.first_sight_mm or truth.range_mm
        if truth.range_mm is None:
            self._clear_past += decision.state == "clear"
            return
        self._clear_past += decision.clear_mm > truth.range_mm
        if found:
            tally.errors.append(abs(found.range_mm / truth.range_mm - 1))
        if speed_mm_s := decision.max_speed_mm_s:
            robot = self._robot
            delay_s = (decision.valid_ms + robot.reaction_ms) / 1000
            stopping_mm = speed_mm_s * delay_s + speed_mm_s**2 / (2 * robot.braking_mm_s2)
            tally.margins_mm.append(truth.range_mm - robot.lens_to_wheel_mm - stopping_mm)


def _approach_starts(truths: Mapping[int, Truth]) -> dict[int, int]:
    """For each frame, the first frame that has the same thing ahead."""
    starts, start, last = {}, 0, None
    for frame, truth in sorted(truths.items()):
        if last is None or last.label != truth.label or _leaps(last.range_mm, truth.range_mm):
            start = frame
        starts[frame], last = start, truth
    return starts


def _leaps(before_mm: float | None, after_mm: float | None) -> bool:
    return before_mm is not None and after_mm is not None and after_mm > before_mm + NEXT_FITTING_MM


def _matches(obstacle: Obstacle, truth: Truth) -> bool:
    """By the box where both have a fresh one, or else by the range."""
    if truth.box and obstacle.in_view:
        return overlaps(np.array(obstacle.box), np.array(truth.box)).item() >= _LEAST_OVERLAP
    if truth.range_mm is None:
        return obstacle.in_view
    return abs(obstacle.range_mm - truth.range_mm) <= 0.25 * truth.range_mm + 100
