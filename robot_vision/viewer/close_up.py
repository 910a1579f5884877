"""Cutting a close-up out of a recorded frame."""

import numpy as np

from robot_vision.errors import InputError
from robot_vision.guidance.decision import Box
from robot_vision.recording.reader import RecordedCycle

CONTEXT = 1.4  # times the box's longer side
LEAST_SHARE = 0.2  # of the picture's shorter side


def pixels_of(cycle: RecordedCycle) -> np.ndarray | None:
    """None also for a damaged picture, which should not cost the whole report."""
    try:
        frame = cycle.frame()
    except InputError:
        return None
    return frame.pixels if frame else None


def square_around(box: Box, width: int, height: int) -> tuple[int, int, int, int]:
    """A square with some room round the box, moved and cut down to lie inside the picture."""
    x0, y0, x1, y1 = box
    shorter = min(width, height)
    side = round(min(shorter, max(CONTEXT * (x1 - x0), CONTEXT * (y1 - y0), LEAST_SHARE * shorter, 1)))
    left = min(max(round((x0 + x1 - side) / 2), 0), width - side)
    top = min(max(round((y0 + y1 - side) / 2), 0), height - side)
    return left, top, left + side, top + side
