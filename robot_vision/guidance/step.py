"""One frame in, one decision out, with no clock, port, camera or disk."""

from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup


def step(setup: Setup, memory: Memory, frame: Frame, robot: RobotState) -> tuple[Decision, Memory]:
    return Decision(frame.index, frame.time_s, "no wire finder", health="no_wire"), Memory(frame.time_s)


def step_without_picture(
    setup: Setup, memory: Memory, index: int, time_s: float, robot: RobotState, reason: str
) -> tuple[Decision, Memory]:
    """The decision for a frame that never came: blind, with the known obstacles still listed."""
    return Decision(index, time_s, reason, health="no_picture"), memory


def warm_up(setup: Setup) -> None:
    """Load or compile every kernel, so that no real frame waits for one."""
