"""The closed loop: pictures to step(), bytes to the controller, and its speed back to the robot."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from firmware_bridge.controller import Controller, ReferenceController
from firmware_bridge.session import Session
from robot_vision.frames.frame import Frame
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.messages import decision_message, robot_state
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import step
from robot_vision.models.model_file import Model
from robot_vision.recording.cycle import Cycle
from robot_vision.settings.line import CrossingRule
from robot_vision.simulation.camera import Camera
from robot_vision.simulation.firmware import Firmware, Meeting
from robot_vision.simulation.robot import TICK_MS, Robot
from robot_vision.simulation.scenes import Fitting, Scene

_FRAME_MS, _LATENCY_MS, _LINE_MS = 100, 40, 10
_STALLED_MS = 5000
_WITHIN_MM = 1400  # a fitting farther than this is not the one that the robot stopped for
Carry = Callable[[bytes], bytes]


@dataclass(frozen=True)
class Event:
    time_s: float
    position_mm: float
    meeting: Meeting
    truth: str | None  # None when nothing was there
    true_range_mm: float | None


@dataclass
class Outcome:
    events: list[Event] = field(default_factory=list)
    collisions: int = 0
    needless_stops: int = 0
    stalled: bool = False
    travel_mm: float = 0.0
    time_s: float = 0.0


class Ride:
    """Iterate for one Cycle a frame, on a simulated clock; `outcome` fills as it goes."""

    def __init__(
        self,
        scene: Scene,
        model: Model,
        start_mm: float,
        end_mm: float,
        client: type[Controller] = ReferenceController,
        line: tuple[Carry, Carry] = (bytes, bytes),
        crossings: dict[str, CrossingRule] | None = None,
    ) -> None:
        """`line` carries bytes to the controller and back, through a real port if wanted."""
        settings = scene.settings.model_copy(update={"crossings": crossings or {}})
        self.setup, self.outcome = Setup(settings, model, scene.lens), Outcome()
        self._camera, self._session, self._line = Camera(scene), Session(1), line
        self._robot = Robot(self.setup.settings.robot, scene.sag, start_mm, scene.seed)
        self._firmware = Firmware(client(1, accept_bench=True), self.setup.settings.robot)
        self._ahead: list[Fitting] = [fitting for fitting in scene.fittings if fitting.start_mm > start_mm]
        self._start_mm, self._end_mm = start_mm, end_mm
        self._in_flight: deque[tuple[bytes, bytes]] = deque([(b"", b"")] * (_LINE_MS // TICK_MS))
        self._now_ms = self._moved_ms = 0
        self._sent = self._received = b""

    def __iter__(self) -> Iterator[Cycle]:
        memory, robot, index = Memory(), self._robot, 0
        while not self._is_over():
            picture_s = self._now_ms / 1000
            swing_rad = 0.12 * math.sin(4 * picture_s) * self._firmware.is_crossing
            frame = Frame(self._camera.picture(robot.position_mm, picture_s, swing_rad), index, picture_s)
            self._pass(_LATENCY_MS)
            state = robot_state(self._session.view(picture_s, self._now_ms / 1000), (_LATENCY_MS + _LINE_MS) / 1000)
            decision, after = step(self.setup, memory, frame, state)
            self._session.submit(decision_message(decision, self.setup, live=False), picture_s)
            self._pass(_FRAME_MS - _LATENCY_MS)
            yield Cycle(memory, frame, state, decision, self._sent, self._received, _LATENCY_MS / 1000, "up")
            memory, index, self._sent, self._received = after, index + 1, b"", b""

    def _is_over(self) -> bool:
        outcome = self.outcome
        outcome.travel_mm, outcome.time_s = self._robot.position_mm - self._start_mm, self._now_ms / 1000
        outcome.stalled = self._now_ms - self._moved_ms > _STALLED_MS
        arrived = self._robot.position_mm >= self._end_mm and not self._firmware.is_crossing
        return (
            outcome.stalled
            or arrived
            or outcome.collisions > 0
            or (self._firmware.finished and not self._robot.speed_mm_s)
        )

    def _pass(self, duration_ms: int) -> None:
        robot, client = self._robot, self._firmware.client
        for _ in range(duration_ms // TICK_MS):
            self._now_ms += TICK_MS
            now_ms, odometry_mm, was_moving = self._now_ms, round(robot.odometry_mm), robot.speed_mm_s > 0
            to_controller, to_vision = self._in_flight.popleft()
            client.feed(to_controller, now_ms)
            self._session.receive(to_vision, now_ms / 1000)
            command_mm_s, meeting = self._firmware.tick(now_ms, odometry_mm, robot.speed_mm_s)
            sent, report = (
                self._session.transmit(now_ms / 1000),
                client.report(now_ms, odometry_mm, int(robot.speed_mm_s)),
            )
            self._in_flight.append((self._line[0](sent), self._line[1](report)))
            self._sent, self._received = self._sent + sent, self._received + to_vision
            robot.tick(command_mm_s)
            self._judge(meeting, was_moving)

    def _judge(self, meeting: Meeting | None, was_moving: bool) -> None:
        """Against the scene's truth, which the firmware never sees."""
        robot, outcome = self._robot, self.outcome
        range_mm = self._ahead[0].start_mm - robot.position_mm if self._ahead else math.inf
        if meeting:
            truth = (self._ahead.pop(0).label, range_mm) if range_mm < _WITHIN_MM else (None, None)
            outcome.events.append(Event(self._now_ms / 1000, robot.position_mm, meeting, *truth))
        elif self._ahead and robot.front_mm >= self._ahead[0].start_mm:
            outcome.collisions += 1
            self._ahead.pop(0)
        if robot.speed_mm_s > 0:
            self._moved_ms = self._now_ms
        elif was_moving and range_mm > _WITHIN_MM and not self._stopping_for_fitting():
            outcome.needless_stops += 1

    def _stopping_for_fitting(self) -> bool:
        events = self.outcome.events
        return (self._firmware.is_crossing or self._firmware.finished) and events[-1].truth is not None
