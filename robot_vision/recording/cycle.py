"""One turn of the loop, as handed to a recorder."""

from dataclasses import dataclass

from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState


@dataclass(frozen=True, slots=True)
class Cycle:
    memory: Memory  # as it was before the step
    frame: Frame | None  # None for a frame that never came
    robot: RobotState
    decision: Decision
    sent: bytes = b""  # on the serial line, since the last cycle
    received: bytes = b""
    latency_s: float | None = None  # from exposure until the decision was sent
    link: str = ""  # its state, for a person
