"""The compiled loops behind `hog`. They trust their arguments, which `hog` checks.

Pictures are handled a few rows at a time, as one flat run of pixels, so that the work stays in the cache and narrow
pictures vectorise as well as wide ones. Unsigned indices spare numba's test for negative ones, which stops vectorising.
"""

import numpy as np
from numba import float32, int32, njit, uintp

from robot_vision.features.hog_lanes import (
    add_product,
    at_most,
    each_four_times,
    lane_sum,
    load,
    store,
    store_dealt,
    zeros,
)

kernel = njit(cache=True, nogil=True, fastmath={"contract", "nnan", "ninf", "nsz"}, error_model="numpy")

_RUN_PX = 1536  # pixels handled at a time
_TILE_PX = 64  # columns whose histograms are filled at a time
_CLIP = 0.2  # L2-Hys


@kernel
def _read_rows(grey: np.ndarray, top: int, count: int, sqrt_gamma: bool, levels: np.ndarray) -> None:
    """Copy `count` rows and the two that border them, mirrored at the picture's edge."""
    height, width = grey.shape
    flat = grey.reshape(-1)
    above = top - 1 if top > 0 else min(1, height - 1)
    below = top + count if top + count < height else max(height - 2, 0)
    for row, to, rows in ((above, 0, 1), (top, 1, count), (below, count + 1, 1)):
        source, target = uintp(row * width), uintp(to * width)
        for i in range(uintp(rows * width)):
            levels[target + i] = flat[source + i]
    if sqrt_gamma:
        for i in range(uintp((count + 2) * width)):
            levels[i] = np.sqrt(abs(levels[i]))


