"""Made-up pictures, decisions and recordings."""

from dataclasses import replace

import cv2
import numpy as np

from firmware_bridge.framing import encode
from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision, Obstacle
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.messages import decision_message
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.models.model_file import Model
from robot_vision.recording.cycle import Cycle
from robot_vision.recording.reader import RecordedCycle
from robot_vision.recording.run_writer import RunWriter
from robot_vision.settings.devices import RecordingSettings, ViewSettings
from robot_vision.settings.schema import Settings

TOKEN = "not-for-other-people"
SETUP = Setup(Settings(), Model({}))
MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><b>"
DAMPER = Obstacle(3, "damper", 0.9, 1900, 60, "roll_over", (300, 190, 350, 250), scores={"damper": 0.9, "splice": 0.1})
WIRE = ((290, 0), (350, 0), (324, 188), (316, 188))


def texture(width=640, height=480):
    blocks = np.random.default_rng(0).integers(60, 200, (height // 8, width // 8, 3), np.uint8)
    return cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)


def clear(**changes):
    decision = Decision(0, 0.0, "bare wire", "clear", clear_mm=2000, hint="proceed", max_speed_mm_s=1000, wire=WIRE)
    return replace(decision, **{"calibrated": True, **changes})


def facing(*obstacles, **changes):
    seen = {"state": "obstacle", "hint": "slow", "max_speed_mm_s": 600, "obstacles": obstacles}
    nearest = obstacles[0]
    reason = f"{nearest.label} {nearest.id} ahead"
    return clear(**{**seen, "clear_mm": max(0, nearest.range_mm - 150), "reason": reason, **changes})


def recorded(decision, picture=None, **changes):
    """A cycle as the reader gives it, with odometry."""
    robot = RobotState(odometry_mm=decision.position_mm)
    return replace(RecordedCycle(decision, robot, picture, False, None, b"", b"", None, "", ()), **changes)


def sent(decision):
    return encode(decision_message(decision, SETUP, live=True))


def record(folder, decisions, pixels, fps=10, segment_s=1):
    """100 mm a frame, on a clock that began long before."""
    settings = Settings(recording=RecordingSettings(segment_s=segment_s), view=ViewSettings(token=TOKEN))
    with RunWriter(folder, replace(SETUP, settings=settings), "camera") as writer:
        for index, decision in enumerate(decisions):
            decision = replace(decision, frame=index, time_s=900 + index / fps, position_mm=100 * index)
            frame = None if decision.health == "no_picture" else Frame(pixels, index, decision.time_s)
            robot = RobotState(100 * index, 100 * fps)
            writer.add(Cycle(Memory(), frame, robot, decision, sent(decision), latency_s=0.04, link="up"))
    return folder
