"""Timing on the user's own machine: processor time on one thread, beside OpenCV's on the same frames."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from robot_vision.bench.hog_speed import peer_scan, races
from robot_vision.features.windows import Planes
from robot_vision.frames.frame import Frame
from robot_vision.frames.sources import open_source
from robot_vision.guidance.clearance import MAX_CLEAR_MM
from robot_vision.guidance.hints import MARGIN_MM
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.speed import speed_limit_mm_s, valid_s
from robot_vision.guidance.step import step
from robot_vision.perception import sway
from robot_vision.perception.conductor import find_wires
from robot_vision.perception.insulator import find_string
from robot_vision.perception.sightings import name_suspects
from robot_vision.perception.walk import walk_along
from robot_vision.settings.schema import Settings

SPEED_MM_S = 1000.0
_REPEATS = 3  # each frame counts its quickest, which leaves out what other programs did to the caches
_CAMERA_AGE_S = 0.05  # exposure, read-out and the image processor


@dataclass(frozen=True)
class Timing:
    job: str
    ms: float
    opencv_ms: float | None = None
    p99_ms: float | None = None

    def to_json(self) -> dict[str, Any]:
        times = {key: round(value, 3) for key, value in vars(self).items() if isinstance(value, float)}
        return {"job": self.job, **times, **({"ratio": round(self.opencv_ms / self.ms, 1)} if self.opencv_ms else {})}


def _timed(job: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    least_ms, result = float("inf"), None
    for _ in range(_REPEATS):
        start_s = time.process_time()
        result = job(*arguments)
        least_ms = min(least_ms, 1000 * (time.process_time() - start_s))
    return least_ms, result


def _robot(frame: Frame) -> RobotState:
    return RobotState(SPEED_MM_S * frame.time_s, SPEED_MM_S)


def hog(frame: Frame) -> Iterator[Timing]:
    return (Timing(race.job, race.ours_ms, race.opencv_ms) for race in races(frame.pixels, 8))


def whole_step(name: str, setup: Setup, frames: list[Frame]) -> Timing:
    memory, ours_ms, peer = Memory(), [], peer_scan()
    for frame in frames:
        taken_ms, (_, memory) = _timed(step, setup, memory, frame, _robot(frame))
        ours_ms.append(taken_ms)
    peer_ms = float(np.median([_timed(peer, frame.pixels)[0] for frame in frames[::8]])) if peer else None
    return Timing(f"step, {name}", float(np.median(ours_ms)), peer_ms, float(np.percentile(ours_ms, 99)))


def stages(setup: Setup, frame: Frame) -> Iterator[Timing]:
    """The parts of one step that read pixels, as far as this frame takes it."""
    optics, namer = setup.optics(frame.pixels.shape), setup.namer
    taken_ms, planes = _timed(lambda: Planes.of(optics.working(frame.pixels)))
    yield Timing("  grey, median and pyramid", taken_ms)
    taken_ms, wire = _timed(lambda: next(find_wires(planes, optics.mount), None))
    yield Timing("  finding the wire", taken_ms)
    if wire:
        scenery = planes.grey[sway.LEVEL]
        swayed = np.roll(scenery, 1, axis=0)
        yield Timing("  the sway", _timed(sway.apex_shift, scenery, swayed, wire.wedge, optics.mount)[0])
        taken_ms, walk = _timed(walk_along, planes, wire.wedge, optics, namer.walk)
        yield Timing("  walking along it", taken_ms)
        if walk:
            yield Timing("  naming", _timed(name_suspects, planes, walk, optics, namer)[0])
        yield Timing("  the insulator", _timed(find_string, planes, wire.wedge, optics, namer.string)[0])


def replay_of(video: Path, setup: Setup) -> Timing:
    """A frame's share of decoding a file, deciding and writing JSON. The peer decodes it in the same way."""

    def ours() -> int:
        memory, count = Memory(), 0
        for frame in open_source(video):
            decision, memory = step(setup, memory, frame, _robot(frame))
            count += bool(json.dumps(decision.to_json()))
        return count

    (taken_ms, count), peer, peer_ms = _timed(ours), peer_scan(), None
    if peer:
        start_s = time.process_time()
        for frame in open_source(video):
            peer(frame.pixels)
        peer_ms = 1000 * (time.process_time() - start_s) / count
    return Timing("replay of H.264, a frame", taken_ms / count, peer_ms)


def supported_speed_mm_s(step_ms: float, settings: Settings) -> int:
    """The speed limit on bare wire when every step takes this long, before the settings' own cap."""
    age_s, robot = _CAMERA_AGE_S + step_ms / 1000, settings.robot.model_copy(update={"max_speed_mm_s": 1e6})
    valid_for_s = valid_s(age_s, max(1 / settings.camera.fps, step_ms / 1000))
    room_mm, speed_mm_s = MAX_CLEAR_MM - max(robot.lens_to_wheel_mm, 0) - MARGIN_MM, 0
    for _ in range(4):  # the limit allows for the speed that the robot already has
        speed_mm_s = speed_limit_mm_s(room_mm, valid_for_s, RobotState(None, speed_mm_s, picture_age_s=age_s), robot)
    return speed_mm_s