@kernel
def _vote(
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
def _buffers(rows: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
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
    levels, inner, places, votes = _buffers(bands * cell, width)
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
        _read_rows(grey, row * cell, count * cell, False, levels)
        _vote(levels, width, count * cell, inner, bins, signed, starts, 2, places, votes)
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
def _normalise(raw: np.ndarray, blocks: np.ndarray) -> None:
    """L2-Hys with OpenCV's constants, from the start of `raw` into the rows of `blocks`."""
    count, size = blocks.shape
    whole = size - size % 4
    scales = np.empty(count, np.float32)
    for target, floor, limit in ((raw, 0.1 * size, _CLIP), (blocks.reshape(-1), 1e-3, 1.0)):
        for block in range(count):
            squares = zeros(4)
            for at in range(block * size, block * size + whole, 4):
                squares = add_product(squares, load(raw, at, 4), load(raw, at, 4))
            scales[block] = lane_sum(squares)
        for rest in range(whole, size):
            for block in range(count):
                scales[block] += raw[block * size + rest] ** 2
        for block in range(count):
            scales[block] = float32(1) / (np.sqrt(scales[block]) + float32(floor))
        for block in range(count):
            scale = scales[block]
            for at in range(block * size, block * size + whole, 4):
                store(target, at, at_most(add_product(zeros(4), load(raw, at, 4), scale), limit))
        for rest in range(whole, size):
            for block in range(count):
                target[block * size + rest] = min(raw[block * size + rest] * scales[block], limit)


@kernel
def _sum_down(
    places: np.ndarray, votes: np.ndarray, width: int, left: int, right: int, weights: np.ndarray, columns: np.ndarray
) -> None:
    """Add the votes of some columns to their histograms, each bin of which has a lane for each of four weights."""
    for y in range(len(weights)):
        both_bins = load(weights, 8 * y, 8)
        for i in range(uintp(y * width + left), uintp(y * width + right)):
            at = places[i]
            vote = each_four_times(load(votes, uintp(2) * i, 2))
            store(columns, at, add_product(load(columns, at, 8), both_bins, vote))


@kernel
def _sum_across(
    columns: np.ndarray, pitch: int, across: np.ndarray, cell: int, first: int, last: int, sums: np.ndarray
) -> None:
    """Weigh the columns of some blocks into their cells. `sums` is [lane, block, cell, bin]."""
    _, cols, side, slots = sums.shape
    lane_step = cols * side * slots
    for kx in range(side):
        left, right = max(0, kx * cell - cell // 2), min(side * cell, (kx + 1) * cell + cell // 2)
        for part in range(0, pitch, 40):
            for col in range(first, last):
                a = b = c = d = e = zeros(8)  # LLVM would split one vector of 40 into single numbers
                for x in range(left, right):
                    at, weight = (col * cell + x) * pitch + part, across[uintp(kx), uintp(x)]
                    a = add_product(a, load(columns, at, 8), weight)
                    b = add_product(b, load(columns, at + 8, 8), weight)
                    c = add_product(c, load(columns, at + 16, 8), weight)
                    d = add_product(d, load(columns, at + 24, 8), weight)
                    e = add_product(e, load(columns, at + 32, 8), weight)
                at = (col * side + kx) * slots + part // 4
                store_dealt(sums, at, lane_step, (a, b, c, d))
                store_dealt(sums, at + 8, lane_step, (e,))


@kernel
def _gather_blocks(sums: np.ndarray, row: int, bins: int, raw: np.ndarray) -> None:
    """Add up the rows of cells that make one row of blocks. `sums` is [row of cells modulo side, lane, ...]."""
    side, _, cols, _, slots = sums.shape
    for ky in range(side):
        total = sums[row % side, ky].reshape(-1)
        for down in range(1, side):
            more = sums[(row + down) % side, down * side + ky].reshape(-1)
            for i in range(uintp(len(total))):
                total[i] += more[i]
        for at in range(0, len(total), slots):
            total[uintp(at)] += total[uintp(at + bins)]
    first, lane_step = (row % side) * sums.size // side, cols * side * slots
    for i in range(cols * side):
        for ky in range(side):
            # Each copy overshoots into the next one's place, so their order matters.
            source, target = first + ky * lane_step + i * slots, (i * side + ky) * bins
            store(raw, target, load(sums, source, 12))
            for b in range(12, bins, 12):
                store(raw, target + b, load(sums, source + b, 12))


@kernel
def fill_blocks(
    greys: np.ndarray, across: np.ndarray, down: np.ndarray, bins: int, signed: bool, sqrt_gamma: bool, out: np.ndarray
) -> None:
    """A pixel's weight in a block's cell is a row's weight times a column's, so sum down the columns, then across.

    `across` is [cell of the block, column of the block]. A row of cells lies in `side` rows of blocks and feeds `side`
    cells of each; `down` has those weights in groups of four, as [group, row of the cell, the four twice over].
    """
    side, cell = across.shape[0], down.shape[1]
    _, rows, cols, size = out.shape
    width = greys.shape[2]
    used = (cols + side - 1) * cell
    slots = (bins + 10) // 10 * 10  # one more than the bins: the first, come round again
    pitch = 4 * slots
    levels, inner, places, votes = _buffers(cell, width)
    starts = np.empty(cell * width, np.int32)
    for y in range(cell):
        for x in range(width):
            starts[y * width + x] = x * pitch
    columns = np.empty(used * pitch, np.float32)
    sums = np.empty((side, 4 * len(down) + 1, cols, side, slots), np.float32)  # a spare lane to overshoot into
    raw = np.empty(cols * size + 12, np.float32)
    for picture in range(len(greys)):
        for band in range(rows + side - 1):
            _read_rows(greys[picture], band * cell, cell, sqrt_gamma, levels)
            _vote(levels, width, cell, inner, bins, signed, starts, 4, places, votes)
            for group in range(len(down)):
                done = 0
                for left in range(0, used, _TILE_PX):
                    right = min(left + _TILE_PX, used)
                    for at in range(left * pitch, right * pitch, 40):
                        store(columns, at, zeros(40))
                    _sum_down(places, votes, width, left, right, down[group], columns)
                    ready = max(0, right // cell - side + 1)
                    _sum_across(columns, pitch, across, cell, done, ready, sums[band % side, 4 * group :])
                    done = ready
            if band >= side - 1:
                _gather_blocks(sums, band - side + 1, bins, raw)
                _normalise(raw, out[picture, band - side + 1])


@kernel
def fill_responses(features: np.ndarray, offsets: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Slide a filter over a map, four windows at a time. Each row of eight weights has its offset in the map."""
    _, width, depth = features.shape
    rows, cols = out.shape
    for row in range(rows):
        for col in range(0, cols, 4):
            second, third, fourth = min(1, cols - 1 - col), min(2, cols - 1 - col), min(3, cols - 1 - col)
            corner = (row * width + col) * depth
            a = b = c = d = zeros(8)
            for i in range(uintp(len(offsets))):
                at, eight = corner + offsets[i], load(weights, uintp(8) * i, 8)
                a = add_product(a, load(features, at, 8), eight)
                b = add_product(b, load(features, at + second * depth, 8), eight)
                c = add_product(c, load(features, at + third * depth, 8), eight)
                d = add_product(d, load(features, at + fourth * depth, 8), eight)
            out[row, col], out[row, col + second] = lane_sum(a), lane_sum(b)
            out[row, col + third], out[row, col + fourth] = lane_sum(c), lane_sum(d)
