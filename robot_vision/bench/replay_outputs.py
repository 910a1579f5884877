"""Where a replay's decisions can go: a port, a recording, a video, a table, a summary.

Each output is a context manager that yields a function of one Cycle. Heavy imports wait until one is asked for.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from robot_vision.errors import InputError
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.setup import Setup
from robot_vision.recording.cycle import Cycle
from robot_vision.tables import table_writer

Output = Callable[[Cycle], object]

_DECISION_COLUMNS = (
    "frame", "time_s", "position_mm", "state", "health", "hint", "clear_mm", "max_speed_mm_s", "calibrated",
    "insulator", "insulator_confidence", "reason",
)  # fmt: skip
_OBSTACLE_COLUMNS = ("id", "label", "confidence", "range_mm", "crossing", "in_view")
MOST_CHANGES = 50


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse to write over anything that this replay reads, or to write one file twice."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is already in use by this replay: write to another name")
        taken.add(path.resolve())


@contextmanager
def to_port(port: str, setup: Setup) -> Iterator[Callable[[Cycle], Cycle]]:
    """Sends every decision, marked as bench data, and gives the cycle back with the bytes that crossed the line."""
    from firmware_bridge.link import Link
    from robot_vision.guidance.messages import decision_message

    traffic: dict[str, deque[bytes]] = {"sent": deque(), "received": deque()}

    def taken(direction: str) -> bytes:
        return b"".join(traffic[direction].popleft() for _ in range(len(traffic[direction])))

    def send(cycle: Cycle) -> Cycle:
        link.send(decision_message(cycle.decision, setup, live=False))
        state = "up" if link.status().controller else "no controller"
        return replace(cycle, sent=taken("sent"), received=taken("received"), link=state)

    baud = setup.settings.link.baud
    with Link(port, baud, every_message=True, tap=lambda direction, data, _: traffic[direction].append(data)) as link:
        yield send


@contextmanager
def to_recording(folder: Path, setup: Setup, lossless: bool) -> Iterator[Output]:
    from robot_vision.recording.run_writer import RunWriter

    if lossless:
        recording = setup.settings.recording.model_copy(update={"lossless": True})
        setup = replace(setup, settings=setup.settings.model_copy(update={"recording": recording}))
    with RunWriter(folder, setup, "bench") as writer:
        yield writer.add


@contextmanager
def to_video(path: Path) -> Iterator[Output]:
    from robot_vision.frames.video_writer import video_writer
    from robot_vision.viewer.overlay import draw

    shape: tuple[int, ...] = (480, 640, 3)

    def add(cycle: Cycle) -> None:
        nonlocal shape
        pixels = cycle.frame.pixels if cycle.frame else np.zeros(shape, np.uint8)
        shape = pixels.shape
        write(draw(pixels, cycle.decision, max_side_px=1920), cycle.decision.time_s)

    with video_writer(path) as write:
        yield add


@contextmanager
def to_csv(path: Path) -> Iterator[Output]:
    """A row a frame, with the nearest obstacle."""

    def add(cycle: Cycle) -> None:
        decision = cycle.decision
        row = [getattr(decision, name) for name in _DECISION_COLUMNS] + [len(decision.obstacles)]
        for nearest in decision.obstacles[:1]:
            row += [*(getattr(nearest, name) for name in _OBSTACLE_COLUMNS), *nearest.box]
        write(row + [""] * (len(headings) - len(row)))

    headings = (*_DECISION_COLUMNS, "obstacles", *_OBSTACLE_COLUMNS, "x0", "y0", "x1", "y1")
    with table_writer(path, headings) as write:
        yield add


@dataclass
class Summary:
    """What a person wants to know of a replay of any length."""

    states: Counter[str] = field(default_factory=Counter)
    changes: list[Decision] = field(default_factory=list)  # the first few at which state, hint or name changed
    change_count: int = 0
    calibrated: bool = True
    _last: object = None

    def add(self, cycle: Cycle) -> None:
        decision = cycle.decision
        self.states[decision.state] += 1
        self.calibrated &= decision.calibrated
        gist = decision.state, decision.hint, decision.health, [(o.id, o.label) for o in decision.obstacles[:1]]
        if gist != self._last:
            self._last = gist
            self.change_count += 1
            self.changes += [decision] if self.change_count <= MOST_CHANGES else []
