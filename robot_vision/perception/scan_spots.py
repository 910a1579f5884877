"""The first step in finding long things: short runs at every angle and scale, joined into straight lines."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from robot_vision.features.hog import responses
from robot_vision.features.hog_pyramid import Pyramid, View
from robot_vision.features.hog_runs import (
    CHANNELS,
    ROW_PX,
    SEGMENT_PX,
    THICKNESS_PX,
    WINDOW_ROWS,
    segment_map,
    windows_at,
)
from robot_vision.models.svm import Svm
from robot_vision.perception.scan_boxes import along_and_across, angle_between, direction

ANGLES = 12  # in half a turn
ANGLE_STEP = math.pi / ANGLES
SCALE_STEP = math.sqrt(2)
STRIDE_PX = 16
_MOST_WINDOWS = 4000  # that pass the gate in one view
_MOST_LINES = 24
_FAINT, _SEED = -0.7, -0.35  # the least scores that support a line, and that start one
_GAP = 3.0  # thicknesses of a line that may be hidden


class Sweep:
    """Every window of one turned and scaled view of a photo."""

    def __init__(self, pyramid: Pyramid, view: View, angle: float, scale: float) -> None:
        self._pyramid, self._view, self._angle, self._scale = pyramid, view, angle, scale
        self._segments = segment_map(view, STRIDE_PX)

    def passing(self, gate: Svm) -> tuple[np.ndarray, np.ndarray]:
        """The windows that the gate scores above zero, as turned boxes, and their features."""
        scores = responses(self._segments, gate.weights.reshape(1, WINDOW_ROWS, CHANNELS)) + gate.bias
        along, top = np.nonzero(scores > 0)
        points = self._view.in_photo(along * STRIDE_PX + SEGMENT_PX / 2, (top + WINDOW_ROWS / 2) * ROW_PX)
        kept = np.flatnonzero(self._pyramid.holds(points))
        if len(kept) > _MOST_WINDOWS:
            kept = kept[np.argsort(-scores[along[kept], top[kept]])[:_MOST_WINDOWS]]
        shape = np.tile([SEGMENT_PX * self._scale, THICKNESS_PX * self._scale, self._angle], (len(kept), 1))
        return np.hstack([points[kept], shape]), windows_at(self._segments, along[kept], top[kept])


def sweeps(pyramid: Pyramid, turns: Sequence[int] = range(ANGLES // 2)) -> Iterator[Sweep]:
    """Each of `turns` stands for two angles, a quarter turn apart."""
    scale = 1.0
    while THICKNESS_PX * scale < 0.8 * min(pyramid.width, pyramid.height):
        for turn in turns:
            angle = turn * ANGLE_STEP
            view = pyramid.whole_view(angle, scale, margin_px=14)
            yield Sweep(pyramid, view, angle, scale)
            yield Sweep(pyramid, view.quarter_turned(), angle + math.pi / 2, scale)
        scale *= SCALE_STEP


def find_lines(pyramid: Pyramid, machines: Sequence[tuple[Svm, Svm]]) -> list[np.ndarray]:
    """For each pair of a gate and a spotter, turned boxes round the stretches where its runs line up."""
    found: list[list[np.ndarray]] = [[np.empty((0, 6))] for _ in machines]
    for sweep in sweeps(pyramid) if machines else ():
        for spots, (gate, spotter) in zip(found, machines, strict=True):
            boxes, windows = sweep.passing(gate)
            scores = spotter.scores(windows)
            spots.append(np.hstack([boxes, scores])[scores[:, 0] > _FAINT])
    return [join_spots(np.vstack(spots)) for spots in found]


def join_spots(spots: np.ndarray) -> np.ndarray:
    """Spots are turned boxes with a score. Each line grows from the best spot that no line has claimed."""
    spots = spots[np.argsort(-spots[:, 5], kind="stable")]
    free, lines = spots[:, 5] > _SEED, list[np.ndarray]()
    while free.any() and len(lines) < _MOST_LINES:
        seed = spots[first := free.argmax()]
        turn, ratio = abs(angle_between(spots[:, 4], seed[4])), abs(np.log(spots[:, 3] / seed[3]))
        line = _line_through(seed, spots[(turn < 1.1 * ANGLE_STEP) & (ratio < 1.1 * math.log(SCALE_STEP))])
        along, across = along_and_across(spots[:, :2] - line[:2], line[4])
        on_line = (abs(along) < (line[2] + line[3]) / 2) & (abs(across) < 0.6 * line[3])
        free &= ~(on_line & (turn < 3.1 * ANGLE_STEP) & (abs(np.log(spots[:, 3] / line[3])) < 0.55))
        free[first] = False
        lines.append(line)
    return np.reshape(lines, (-1, 5))


def _line_through(seed: np.ndarray, spots: np.ndarray) -> np.ndarray:
    weights = (spots[:, 5] - _FAINT) ** 2
    angles = seed[4] + np.linspace(-ANGLE_STEP, ANGLE_STEP, 21)[:, None]
    along, across = along_and_across((spots[:, :2] - seed[:2]) / seed[3], angles)
    best = (np.exp(-((across / 0.4) ** 2)) @ weights).argmax()
    near = np.flatnonzero(abs(across[best]) < 0.55)
    near = near[np.argsort(along[best, near])]
    stretch = np.r_[0, np.cumsum(np.diff(along[best, near]) > _GAP)]
    near = near[stretch == stretch[abs(along[best, near]).argmin()]]
    spots, weights = spots[near], weights[near] / weights[near].sum()
    centre, thickness = weights @ spots[:, :2], np.exp(weights @ np.log(spots[:, 3]))
    # A long line takes its angle from where its spots lie, and a short one from the spots' own angles.
    angle = seed[4] + weights @ angle_between(spots[:, 4], seed[4])
    along, across = along_and_across((spots[:, :2] - centre) / thickness, angle)
    angle += np.arctan(weights @ (along * across) / (weights @ along**2 + 0.5))
    middle = centre + direction(angle) * thickness * (along.min() + along.max()) / 2
    return np.array([*middle, (np.ptp(along) + 2) * thickness, thickness, angle])
