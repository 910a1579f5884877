"""Frames for a measurement from the robot's own camera."""

from collections.abc import Generator
from itertools import dropwhile

from robot_vision.frames.cameras import camera_for
from robot_vision.frames.frame import Frame
from robot_vision.guidance.setup import Setup

SETTLE_S = 1.0  # for the automatic exposure


def settled_frames(setup: Setup) -> Generator[Frame, None, None]:
    """Opens the camera, and refuses it if it is set otherwise than when the lens was measured."""
    with camera_for(setup.settings.camera) as camera:
        frames = iter(camera)
        first = next(frames)
        if setup.lens:
            setup.lens.check_mode(camera.mode)
        yield from dropwhile(lambda frame: frame.time_s < first.time_s + SETTLE_S, frames)
