"""The main steps as Python calls. Names that are not listed here may change between releases."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from robot_vision.bench.replay import Replay
from robot_vision.bench.shots import Playback
from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.images import read_image
from robot_vision.guidance.decision import Decision, Obstacle
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.messages import decision_message, robot_state
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup_files import load_setup
from robot_vision.guidance.step import step, warm_up
from robot_vision.models.classifier import Classifier
from robot_vision.models.model_file import load_model
from robot_vision.perception.scan_photo import Detector

__all__ = [
    "Classifier", "Decision", "Detector", "Frame", "InputError", "Memory", "Obstacle", "RobotState",
    "decision_message", "load_model", "load_setup", "read_image", "replay", "robot_state", "step", "warm_up",
]  # fmt: skip


def replay(
    source: str | PathLike[str],
    config: str | PathLike[str] | None = None,
    model: str | PathLike[str] | None = None,
    speed_mm_s: float | None = None,
) -> Iterator[Decision]:
    """A decision for each frame of a video, a picture, a folder of pictures or a recording."""
    files = (Path(path) if path else None for path in (config, model))
    return (cycle.decision for cycle in Replay(Path(source), next(files), next(files), Playback(speed_mm_s)))
