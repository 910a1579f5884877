"""How the camera turned between two pictures, from the scenery's optical flow.

Travel along the wire moves the scenery straight away from the wire's apex, by amounts that depend on unknown depths.
Flow across those rays comes from turning alone, so a near tower does no harm.
"""

import math
from functools import lru_cache

import cv2
import numpy as np
from numba import njit

from robot_vision.perception.conductor import Mount
from robot_vision.perception.linear import solve
from robot_vision.perception.wedge import Wedge

LEVEL = 2  # of the pyramid
_ZOOM, _PATCH_PX = 1 << LEVEL, 16
_BESIDE_WIRE_PX, _PAST_APEX_PX = 60.0, 70.0  # the wire and its fittings move with the robot, or toward it
_FLOW_NOISE_PX, _FAINT_TEXTURE, _GROWTH = 0.15, 1e-4, 0.01


@lru_cache(maxsize=4)
def _grid_px(rows: int, columns: int) -> np.ndarray:
    x, y = np.meshgrid(np.linspace(0.08, 0.92, 6) * columns, np.linspace(0.1, 0.9, 5) * rows)
    return np.column_stack([x.ravel(), y.ravel()]).astype(np.float32)


def apex_shift(before: np.ndarray, after: np.ndarray, wedge: Wedge, mount: Mount) -> tuple[float, float, float]:
    """How far right and down the apex of `before`'s wedge has moved, and the variance of that along the wire."""
    points = _grid_px(*before.shape)
    moved, found, texture = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        points.copy(),
        winSize=(_PATCH_PX, _PATCH_PX),
        maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02),
        flags=cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
        minEigThreshold=1e-6,
    )
    axis = (wedge.apex_x_px, wedge.apex_y_px, wedge.bearing_rad, wedge.taper)
    return _fit_turn(points * _ZOOM, (moved - points) * _ZOOM, (texture * found).ravel(), axis, float(mount.focal_px))


@njit(cache=True, fastmath=True)
def _fit_turn(points: np.ndarray, flows: np.ndarray, texture: np.ndarray, axis: tuple, focal_px: float) -> tuple:
    cos, sin = math.cos(axis[2]), math.sin(axis[2])
    turn, terms, matrix = np.zeros(4), np.empty(4), np.eye(4)  # right, down, roll, and the growth of all alike
    for attempt in range(7):
        matrix, vector = np.diag(np.array([1e-3, 1e-3, 1.0, 1e5])), np.zeros(4)
        for index in range(len(points)):
            x, y = points[index, 0] - axis[0], points[index, 1] - axis[1]
            along, radius = x * cos + y * sin, math.hypot(x, y)
            by_wire = along > -_PAST_APEX_PX and abs(y * cos - x * sin) < _BESIDE_WIRE_PX + axis[3] * max(along, 0)
            if by_wire or texture[index] <= 0:
                continue
            for outward in (False, True):
                u, v = (x / radius, y / radius) if outward else (-y / radius, x / radius)
                perspective = outward * radius / focal_px**2
                terms[0], terms[1] = u + perspective * x, v + perspective * y
                terms[2], terms[3] = radius * (not outward), radius * outward
                seen = flows[index, 0] * u + flows[index, 1] * v
                miss = seen - (terms * turn).sum()
                variance = _FLOW_NOISE_PX**2 + _FAINT_TEXTURE / texture[index] + (outward * _GROWTH * radius) ** 2
                if attempt < 4:  # toward the median first, and only then is an outlier shut out
                    weight = 1 / (variance + (miss**2 if attempt else 4))
                else:
                    weight = 1 / (variance * (1 + miss**2 / (2 * variance)) ** 2)
                for row in range(4):
                    vector[row] += weight * terms[row] * seen
                    for column in range(4):
                        matrix[row, column] += weight * terms[row] * terms[column]
        turn = solve(matrix.copy(), vector)
    spread = solve(matrix, np.array([cos, sin, 0, 0]))
    return turn[0], turn[1], spread[0] * cos + spread[1] * sin
