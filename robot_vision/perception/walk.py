"""Walking along the wire in a picture, about one wire width at a time, and asking whether it is bare."""

import math
from dataclasses import dataclass

import numpy as np

from robot_vision.features.windows import Planes
from robot_vision.models.namer import ASTRAY, BARE, START, Machine
from robot_vision.perception import places
from robot_vision.perception.optics import Optics
from robot_vision.perception.wedge import Wedge

HORIZON_MM = 3400.0
MIN_WIDTH_PX = 2.4  # a thinner wire shows too little to be called bare
_MAX_STEPS = 48
_SUSPECT = 0.15  # this much doubt is worth the namer's closer look
_UNDERSHOOT_PX = 0.25  # a regression errs toward zero; this is what is left over on simulated wires


@dataclass(frozen=True, slots=True)
class Walk:
    """One entry a step, nearest first."""

    wedge: Wedge
    reaches_px: list[float]
    bare: list[float]  # probabilities
    start: list[float]
    ahead: list[float]  # wire widths from the step to whatever starts near it
    astray: float  # the probability that the wedge is not on a wire at all
    too_thin_px: float  # by how much the wedge's width falls short of the wire's
    gauged_px: float  # at this reach

    def suspects(self) -> list[tuple[float, float]]:
        """The reach of each place where something may start, and the probability that the wire is not bare there."""
        found: list[tuple[float, float]] = []
        index, count = 0, len(self.bare)
        while index < count:
            # Behind the first suspect, the wire is often hidden, so only the start of a new thing counts.
            if (self.start[index] if found and found[-1][1] > 0.9 else 1 - self.bare[index]) < _SUSPECT:
                index += 1
                continue
            while index + 1 < count and self.bare[index] > 0.5 and self.start[index + 1] > self.start[index]:
                index += 1
            steps = range(index, min(index + 2, count))
            weights = [self.start[i] + 0.02 * (i == index) for i in steps]
            logs = [math.log(self.reaches_px[i]) - 2 * self.wedge.taper * min(max(self.ahead[i], -1), 1) for i in steps]
            reach_px = math.exp(sum(w * value for w, value in zip(weights, logs, strict=True)) / sum(weights))
            found.append((reach_px, 1 - min(self.bare[i] for i in steps)))
            index += 2
        return found


def walk_along(planes: Planes, wedge: Wedge, optics: Optics, machine: Machine, every: int = 1) -> Walk | None:
    """None when too little of the wedge lies in the picture."""
    stride = min(max(0.075 / wedge.taper, 0.6), 1.3)  # 15% in range, where fittings cannot slip between steps
    border_px = wedge.border_px(planes.shape)
    last_px = max(MIN_WIDTH_PX, optics.width_by_range / HORIZON_MM) / (2 * wedge.taper)
    if border_px < 2 * last_px:
        return None
    # Counted from the far end, so that the horizon does not flicker as the robot sways.
    back = np.arange(0, min(math.log(border_px / last_px) / (2 * wedge.taper) - 0.6, _MAX_STEPS * stride), stride)
    if len(back) < 2:
        return None
    reaches_px = places.reach_beyond_px(wedge, last_px, -back[::-every])
    probabilities, values = machine.judge(planes, places.on_wire(wedge, reaches_px))
    bare, start, astray = (probabilities[:, column].tolist() for column in (BARE, START, ASTRAY))
    near = astray[: max(2, len(astray) // 3)]
    total = weights = reaches = 0.0
    for reach_px, is_bare, wider in zip(reaches_px.tolist(), bare, values[:, 2].tolist(), strict=True):
        if is_bare < 0.5:
            break
        width_px = 2 * wedge.taper * reach_px
        weight = 1 / (1 + (width_px / 14) ** 2)  # the same share of a wider wire is more pixels
        reaches += weight * reach_px
        total, weights = total + weight * width_px * math.expm1(wider / places.MISFIT_GAIN), weights + weight
    too_thin_px = total / (weights + 0.3 / every) + _UNDERSHOOT_PX
    gauged_px = reaches / weights if weights else border_px
    return Walk(
        wedge, reaches_px.tolist(), bare, start, values[:, 0].tolist(), sum(near) / len(near), too_thin_px, gauged_px
    )
