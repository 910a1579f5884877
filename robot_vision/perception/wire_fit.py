"""Fitting the wire's two edges to a fraction of a pixel."""

import math

import numpy as np
from numba import njit

from robot_vision.features.windows import grey_at
from robot_vision.perception.linear import solve

STATION_PX = 7.0
_REACH = 6  # samples on each side of an edge
_MIN_HALF_WIDTH_PX = 2.6  # nearer together, the two edges blur into one another
_MIN_STEP_LEVELS = 2.0
_TINT_GAIN = 2.0
_GREY_SHARE = 0.5


@njit(cache=True, fastmath=True)
def _centre_of_step(profile: np.ndarray, peak: int, cubed: bool) -> float:
    sign, total, moment = math.copysign(1.0, profile[peak + 1] - profile[peak - 1]), 1e-6, 0.0
    for i in range(peak - 2, peak + 2):
        before, after = profile[i], profile[i + 1]
        rise = max(0.0, sign * (after**3 - before**3 if cubed else after - before))
        total, moment = total + rise, moment + rise * (i + 0.5 - peak)
    return peak + moment / total


@njit(cache=True, fastmath=True)
def _measure_edge(planes: tuple, at: tuple, along: tuple, outward: tuple, search: int, work: np.ndarray) -> tuple:
    """How far outward of a point the strongest step lies, its height in grey levels, and its spread."""
    grey, tint = work[0], work[1]
    for i in range(_REACH - search - 3, _REACH + search + 4):
        x, y = at[0] + (i - _REACH) * outward[0], at[1] + (i - _REACH) * outward[1]
        grey[i] = tint[i] = 0
        for shift in (-3.0, -1.0, 1.0, 3.0):  # along the edge, so that strands average out
            grey[i] += grey_at(planes[0], x + shift * along[0], y + shift * along[1]) / 4
        for shift in (-2.0, 2.0):
            tint[i] += grey_at(planes[1], (x + shift * along[0]) / 2, (y + shift * along[1]) / 2) / 2
    peak, strongest = _REACH, 0.0
    for i in range(_REACH - search, _REACH + search + 1):
        step = (grey[i + 1] - grey[i - 1]) ** 2 + (_TINT_GAIN * (tint[i + 1] - tint[i - 1])) ** 2
        step *= (1 - 0.08 * abs(i - _REACH)) ** 2
        if step > strongest:
            peak, strongest = i, step
    rise, tint_rise = grey[peak + 1] - grey[peak - 1], _TINT_GAIN * (tint[peak + 1] - tint[peak - 1])
    # The lens blurs light, and the tone curve then squeezes the bright side, which makes a dark wire look thin.
    # A bright wire needs no such undoing, since it darkens toward its own rim.
    share = rise**2 / (rise**2 + 0.3 * tint_rise**2 + 1e-6)
    place = share * _centre_of_step(grey, peak, rise > 0) + (1 - share) * _centre_of_step(tint, peak, False)
    # An edge of colour alone says nothing of focus.
    spread = abs(grey[peak + 3] - grey[peak - 3]) / max(abs(rise), 1e-3) if share > _GREY_SHARE else 0.0
    return place - _REACH, math.hypot(rise, tint_rise), spread


@njit(cache=True, fastmath=True)
def fit_edges(planes: tuple, origin: tuple, axes: tuple, guess: np.ndarray, length_px: float, taper: float) -> tuple:
    """Refine centre, half width, lean and taper; `taper` is the mount's, or 0. Edges run from `origin` inward.

    Also gives the length over which each edge was found, the typical height of their steps, and the spread of the
    crisper ones: blur spares none, while a faint edge seems spread without it.
    """
    line, work, terms = guess.copy(), np.empty((2, 2 * _REACH + 1)), np.empty(4)
    rows, columns = planes[0].shape
    count = int(max(length_px, (line[1] - _MIN_HALF_WIDTH_PX) / line[3]) / STATION_PX)
    found = np.zeros((2 * min(count, 60), 6))  # distance, side, place, height, spread, weight
    for search, limit_px, tolerances in ((3, length_px, (3.0, 2.0, 1.4)), (2, 1e9, (1.4, 1.0, 1.0))):
        for index, station in enumerate(found):
            inward, side = (index // 2 + 0.5) * STATION_PX, 2 * (index % 2) - 1
            half = line[1] - line[3] * inward
            place = line[0] + line[2] * inward + side * half
            x, y = origin[0] + axes[0] * inward + axes[2] * place, origin[1] + axes[1] * inward + axes[3] * place
            station[3] = 0
            if inward <= limit_px and half >= _MIN_HALF_WIDTH_PX and 1 < x < columns - 2 and 1 < y < rows - 2:
                slope, outward = line[2] - side * line[3], (side * axes[2], side * axes[3])
                along = (axes[0] + slope * axes[2], axes[1] + slope * axes[3])
                offset, height, spread = _measure_edge(planes, (x, y), along, outward, search, work)
                station[0], station[1], station[2], station[3], station[4] = (
                    inward,
                    side,
                    place + side * offset,
                    height,
                    spread,
                )
        for tolerance_px in tolerances:
            # Faint ties to the guess keep the system solvable.
            stiffness = np.array([0.01, 0.01, 30.0, 30.0 if taper == 0 else (0.4 / (0.025 * taper)) ** 2])
            matrix, vector = np.diag(stiffness), stiffness * guess
            vector[3] = stiffness[3] * (taper or guess[3])
            for station in found:
                terms[0], terms[1], terms[2], terms[3] = 1, station[1], station[0], -station[1] * station[0]
                miss = station[2] - (line[0] + terms[1] * line[1] + terms[2] * line[2] + terms[3] * line[3])
                station[5] = max(0.0, 1 - (miss / tolerance_px) ** 2) ** 2 * (station[3] > _MIN_STEP_LEVELS)
                weight = station[5] * station[3] / (station[3] + 10)
                for row in range(4):
                    vector[row] += weight * terms[row] * station[2]
                    for column in range(4):
                        matrix[row, column] += weight * terms[row] * terms[column]
            line = solve(matrix, vector)
    good = found[found[:, 5] > 0.3]
    if len(good) == 0:
        return line, 0.0, 0.0, 0.0, 0.0
    left_px = STATION_PX * (good[:, 1] < 0).sum()
    spreads = np.sort(good[good[:, 4] > 0, 4])
    spread = spreads[len(spreads) // 3] if 3 * len(spreads) > len(good) else 1.0
    return line, left_px, STATION_PX * len(good) - left_px, np.median(good[:, 3]), spread
