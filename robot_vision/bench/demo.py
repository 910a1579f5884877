"""A whole span in the simulator, with a pseudo-terminal between vision and the controller."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import serial

from firmware_bridge.messages import BAUD
from firmware_bridge.testing.virtual_port import VirtualPort
from robot_vision.frames.video_writer import video_writer
from robot_vision.models.model_file import Model
from robot_vision.recording.writer import Recorder
from robot_vision.simulation.ride import Carry, Outcome, Ride
from robot_vision.simulation.scenes import line
from robot_vision.viewer.overlay import draw
from robot_vision.viewer.report import write_report

SEED = 3
LAYOUT = (("damper", 3500.0), ("suspension_clamp", 5500.0), ("splice", 10_000.0), ("tension_clamp", 22_000.0))
LENGTH_M = int(LAYOUT[-1][1] / 1000)


@contextmanager
def _through_a_port() -> Iterator[tuple[Carry, Carry]]:
    """Each call waits for its own bytes to come out at the far end, so the simulated clock can run flat out."""
    with VirtualPort() as controller_end, serial.Serial(controller_end.path, BAUD, timeout=5) as vision_end:

        def to_controller(data: bytes) -> bytes:
            arrived = b""
            vision_end.write(data)
            while len(arrived) < len(data) and (more := controller_end.read(5)):
                arrived += more
            return arrived

        def to_vision(data: bytes) -> bytes:
            return vision_end.read(len(data)) if data and controller_end.write(data) else b""

        yield to_controller, to_vision


@dataclass
class Demo:
    """Iterate to run it: it yields once for each metre."""

    model: Model
    folder: Path
    seed: int = SEED
    outcome: Outcome | None = None

    @property
    def video(self) -> Path:
        return self.folder / "demo.mp4"

    @property
    def report(self) -> Path:
        return self.folder / "demo.html"

    def __iter__(self) -> Iterator[int]:
        recordings = self.folder / "recordings"
        with _through_a_port() as port, video_writer(self.video, crf=24) as write:
            ride, metres = Ride(line(self.seed, LAYOUT), self.model, 0, LAYOUT[-1][1], line=port), 0
            with Recorder(recordings, ride.setup, "bench") as recorder:
                for cycle in ride:
                    assert cycle.frame
                    recorder.add(cycle)
                    write(draw(cycle.frame.pixels, cycle.decision), cycle.frame.time_s)
                    if cycle.decision.position_mm > 1000 * metres:
                        yield (metres := metres + 1)
        self.outcome = ride.outcome
        write_report(recordings, self.report, max_pictures=120)
