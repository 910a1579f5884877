"""What `robot-vision bench` times, and on which frames."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2

from robot_vision.bench import timing
from robot_vision.bench.hog_speed import one_thread
from robot_vision.bench.timing import Timing
from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.sources import open_source
from robot_vision.frames.video_writer import write_video
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import warm_up
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach

_SEED, _FRAMES, _FPS = 600_000, 120, 30
_SCENES = {"bare wire": None, "near a suspension tower": "suspension_clamp", "near a dead end": "tension_clamp"}


def _footage(setup: Setup, source: Path | None) -> Iterator[tuple[str, Setup, list[Frame]]]:
    if source:
        if not (frames := list(islice(open_source(source), _FRAMES))):
            raise InputError(f"{source} has no frames")
        yield source.name, setup, frames
        return
    for seed, (name, label) in enumerate(_SCENES.items(), _SEED):
        scene = approach(seed, label)
        frames = list(film(scene, 500, timing.SPEED_MM_S, _FRAMES, _FPS))
        yield name, replace(setup, settings=scene.settings, lens=scene.lens), frames


def _command(name: str, *arguments: object) -> Timing:
    """From start to exit by the wall clock, the quicker of two runs."""
    line, times_ms = [sys.executable, "-m", "robot_vision", *map(str, arguments)], []
    for _ in range(2):
        start_s = time.perf_counter()
        subprocess.run(line, check=True, capture_output=True)
        times_ms.append(1000 * (time.perf_counter() - start_s))
    return Timing(f"command: {name}", min(times_ms))


def timings(setup: Setup, source: Path | None, commands: bool) -> Iterator[Timing]:
    warm_up(setup)
    with one_thread(), tempfile.TemporaryDirectory() as scratch:
        video, picture = Path(scratch, "run.mp4"), Path(scratch, "frame.png")
        for name, own, frames in _footage(setup, source):
            yield timing.whole_step(name, own, frames)
        late = frames[len(frames) * 3 // 4]
        yield from timing.stages(own, late)
        write_video(video, frames)
        yield timing.replay_of(video, own)
        yield from timing.hog(late)
        if commands:
            cv2.imwrite(str(picture), late.pixels)
            yield _command("--help", "--help")
            yield _command("classify, one picture", "classify", picture, "--json")
            yield _command("detect, one picture", "detect", picture, "--json")
            yield _command(f"replay, {len(frames)} frames", "replay", video, "--json")
            yield _command("replay with --record", "replay", video, "--record", Path(scratch, "runs"), "--json")
            yield _command("report", "report", Path(scratch, "runs"), "--output", Path(scratch, "run.html"))
