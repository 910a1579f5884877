"""Finding a large, near fitting by its own shape, for when the wire's geometry is unknown or the wire is hidden."""

from functools import lru_cache

import numpy as np

from robot_vision.features.windows import MIRROR, UNIT_PX, Planes
from robot_vision.models.namer import Machine
from robot_vision.perception import places
from robot_vision.perception.places import Box

MIN_SIZE_PX = 45.0
# For a range when nothing else gives one. Small, so that ranges err on the short side.
USUAL_WIDTH_MM = {"damper": 55.0, "suspension_clamp": 80.0, "marker_ball": 250.0}
_SURE = 0.75
_LAST_LOOKS = ((0.95, 1), (0.95, -1), (1.05, 1), (1.05, -1))  # size and mirror


@lru_cache(maxsize=4)
def boxes_over_middle(height_px: int, width_px: int) -> np.ndarray:
    """Overlapping squares down the middle of a picture, where a fitting that hides the wire must lie."""
    boxes = []
    for share, columns in ((0.24, 3), (0.36, 3), (0.54, 3), (0.8, 1)):
        size_px = share * min(height_px, width_px)
        for x_px in width_px / 2 + (np.arange(columns) - columns // 2) * size_px * 0.45:
            for y_px in np.linspace(size_px / 2, height_px - size_px / 2, round((1 - share) / share / 0.45) + 1):
                boxes.append(np.add((x_px, y_px) * 2, np.array((-1, -1, 1, 1)) * size_px / 2))
    return np.array(boxes)


def find_closeup(planes: Planes, machine: Machine, boxes: np.ndarray) -> tuple[dict[str, float], Box] | None:
    """Move the likeliest of these boxes onto the fitting, and give each label's probability and the final box."""
    for needed in (0.05, 0.3):
        where = places.around(boxes)
        probabilities, values = machine.judge(planes, where)
        best = np.argsort(probabilities[:, 0])[: max(1, min(3, len(boxes) // 2))]
        if 1 - probabilities[best[0], 0] < needed:
            return None
        boxes = places.decode_boxes(where[best], values[best] / places.CLOSEUP_GAIN)
    # Growth is read from the box's width, so the last word goes to several looks.
    where = places.around(boxes[[0] * len(_LAST_LOOKS)])
    where[:, [UNIT_PX, MIRROR]] *= _LAST_LOOKS
    probabilities, values = machine.judge(planes, where)
    if 1 - probabilities[:, 0].mean() < _SURE:
        return None
    x0, y0, x1, y1 = places.decode_boxes(where, values / places.CLOSEUP_GAIN).mean(axis=0).tolist()
    if (x1 - x0) * (y1 - y0) < MIN_SIZE_PX**2:
        return None
    return dict(zip(machine.classes[1:], probabilities[:, 1:].mean(axis=0).tolist(), strict=True)), (x0, y0, x1, y1)
