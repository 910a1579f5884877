"""A run's figures over time, in a bounded number of columns."""

from collections import Counter
from typing import Any, NamedTuple

from robot_vision.recording.reader import RecordedCycle

MAX_COLUMNS = 8192
# Each band's words, from harmless to grave.
BANDS = {"state": ("clear", "obstacle", "blind"), "hint": ("proceed", "slow", "cross", "stop"), "link": ("up", "down")}


class Column(NamedTuple):
    """The worst of the frames in it, so that one blind frame in an hour still shows. None: not recorded."""

    start_s: float
    end_s: float
    state: int
    hint: int
    link: int | None
    range_mm: int | None
    clear_mm: int
    limit_mm_s: int
    speed_mm_s: int | None
    latency_ms: float | None


_WORST = (min, max, max, max, max, min, min, min, max, max)


def link_is_up(cycle: RecordedCycle) -> bool | None:
    # After a semicolon the service says why it allows no motion.
    return cycle.link.partition(";")[0] == "up" if cycle.link else None


class Timeline:
    def __init__(self) -> None:
        self.states: Counter[str] = Counter()
        self.lost_pictures = self.uncalibrated = 0
        self.travelled_mm: int | None = None
        self._position_mm: int | None = None
        self._columns: dict[int, Column] = {}
        self._column_s = 0.001

    def add(self, cycle: RecordedCycle, time_s: float) -> None:
        decision, is_up, has_odometry = cycle.decision, link_is_up(cycle), cycle.robot.odometry_mm is not None
        self.states[decision.state] += 1
        self.lost_pictures += cycle.picture_lost
        self.uncalibrated += not decision.calibrated
        if has_odometry:
            step_mm = 0 if self._position_mm is None else abs(decision.position_mm - self._position_mm)
            self.travelled_mm, self._position_mm = (self.travelled_mm or 0) + step_mm, decision.position_mm
        self._put(
            Column(
                start_s=round(time_s, 3),
                end_s=round(time_s, 3),
                state=BANDS["state"].index(decision.state),
                hint=BANDS["hint"].index(decision.hint),
                link=None if is_up is None else int(not is_up),
                range_mm=decision.obstacles[0].range_mm if decision.obstacles else None,
                clear_mm=decision.clear_mm,
                limit_mm_s=decision.max_speed_mm_s,
                speed_mm_s=round(abs(cycle.robot.speed_mm_s)) if has_odometry else None,
                latency_ms=None if cycle.latency_s is None else round(1000 * cycle.latency_s, 1),
            )
        )
        while len(self._columns) > MAX_COLUMNS:
            narrow, self._columns = self._columns, {}
            self._column_s *= 2
            for column in narrow.values():
                self._put(column)

    @property
    def columns(self) -> list[Column]:
        return [self._columns[place] for place in sorted(self._columns)]

    def to_json(self) -> dict[str, Any]:
        return {"bands": BANDS, **dict(zip(Column._fields, zip(*self.columns, strict=True), strict=True))}

    def _put(self, column: Column) -> None:
        place = int(column.start_s / self._column_s)
        if known := self._columns.get(place):
            column = Column._make(
                b if a is None else a if b is None else worst(a, b)
                for worst, a, b in zip(_WORST, known, column, strict=True)
            )
        self._columns[place] = column
