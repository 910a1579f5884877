"""The range of a tracked thing, from where it was seen over a known travel.

One frame's range is off by a factor, when the SVM misplaces the thing, and by a constant in 1/range, when the wire is
measured too thin. Both stay much the same during an approach, so growth over the odometry's travel reveals them.
"""

import math

import numpy as np
from numba import njit

from robot_vision.perception.linear import solve

# Standard deviations: of the two steady errors, of the odometry's scale, and of one frame's noise.
_WIDTH_BIAS_PX, _PLACING_BIAS, _SLIP = 1.8, 0.035, 0.02
_WIDTH_NOISE_PX, _PLACING_NOISE = 0.1, 0.009
_MOST_LENGTHENING = 1.15  # looks that slide back along a long fitting would pass for a steady error
_DRIFT_MM = 600.0  # a look this far back counts half
_FAR_MM = 2500.0  # and so does one at this range: only looks that err short get inside the walk's horizon


@njit(cache=True, fastmath=True)
def fit_range(looks: np.ndarray, position_mm: float, width_by_range: float) -> tuple[float, float]:
    """Range now and its standard deviation, from rows of position and measured range, oldest first."""
    recent = looks[-5:]
    range_mm = seen_now_mm = np.median(recent[:, 0] + recent[:, 1]) - position_mm
    stiffness = np.array([1e-9, _PLACING_BIAS**-2, _WIDTH_BIAS_PX**-2, _SLIP**-2])
    errors, terms, matrix = np.zeros(4), np.empty(4), np.eye(4)  # errors[0] is not used: range has no prior
    for attempt in range(6):
        matrix, vector = np.diag(stiffness), -stiffness * errors
        for then_mm, seen_mm in looks:
            travel_mm = position_mm - then_mm
            true_mm = max(range_mm + (1 + errors[3]) * travel_mm, 50.0)
            width_px = width_by_range / true_mm
            miss_px = width_by_range / seen_mm - (width_px * (1 + errors[1]) + errors[2])
            terms[0], terms[1], terms[2] = -width_px * (1 + errors[1]) / true_mm, width_px, 1
            terms[3] = terms[0] * travel_mm
            variance = _WIDTH_NOISE_PX**2 + (_PLACING_NOISE * width_px) ** 2
            variance *= (1 + (travel_mm / _DRIFT_MM) ** 2) * (1 + (true_mm / _FAR_MM) ** 8)
            weight = 1 / (variance + miss_px**2 * (0.3 if attempt else 0.05))  # outliers fade
            for row in range(4):
                vector[row] += weight * terms[row] * miss_px
                for column in range(4):
                    matrix[row, column] += weight * terms[row] * terms[column]
        change = solve(matrix.copy(), vector)
        range_mm += min(max(change[0], -0.3 * looks[-1, 1]), 0.3 * looks[-1, 1])
        errors[1:] += change[1:]
    range_mm = min(range_mm, max(_MOST_LENGTHENING * seen_now_mm, looks[-1, 1]))
    return range_mm, math.sqrt(solve(matrix, np.array([1.0, 0, 0, 0]))[0])
