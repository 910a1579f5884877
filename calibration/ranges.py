"""A straight line from the ranges that vision gives to those of a tape measure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from calibration.errors import CalibrationError

LEAST_FRAMES = 4
LEAST_SPAN = 1.5  # farthest over nearest: any less, and scale cannot be told from offset
MOST_ERROR = 0.05  # the median, on frames left out
_STRAY_ERROR = 0.15
_MOST_STRAYS = 0.2  # of the frames


@dataclass(frozen=True)
class RangeFit:
    """Tape distance = scale x range + offset. The arrays have one entry for each frame."""

    scale: float
    offset_mm: float
    fitted: np.ndarray  # whether the frame shaped the line
    errors: np.ndarray  # as a share of the tape distance, always from a line that the frame did not shape

    @property
    def median_error(self) -> float:
        return float(np.median(abs(self.errors)))

    @property
    def worst_error(self) -> float:
        return float(abs(self.errors).max())


def fit_ranges(ranges_mm: ArrayLike, tape_mm: ArrayLike, count: int | None = None) -> RangeFit:
    """Fit on `count` frames spread evenly over the distances, or on all. Raise CalibrationError for a poor fit."""
    said, tape = np.array(ranges_mm, float), np.array(tape_mm, float)
    if len(set(tape)) < LEAST_FRAMES:
        raise CalibrationError(
            f"a fitting was found at {len(set(tape))} distances, and at least {LEAST_FRAMES} are needed"
        )
    if tape.max() < LEAST_SPAN * tape.min():
        raise CalibrationError(f"the farthest distance must be at least {LEAST_SPAN} times the nearest")
    count = min(count or len(tape), len(tape))
    fitted = np.zeros(len(tape), bool)
    middles = (2 * np.arange(count) + 1) * len(tape) // (2 * count)  # of equal stretches: the very ends err most
    fitted[np.argsort(tape, kind="stable")[middles]] = True
    for _ in range(int(_MOST_STRAYS * count)):  # a misread tape, or something else taken for the fitting
        strayed = abs(_errors(said, tape, fitted)) * fitted
        if strayed.max() <= _STRAY_ERROR:
            break
        # A stray frame makes the frames at the ends look bad too, so drop the one whose loss helps most.
        suspects = np.argsort(-strayed)[: min(5, fitted.sum())]
        fitted[min(suspects, key=lambda row: _misfit(said, tape, fitted & (np.arange(len(tape)) != row)))] = False
    scale, offset_mm = _line(said[fitted], tape[fitted])
    fit = RangeFit(scale, offset_mm, fitted, _errors(said, tape, fitted))
    if scale <= 0 or not fit.median_error <= MOST_ERROR:
        raise CalibrationError(
            f"the ranges do not follow the distances: median error {fit.median_error:.1%} (limit {MOST_ERROR:.0%}). "
            "Check that each row names the right picture, and that the fitting is the nearest thing on the wire"
        )
    return fit


def _line(said: np.ndarray, tape: np.ndarray) -> tuple[float, float]:
    """Least relative error, since the near distances are the ones to stop at."""
    scale, offset_mm = np.linalg.lstsq(np.column_stack([said / tape, 1 / tape]), np.ones(len(tape)), rcond=None)[0]
    return float(scale), float(offset_mm)


def _residuals(said: np.ndarray, tape: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    return np.polyval(_line(said[fitted], tape[fitted]), said) / tape - 1


def _misfit(said: np.ndarray, tape: np.ndarray, fitted: np.ndarray) -> float:
    return float(np.linalg.norm(_residuals(said, tape, fitted)[fitted]))


def _errors(said: np.ndarray, tape: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Leaving a fitted frame out enlarges its residual by 1 / (1 - leverage)."""
    terms = np.column_stack([said / tape, 1 / tape]) * fitted[:, None]
    leverage = np.sum(terms * np.linalg.pinv(terms).T, axis=1)
    return _residuals(said, tape, fitted) / np.maximum(1 - leverage, 1e-6)
