"""What replay feeds to step(), from a video, pictures or a recording alike."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.images import map_ahead
from robot_vision.frames.sources import Source, open_source
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.robot_state import RobotState
from robot_vision.recording.folder import run_segments

if TYPE_CHECKING:
    from robot_vision.recording.reader import RecordedCycle, Run


@dataclass(frozen=True, slots=True)
class Shot:
    index: int
    time_s: float
    frame: Frame | None
    robot: RobotState
    why_missing: str = ""
    memory: bytes | None = None  # a recording's copy, where the frames before are not to be had
    lead_in: bool = False  # before the part asked for: it only brings the memory up to date
    recorded: Decision | None = None


@dataclass(frozen=True)
class Playback:
    """Which part of the footage to play, and what to assume about it. Times count from its first frame."""

    speed_mm_s: float | None = None  # stands in for odometry
    start_s: float = 0.0
    end_s: float = float("inf")
    fps: float | None = None
    timestamps: Path | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start_s < self.end_s:
            raise InputError("--start-s must be 0 or more, and before --end-s")
        if self.speed_mm_s is not None and not abs(self.speed_mm_s) <= 10_000:
            raise InputError("--speed-mm-s must lie between -10000 and 10000")
        if self.fps is not None and not 0.001 <= self.fps <= 1000:
            raise InputError("--fps must lie between 0.001 and 1000")
        if self.fps and self.timestamps:
            raise InputError("give either --fps or --timestamps, not both")


class Footage:
    def __init__(self, path: Path, playback: Playback) -> None:
        self.path, self._playback = path, playback
        self.run: Run | None = None
        self._source: Source | None = None
        self.first_s = 0.0
        if not run_segments(path):
            self._source = open_source(path, playback.fps, playback.timestamps)
            return
        if playback.fps or playback.timestamps:
            raise InputError(f"{path} is a recording, which has its own times")
        from robot_vision.recording.reader import open_run  # MCAP is slow to import

        self.run = open_run(path)
        first = next(iter(self.run), None)
        if first is None:
            raise InputError(f"{path} was cut off before its first frame")
        self.first_s = first.decision.time_s

    @property
    def count(self) -> int | None:
        is_whole = self._playback.start_s == 0 and self._playback.end_s == float("inf")
        return self._source.count if self._source and is_whole else None

    def __iter__(self) -> Iterator[Shot]:
        playback = self._playback
        is_empty = True
        for shot in takewhile(lambda shot: shot.time_s < self.first_s + playback.end_s, self._shots()):
            if playback.speed_mm_s is not None:
                odometry_mm = playback.speed_mm_s * (shot.time_s - self.first_s)
                shot = replace(shot, robot=replace(shot.robot, odometry_mm=odometry_mm, speed_mm_s=playback.speed_mm_s))
            is_empty &= shot.lead_in
            yield shot
        if is_empty:
            raise InputError(f"{self.path} has no frame between {playback.start_s:g} s and {playback.end_s:g} s")

    def _shots(self) -> Iterator[Shot]:
        start_s = self.first_s + self._playback.start_s
        if self.run:
            return map_ahead(lambda cycle: _recorded_shot(cycle, start_s), self.run.cycles_around(start_s))
        assert self._source
        return (Shot(frame.index, frame.time_s, frame, RobotState()) for frame in self._source.frames_from(start_s))


def _recorded_shot(cycle: "RecordedCycle", start_s: float) -> Shot:
    decision = cycle.decision
    why_missing = "this picture was not recorded" if cycle.picture_lost else decision.reason
    lead_in = decision.time_s < start_s
    return Shot(
        decision.frame, decision.time_s, cycle.frame(), cycle.robot, why_missing, cycle.memory, lead_in, decision
    )
