"""Describing places in a picture by the HOG of several nested windows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from robot_vision.features.hog import cell_map
from robot_vision.features.windows import BEARING, TAPER, UNIT_PX, Planes, cut_windows

BINS = 6
CELL_PX = 4
_VALUES_A_CELL = BINS + 2
_POSE_VALUES = 4
_NOISE_LEVELS = 2.0  # gradients this faint are not stretched into shapes


@dataclass(frozen=True)
class Window:
    columns: int  # of cells
    rows: int
    width: float  # in the place's units
    lift: float = 0.0
    straighten: bool = False
    tint: bool = False


def length(windows: Sequence[Window]) -> int:
    return sum(window.columns * window.rows for window in windows) * _VALUES_A_CELL + _POSE_VALUES


def describe_places(planes: Planes, places: np.ndarray, windows: Sequence[Window]) -> np.ndarray:
    """One row a place, with values from 0 to about 2."""
    features, start = np.empty((len(places), length(windows)), np.float32), 0
    for window in windows:
        size = (window.columns * CELL_PX, window.rows * CELL_PX)
        levels, step = planes.tint if window.tint else planes.grey, window.width / size[0]
        stack = cut_windows(levels, int(window.tint), places, size, CELL_PX, step, window.lift, window.straighten)
        start = _normalise(stack, cell_map(stack, CELL_PX, BINS), window.rows, features, start)
    _add_pose(places, features, start)
    return features


@njit(cache=True, fastmath=True, error_model="numpy")
def _normalise(stack: np.ndarray, cells: np.ndarray, rows: int, features: np.ndarray, start: int) -> int:
    """Each cell against its neighbours, then its brightness against that of the near wire, at the top."""
    columns, count = cells.shape[1], rows * cells.shape[1]
    energy, level = np.zeros((rows + 2, columns + 2), np.float32), np.empty(count, np.float32)
    gain, sums = np.empty(count * BINS, np.float32), np.empty(stack.shape[1], np.uint16)
    for index in range(len(features)):
        top, out = 1 + index * (rows + 1), features[index, start : start + count * _VALUES_A_CELL]
        histograms = cells[top : top + rows].reshape(-1)
        for row in range(rows):
            y = (top + row) * CELL_PX
            for x in range(len(sums)):
                sums[x] = np.uint16(stack[y, x]) + stack[y + 1, x] + stack[y + 2, x] + stack[y + 3, x]
            for column in range(columns):
                x, cell, total = column * CELL_PX, row * columns + column, np.float32(0)
                level[cell] = sums[x] + sums[x + 1] + sums[x + 2] + sums[x + 3]
                for b in range(BINS):
                    total += histograms[cell * BINS + b]
                energy[row + 1, column + 1] = total
        for row in range(rows):
            above, here, below = energy[row], energy[row + 1], energy[row + 2]
            for x in range(columns):
                around = above[x + 1] + below[x + 1] + here[x] + here[x + 2] + np.float32(2) * here[x + 1]
                share = np.float32(6) / (around + np.float32(6 * _NOISE_LEVELS * CELL_PX**2))
                for b in range(BINS):
                    gain[(row * columns + x) * BINS + b] = share
        for i in range(count * BINS):
            out[i] = math.sqrt(histograms[i] * gain[i])
        middle, spread = columns + columns // 2, np.float32(0)
        wire = (level[middle - 1] + level[middle] + level[middle + columns - 1] + level[middle + columns]) / np.float32(
            4
        )
        for cell in range(count):
            spread += abs(level[cell] - wire)
        spread = np.float32(0.5) * spread / np.float32(count) + np.float32(4 * CELL_PX**2)
        brighter, darker = out[count * BINS : count * (BINS + 1)], out[count * (BINS + 1) :]
        for cell in range(count):
            contrast = (level[cell] - wire) / (abs(level[cell] - wire) + spread)
            brighter[cell], darker[cell] = max(contrast, np.float32(0)), max(-contrast, np.float32(0))
    return start + count * _VALUES_A_CELL


@njit(cache=True)
def _add_pose(places: np.ndarray, features: np.ndarray, start: int) -> None:
    """Which way gravity pulls in the window, how steeply the wire is seen, and how much detail there can be."""
    for index, place in enumerate(places):
        features[index, start] = 1 + math.sin(place[BEARING])
        features[index, start + 1] = 2 * abs(math.cos(place[BEARING]))
        features[index, start + 2] = min(2.0, 11 * place[TAPER])
        features[index, start + 3] = min(2.0, 6 / place[UNIT_PX])
