"""The compiled loops behind `hog`. They trust their arguments, which `hog` checks.

Pictures are handled a few rows at a time, as one flat run of pixels, so that the work stays in the cache and narrow
pictures vectorise as well as wide ones. Unsigned indices spare numba's test for negative ones, which stops vectorising.
Numba's cache watches only a kernel's own file: after changing this one or `hog_lanes`, delete `__pycache__` here.
"""

import numpy as np
from numba import float32, int32, njit, uintp

from robot_vision.features.hog_lanes import (
    add_product,
    lane_sum,
    load,
    store,
    zeros,
)

kernel = njit(cache=True, nogil=True, fastmath={"contract", "nnan", "ninf", "nsz"}, error_model="numpy")

_RUN_PX = 1536  # pixels handled at a time


@kernel
def read_rows(grey: np.ndarray, top: int, count: int, sqrt_gamma: bool, levels: np.ndarray) -> None:
    """Copy `count` rows and the two that border them, mirrored at the picture's edge."""
    height, width = grey.shape
    flat = grey.reshape(-1)
    above = top - 1 if top > 0 else min(1, height - 1)
    below = top + count if top + count < height else max(height - 2, 0)
    for row, to, rows in ((above, 0, 1), (top, 1, count), (below, count + 1, 1)):
        source, target = uintp(row * width), uintp(to * width)
        if sqrt_gamma:
            for i in range(uintp(rows * width)):
                levels[target + i] = np.sqrt(abs(float32(flat[source + i])))
        else:
            for i in range(uintp(rows * width)):
                levels[target + i] = flat[source + i]


@kernel
def cast_votes(
    levels: np.ndarray, width: int, count: int, inner: np.ndarray, bins: int, signed: bool,
    starts: np.ndarray, step: int, places: np.ndarray, votes: np.ndarray,
) -> None:  # fmt: skip
    """Share each pixel's gradient between two neighbouring bins. Its place is its start + step * the lower bin."""
    left, right, below = uintp(width - 1), uintp(width + 1), uintp(2 * width)
    angles, sizes = np.empty(count * width, np.float32), np.empty(count * width, np.float32)
    half = float32(bins / 2 if signed else bins)  # angles are counted in bins; this is 180 degrees
    quarter, eighth, radian = half / float32(2), half / float32(4), half / float32(np.pi)
    centre = (half if signed else quarter) + float32(0.5)
    # A minimax polynomial for the arctangent on [-1, 1], good to 0.005 degrees.
    c1, c3 = float32(0.9992138) * radian, float32(-0.3211750) * radian
    c5, c7 = float32(0.1462645) * radian, float32(-0.0389865) * radian
    # Two short loops keep more pixels in flight than one long one.
    for i in range(uintp(count * width)):
        dx = (levels[right + i] - levels[left + i]) * inner[i]
        dy = levels[below + i] - levels[i]
        t = (abs(dx) - abs(dy)) / (abs(dx) + abs(dy) + float32(1e-20))
        t2 = t * t
        from_vertical = eighth + t * c1 + (t * t2) * (c3 + t2 * (c5 + t2 * c7))
        if signed:
            angles[i] = centre - np.copysign(quarter + np.copysign(from_vertical, dx), dy)
        else:
            angles[i] = centre - np.copysign(from_vertical, dx * dy)
        sizes[i] = dx * dx + dy * dy
    for i in range(uintp(count * width)):
        upper = int32(angles[i])
        size = np.sqrt(sizes[i])
        upper_vote = size * (angles[i] - float32(upper))
        places[i] = starts[i] + int32(step) * (int32(bins - 1) if upper == 0 else int32(upper - 1))
        votes[uintp(2) * i] = size - upper_vote
        votes[uintp(2) * i + uintp(1)] = upper_vote


@kernel
def row_buffers(rows: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    inner = np.ones(rows * width, np.float32)  # mirroring leaves the outermost columns no horizontal gradient
    for y in range(rows):
        inner[y * width] = inner[y * width + width - 1] = 0
    levels = np.empty((rows + 2) * width, np.float32)
    return levels, inner, np.empty(rows * width, np.int32), np.empty(2 * rows * width, np.float32)


@kernel
def fill_cells(grey: np.ndarray, cell: int, signed: bool, out: np.ndarray) -> None:
    rows, cols, bins = out.shape
    width = grey.shape[1]
    bands = min(rows, max(1, _RUN_PX // (cell * width)))
    levels, inner, places, votes = row_buffers(bands * cell, width)
    # Each bin holds a pair: its own votes and those for the next bin. One more cell takes the columns left over.
    pairs = np.zeros((bands * cols + 1) * bins * 2, np.float32)
    starts = np.full(bands * cell * width, bands * cols * bins * 2, np.int32)
    for y in range(bands * cell):
        for col in range(cols):
            for x in range(col * cell, (col + 1) * cell):
                starts[y * width + x] = (y // cell * cols + col) * bins * 2
    flat = out.reshape(-1)
    for row in range(0, rows, bands):
        count = min(bands, rows - row)
        read_rows(grey, row * cell, count * cell, False, levels)
        cast_votes(levels, width, count * cell, inner, bins, signed, starts, 2, places, votes)
        for i in range(count * cell * width):
            at = places[uintp(i)]
            store(pairs, at, add_product(load(pairs, at, 2), load(votes, 2 * i, 2), 1))
        first = row * cols * bins
        for i in range(uintp(count * cols * bins - 1)):
            flat[uintp(first + 1) + i] = pairs[uintp(2) * i + uintp(1)] + pairs[uintp(2) * i + uintp(2)]
        for i in range(0, count * cols * bins, bins):
            flat[uintp(first + i)] = pairs[uintp(2 * i)] + pairs[uintp(2 * (i + bins) - 1)]
        pairs[:] = 0


@kernel
def fill_responses(features: np.ndarray, offsets: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Slide a filter over a map. Each row of eight weights has its offset in the map.

    Eight windows, two rows of four, are summed at a time, to keep the multipliers busy. At the edge some coincide.
    """
    _, width, depth = features.shape
    rows, cols = out.shape
    for y0 in range(0, rows, 2):
        y1 = min(y0 + 1, rows - 1)
        for x0 in range(0, cols, 4):
            x1, x2, x3 = min(x0 + 1, cols - 1), min(x0 + 2, cols - 1), min(x0 + 3, cols - 1)
            a = b = c = d = e = f = g = h = zeros(8)
            for i in range(uintp(len(offsets))):
                eight = load(weights, uintp(8) * i, 8)
                upper, lower = y0 * width * depth + offsets[i], y1 * width * depth + offsets[i]
                a = add_product(a, load(features, upper + x0 * depth, 8), eight)
                b = add_product(b, load(features, upper + x1 * depth, 8), eight)
                c = add_product(c, load(features, upper + x2 * depth, 8), eight)
                d = add_product(d, load(features, upper + x3 * depth, 8), eight)
                e = add_product(e, load(features, lower + x0 * depth, 8), eight)
                f = add_product(f, load(features, lower + x1 * depth, 8), eight)
                g = add_product(g, load(features, lower + x2 * depth, 8), eight)
                h = add_product(h, load(features, lower + x3 * depth, 8), eight)
            out[y0, x0], out[y0, x1], out[y0, x2], out[y0, x3] = lane_sum(a), lane_sum(b), lane_sum(c), lane_sum(d)
            out[y1, x0], out[y1, x1], out[y1, x2], out[y1, x3] = lane_sum(e), lane_sum(f), lane_sum(g), lane_sum(h)
