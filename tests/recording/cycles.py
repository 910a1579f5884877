"""Made-up cycles, for testing the recorder apart from step()."""

import numpy as np

from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision, Obstacle
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.models.model_file import Model
from robot_vision.recording.cycle import Cycle
from robot_vision.recording.reader import open_run
from robot_vision.settings.schema import Settings

DAMPER = Obstacle(3, "damper", 0.9, 1200, 40, "roll_over", (1.5, 2.0, 30.0, 40.0), scores={"damper": 0.9})


def setup_with(**recording):
    return Setup(Settings(recording=recording), Model({}))


def cycle(number, shape=(24, 32, 3), **decided):
    time_s = 5000 + number / 10
    frame = shape and Frame(np.random.default_rng(number).integers(0, 256, shape, np.uint8), number, time_s)
    decision = Decision(number, time_s, "why", **{"state": "obstacle", "obstacles": (DAMPER,), **decided})
    robot = RobotState(number * 100 / 3, 333.3, 7, picture_age_s=0.04)
    return Cycle(Memory(), frame, robot, decision, b"\0out%d" % number, b"\xffin", 0.03, "up")


def frames_in(path):
    return [recorded.decision.frame for recorded in open_run(path)]
