"""Empirical mode decomposition, and the energies of a picture's first six modes."""

import numpy as np
from numba import njit

from robot_vision.features.grey import to_grey
from robot_vision.features.patch import colour_patch
from robot_vision.features.texture import log_shares

MODES = 6
SIFTS = 10  # a fixed count makes each mode about an octave wide, so modes of different pictures compare
_MIRRORED = 2  # extrema reflected at each end, or the splines swing wide there


def describe_crop(pixels: np.ndarray) -> np.ndarray:
    """Shares of energy in six modes and the residue: once along the rows, and once down the columns."""
    grey = to_grey(colour_patch(pixels, 8)).astype(np.float64)
    grey -= grey.mean()
    return np.concatenate([log_shares(np.square(decompose(_snake(view))).sum(axis=1)) for view in (grey, grey.T)])


def _snake(grey: np.ndarray) -> np.ndarray:
    """Every second row, to and fro, so that the signal has no jump where rows join."""
    rows = grey[::2].copy()
    rows[1::2] = rows[1::2, ::-1]
    return rows.ravel()


@njit(cache=True, nogil=True)
def decompose(signal: np.ndarray, modes: int = MODES) -> np.ndarray:
    """One row for each mode, finest first, then the residue. The rows add up to the signal."""
    parts = np.zeros((modes + 1, len(signal)))
    parts[modes] = signal
    for row in range(modes):
        mode = parts[modes].copy()
        for sift in range(SIFTS):
            peaks, troughs = _extrema(mode)
            if min(len(peaks), len(troughs)) < _MIRRORED:
                if sift == 0:
                    return parts
                break
            upper, lower = _knots(mode, peaks), _knots(mode, troughs)
            _subtract_half_spline(mode, *upper)
            _subtract_half_spline(mode, *lower)
        parts[row] = mode
        parts[modes] -= mode
    return parts


@njit(cache=True, nogil=True)
def _extrema(signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A flat top, common in 8-bit pictures, counts once, at its middle."""
    peaks, troughs = np.empty(len(signal), np.int64), np.empty(len(signal), np.int64)
    peak_count = trough_count = flat_from = 0
    slope = 0.0
    for at in range(1, len(signal)):
        step = signal[at] - signal[at - 1]
        if step != 0:
            peaks[peak_count] = troughs[trough_count] = (flat_from + at - 1) // 2
            peak_count += (slope > 0) & (step < 0)
            trough_count += (slope < 0) & (step > 0)
            slope, flat_from = step, at
    return peaks[:peak_count], troughs[:trough_count]


@njit(cache=True, nogil=True)
def _knots(signal: np.ndarray, extrema: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, last = extrema[:_MIRRORED][::-1], extrema[-_MIRRORED:][::-1]
    places = np.concatenate((-first, extrema, 2 * (len(signal) - 1) - last))
    return places, signal[np.concatenate((first, extrema, last))]


@njit(cache=True, nogil=True)
def _subtract_half_spline(signal: np.ndarray, places: np.ndarray, values: np.ndarray) -> None:
    """A natural cubic spline. SciPy's takes longer to set up than this takes to run."""
    count = len(places)
    curve, carry = np.zeros(count), np.zeros(count)  # the tridiagonal system for the second derivatives
    for at in range(1, count - 1):
        left, right = places[at] - places[at - 1], places[at + 1] - places[at]
        bend = 6 * ((values[at + 1] - values[at]) / right - (values[at] - values[at - 1]) / left)
        pivot = 1 / (2 * (left + right) - left * carry[at - 1])
        carry[at], curve[at] = right * pivot, (bend - left * curve[at - 1]) * pivot
    for at in range(count - 2, -1, -1):
        curve[at] -= carry[at] * curve[at + 1]
        start, width = places[at], places[at + 1] - places[at]
        slope = (values[at + 1] - values[at]) / width - width * (2 * curve[at] + curve[at + 1]) / 6
        cubic = (curve[at + 1] - curve[at]) / (6 * width)
        for sample in range(max(start, 0), min(start + width, len(signal))):
            x = sample - start
            signal[sample] -= 0.5 * (values[at] + x * (slope + x * (0.5 * curve[at] + x * cubic)))
