"""Choosing the frames that a report keeps, in one pass over a run of any length."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from robot_vision.recording.reader import RecordedCycle
from robot_vision.viewer.moment_view import describe_moment
from robot_vision.viewer.timeline import link_is_up

CHANGES_SHARE = 2 / 3  # the rest is spread over the whole run
APPROACH_WEIGHT = 8  # how much more densely frames are kept while an obstacle is in view
FRESH_AFTER_S = 5.0  # a situation that returns sooner is flicker, and counts for less
MAX_HELD_BYTES = 128 << 10  # a larger picture is shrunk at once, although it may yet be dropped


@dataclass
class _Moment:
    number: int
    time_s: float
    is_change: bool
    content: RecordedCycle | dict[str, Any]

    def describe(self) -> dict[str, Any]:
        view = self.content if isinstance(self.content, dict) else describe_moment(self.content)
        return {**view, "time_s": round(self.time_s, 3), "is_change": self.is_change}


class _Best:
    """The moments with the highest rank. Among equals, every second is preferred, then every fourth, and so on."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._offered = 0
        self._heap: list[tuple[float, int, int, _Moment]] = []

    def offer(self, moment: _Moment, rank: float) -> None:
        self._offered += 1
        entry = (rank, _roundness(self._offered), _scattered(moment.number), moment)
        if len(self._heap) < self._size:
            heapq.heappush(self._heap, entry)
        elif heapq.heappushpop(self._heap, entry) is entry:
            return
        if isinstance(moment.content, RecordedCycle) and len(moment.content.picture or b"") > MAX_HELD_BYTES:
            moment.content = describe_moment(moment.content)

    def best_first(self) -> list[_Moment]:
        return [moment for *_, moment in sorted(self._heap, reverse=True)]


class Moments:
    """Keeps the first and last frames, the gravest changes, and an even spread of the others."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._changes, self._spread = _Best(int(most * CHANGES_SHARE)), _Best(most)
        self._ends: list[_Moment] = []
        self._situation: tuple[object, ...] = ()
        self._nearest_id = 0
        self._last_held_s: dict[tuple[object, ...], float] = {}

    def add(self, cycle: RecordedCycle, time_s: float) -> None:
        gravity = self._gravity(cycle, time_s)
        moment = _Moment(self._ends[-1].number + 1 if self._ends else 0, time_s, gravity > 0, cycle)
        self._ends[1:] = [moment]
        if gravity:
            self._changes.offer(moment, gravity)
        in_view = any(obstacle.in_view for obstacle in cycle.decision.obstacles)
        self._spread.offer(moment, _roundness(moment.number) * (APPROACH_WEIGHT if in_view else 1))

    def describe(self) -> Iterator[dict[str, Any]]:
        """In order of time, and drawn only as they are asked for."""
        ranked = {m.number: m for m in (*self._ends, *self._changes.best_first(), *self._spread.best_first())}
        return (ranked[number].describe() for number in sorted(list(ranked)[: self._most]))

    def _gravity(self, cycle: RecordedCycle, time_s: float) -> float:
        """0 when nothing has changed since the frame before."""
        decision, is_up = cycle.decision, link_is_up(cycle)
        situation = decision.state, decision.hint, decision.health, is_up
        nearest_id = decision.obstacles[0].id if decision.obstacles else 0
        before, self._situation = self._situation, situation
        is_new, self._nearest_id = nearest_id not in (0, self._nearest_id), nearest_id
        changed = is_new or situation != before
        freshness = min(1, abs(time_s - self._last_held_s.get(situation, -FRESH_AFTER_S)) / FRESH_AFTER_S)
        self._last_held_s[situation] = time_s
        if decision.events or (cycle.bookmarks and not changed):
            return 8
        if not changed:
            return 0
        is_fault = decision.state == "blind" or (is_up is False and before[-1:] == (True,))
        weight = 4 if is_fault or cycle.bookmarks else 2 if decision.hint in ("stop", "cross") else 1
        return weight * max(freshness, 0.5 if is_new else 0.01)


def _roundness(number: int) -> int:
    """The largest power of two that divides it: those above any threshold are evenly spaced."""
    return number & -number


def _scattered(number: int) -> int:
    """A last tie-break that favours neither end of the run."""
    return number * 2654435761 % 2**32
