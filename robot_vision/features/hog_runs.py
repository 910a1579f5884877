"""Features of a short run of something long, such as a few discs of an insulator string, lying along the rows.

Everything is pooled along the run, so it does not matter where the discs fall, only that they repeat.
"""

from typing import Any

import numpy as np
from numba import float32, uintp

from robot_vision.features.hog import cell_map
from robot_vision.features.hog_kernels import kernel
from robot_vision.features.hog_lanes import add_product, lane_sum, load, store, zeros
from robot_vision.features.hog_pyramid import COLOUR_STEP, View

ROW_PX = COLOUR_STEP
THICKNESS_PX = 16  # views are scaled so that the thing is this thick
SEGMENT_PX = 32
WINDOW_ROWS = 10  # the thing's four, and three on each side

BINS = 8
# The channels after the bins.
CONTRAST, UNEVENNESS, REPEAT, LAB = 8, 9, slice(10, 17), slice(17, 20)
CHANNELS = 20

_LAGS = 12  # 0 to 11 px, which covers discs as far apart as 0.7 of their width
_TILE = BINS + _LAGS + 4  # sums kept for each tile: bins, lagged products, colour


def segment_map(view: View, stride_px: int) -> np.ndarray:
    """float32[segments, rows, CHANNELS], for segments that start every 8 or 16 px along the view."""
    height, width = view.grey.shape
    out = np.empty(((width - SEGMENT_PX) // stride_px + 1, height // ROW_PX, CHANNELS), np.float32)
    _fill_segments(view.grey, cell_map(view.grey, ROW_PX, BINS), view.lab, stride_px, out)
    return out


def windows_at(segments: np.ndarray, along: np.ndarray, top: np.ndarray) -> np.ndarray:
    """One row of features for each window, given by its segment and its top row."""
    rows = top[:, None] + np.arange(WINDOW_ROWS)
    return segments[along[:, None], rows].reshape(len(top), WINDOW_ROWS * CHANNELS)


def mirrored(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each window in one of its four reflections."""
    windows = windows.reshape(-1, WINDOW_ROWS, CHANNELS).copy()
    rows_reversed, bins_reversed = rng.random((2, len(windows))) < 0.5
    windows[rows_reversed] = windows[rows_reversed, ::-1]
    windows[bins_reversed, :, :BINS] = windows[bins_reversed, :, BINS - 1 :: -1]
    return windows.reshape(-1, WINDOW_ROWS * CHANNELS)


@kernel
def _sum_tiles(slopes: np.ndarray, cells: np.ndarray, lab: np.ndarray, stride: int, tiles: np.ndarray) -> None:
    pitch = slopes.shape[1]
    for tile in range(len(tiles)):
        bins = zeros(8)
        lightness = green_red = blue_yellow = 0
        for col in range(uintp(tile * stride // ROW_PX), uintp((tile + 1) * stride // ROW_PX)):
            bins = add_product(bins, load(cells, col * BINS, 8), 1)
            lightness, green_red, blue_yellow = (
                lightness + lab[col, 0],
                green_red + lab[col, 1],
                blue_yellow + lab[col, 2],
            )
        store(tiles, tile * _TILE, bins)
        tiles[tile, BINS + _LAGS], tiles[tile, BINS + _LAGS + 1] = lightness, green_red
        tiles[tile, BINS + _LAGS + 2] = blue_yellow
        for lag in range(_LAGS):
            total = zeros(8)
            for x in range(tile * stride, (tile + 1) * stride, 8):
                for y in range(ROW_PX):
                    at = y * pitch + x + 8 - lag // 2
                    total = add_product(total, load(slopes, at, 8), load(slopes, at + lag, 8))
            tiles[tile, BINS + lag] = lane_sum(total)


@kernel
def _fill_segments(grey: np.ndarray, cells: np.ndarray, lab: np.ndarray, stride: int, out: np.ndarray) -> None:
    count: Any = len(out)
    rows = out.shape[1]
    width, span = grey.shape[1], SEGMENT_PX // stride
    slopes = np.zeros((ROW_PX, width + 16), np.float32)
    tiles = np.zeros((width // stride, _TILE), np.float32)
    # Channels first, so that the loops below vectorise along the row.
    sums, halves = np.empty((_TILE, count), np.float32), np.empty(count, np.float32)
    values = np.empty((CHANNELS, count), np.float32)
    for row in range(rows):
        for y in range(ROW_PX):
            line = grey[row * ROW_PX + y]
            for x in range(uintp(width - 1)):
                slopes[y, x + uintp(8)] = float32(line[x + uintp(1)]) - float32(line[x])
        _sum_tiles(slopes, cells[row], lab[row], stride, tiles)
        for i in range(uintp(count)):
            halves[i] = tiles[i, BINS] + (tiles[i + uintp(1), BINS] if span == 4 else float32(0))
            for k in range(_TILE):
                sums[k, i] = tiles[i, k] + tiles[i + uintp(1), k]
            for more in range(2, span):
                for k in range(_TILE):
                    sums[k, i] += tiles[i + uintp(more), k]
        _to_channels(sums, halves, values)
        for i in range(uintp(count)):
            for k in range(CHANNELS):
                out[i, row, k] = values[k, i]


@kernel
def _to_channels(sums: np.ndarray, halves: np.ndarray, values: np.ndarray) -> None:
    """Each channel is scaled to a spread of about 0.2."""
    count: Any = uintp(len(halves))
    area, cells = float32(SEGMENT_PX * ROW_PX), float32(SEGMENT_PX // ROW_PX)
    totals, lowest = np.full(len(halves), area), np.ones(len(halves), np.float32)
    rebound, period = np.zeros(len(halves), np.float32), np.zeros(len(halves), np.float32)
    for k in range(BINS):
        for i in range(count):
            totals[i] += sums[k, i]
    for k in range(BINS):
        for i in range(count):
            values[k, i] = float32(1.5) * np.sqrt(abs(sums[k, i]) / totals[i])
    for i in range(count):
        values[CONTRAST, i] = float32(0.8) * np.sqrt(np.sqrt(totals[i] / area))
        totals[i] = float32(1) / (sums[BINS, i] + area)
        values[UNEVENNESS, i] = float32(0.7) * abs(float32(2) * halves[i] - sums[BINS, i]) * totals[i]
    for lag in range(1, _LAGS):
        for i in range(count):
            likeness = max(min(sums[BINS + lag, i] * totals[i], float32(1)), float32(-1))
            sums[BINS + lag, i] = likeness
            lowest[i] = min(lowest[i], likeness)
            period[i] = float32(lag / _LAGS) if likeness - lowest[i] > rebound[i] else period[i]
            rebound[i] = max(rebound[i], likeness - lowest[i])
    for k, lag in enumerate((1, 2, 3, 5)):
        for i in range(count):
            values[10 + k, i] = sums[BINS + lag, i]
    for i in range(count):
        values[14, i], values[15, i], values[16, i] = lowest[i], rebound[i], period[i] * rebound[i]
    for i in range(count):
        values[17, i] = sums[BINS + _LAGS, i] / (cells * float32(255))
    for k in range(1, 3):
        for i in range(count):
            chroma = sums[BINS + _LAGS + k, i] / cells - float32(128)
            values[17 + k, i] = float32(0.6) * chroma / (abs(chroma) + float32(12))
