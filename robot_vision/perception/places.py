"""Where the namer's machines look, and how their answers map back to the picture. Training uses the same."""

import math

import numpy as np

from robot_vision.features.windows import BEARING, MIRROR, TAPER, UNIT_PX, UPRIGHT_RAD, X, Y
from robot_vision.perception.wedge import Wedge

Box = tuple[float, float, float, float]  # x0, y0, x1, y1
STRING_UNIT_MM = 100.0
# Small regressions are learned magnified by these.
MISFIT_GAIN, CLOSEUP_GAIN = 3.0, 2.0


def on_wire(wedge: Wedge, reach_px: np.ndarray) -> np.ndarray:
    """Places whose unit is the wire's width there, turned so that the near wire is up."""
    places = np.empty((len(reach_px), 6))
    places[:, X], places[:, Y] = wedge.points_px(reach_px)
    # Left and right are mirror images, so only one of them has to be learned.
    places[:, BEARING:] = wedge.bearing_rad, 0, math.copysign(1, math.cos(wedge.bearing_rad)), wedge.taper
    places[:, UNIT_PX] = 2 * wedge.taper * reach_px
    return places


def widths_beyond(wedge: Wedge, reach_px: np.ndarray | float, other_px: np.ndarray | float) -> np.ndarray:
    """How many wire widths, in the picture, `other_px` lies beyond `reach_px`."""
    return np.log(reach_px / np.maximum(other_px, 1e-3)) / (2 * wedge.taper)


def reach_beyond_px(wedge: Wedge, reach_px: np.ndarray | float, widths: np.ndarray | float) -> np.ndarray:
    return reach_px * np.exp(-2 * wedge.taper * widths)


def for_string(wedge: Wedge, range_mm: np.ndarray, focal_px: float, diameter_mm: float) -> np.ndarray:
    """Upright places at these ranges, in a fixed unit: insulators are the same size on any wire."""
    places = on_wire(wedge, focal_px * diameter_mm / (2 * wedge.taper * range_mm))
    places[:, BEARING], places[:, UNIT_PX], places[:, TAPER] = UPRIGHT_RAD, focal_px * STRING_UNIT_MM / range_mm, 0
    return places


def around(boxes: np.ndarray) -> np.ndarray:
    """Upright places whose unit is the box's size."""
    places = np.empty((len(boxes), 6))
    places[:, [X, Y]], places[:, BEARING:] = (boxes[:, :2] + boxes[:, 2:]) / 2, (UPRIGHT_RAD, 0, 1, 0)
    places[:, UNIT_PX] = np.sqrt((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]))
    return places


def encode_box(places: np.ndarray, box: Box) -> np.ndarray:
    """Centre and size in each place's units, compressed so that large boxes do not swamp the fit."""
    centre = np.add(box[:2], box[2:]) / 2 - places[:, [X, Y]]
    centre[:, 0] *= places[:, MIRROR]
    unit_px = places[:, [UNIT_PX]]
    return np.hstack([np.arcsinh(centre / unit_px), np.log(np.maximum(np.subtract(box[2:], box[:2]), 1) / unit_px)])


def decode_boxes(places: np.ndarray, values: np.ndarray) -> np.ndarray:
    values, unit_px = np.clip(values, -5, 5), places[:, UNIT_PX, None]
    centre, half = np.sinh(values[:, :2]) * unit_px, np.exp(values[:, 2:]) * unit_px / 2
    centre[:, 0] *= places[:, MIRROR]
    centre += places[:, :2]
    return np.concatenate([centre - half, centre + half], axis=1)


def clipped(box: Box | np.ndarray, shape: tuple[int, ...]) -> Box:
    x0, y0, x1, y1 = (min(max(float(value), 0.0), limit) for value, limit in zip(box, shape[1::-1] * 2, strict=True))
    return x0, y0, x1, y1


def shared_area(a: Box, b: Box) -> float:
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
