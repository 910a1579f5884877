"""The compiled loops that make normalised HOG blocks. They trust their arguments, which `hog` checks."""

import numpy as np
from numba import float32, uintp

from robot_vision.features.hog_kernels import cast_votes, kernel, read_rows, row_buffers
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

_TILE_PX = 64  # columns whose histograms are filled at a time
_CLIP = 0.2  # L2-Hys


@kernel
def _normalise(raw: np.ndarray, count: int, size: int, out: np.ndarray, first: int, step: int) -> None:
    """L2-Hys with OpenCV's constants. Block i of `raw` goes to out[first + i * step]."""
    whole = size - size % 4
    scales = np.empty(count, np.float32)
    for target, start, pitch, floor, limit in ((raw, 0, size, 0.1 * size, _CLIP), (out, first, step, 1e-3, 1.0)):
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
            source, to, scale = block * size, start + block * pitch, scales[block]
            for at in range(0, whole, 4):
                store(target, to + at, at_most(add_product(zeros(4), load(raw, source + at, 4), scale), limit))
        for rest in range(whole, size):
            for block in range(count):
                target[start + block * pitch + rest] = min(raw[block * size + rest] * scales[block], limit)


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
    greys: np.ndarray,
    across: np.ndarray,
    down: np.ndarray,
    bins: int,
    signed: bool,
    sqrt_gamma: bool,
    by_column: bool,
    out: np.ndarray,
) -> None:
    """A pixel's weight in a block's cell is a row's weight times a column's, so sum down the columns, then across.

    `across` is [cell of the block, column of the block]. A row of cells lies in `side` rows of blocks and feeds `side`
    cells of each; `down` has those weights in groups of four, as [group, row of the cell, the four twice over].
    """
    side, cell = across.shape[0], down.shape[1]
    size = out.shape[3]
    rows, cols = (out.shape[2], out.shape[1]) if by_column else (out.shape[1], out.shape[2])
    row_step, col_step = (size, rows * size) if by_column else (cols * size, size)
    width = greys.shape[2]
    used = (cols + side - 1) * cell
    slots = (bins + 10) // 10 * 10  # one more than the bins: the first, come round again
    pitch = 4 * slots
    levels, inner, places, votes = row_buffers(cell, width)
    starts = np.empty(cell * width, np.int32)
    for y in range(cell):
        for x in range(width):
            starts[y * width + x] = x * pitch
    columns = np.empty(used * pitch, np.float32)
    sums = np.empty((side, 4 * len(down) + 1, cols, side, slots), np.float32)  # a spare lane to overshoot into
    raw = np.empty(cols * size + 12, np.float32)
    for picture in range(len(greys)):
        for band in range(rows + side - 1):
            read_rows(greys[picture], band * cell, cell, sqrt_gamma, levels)
            cast_votes(levels, width, cell, inner, bins, signed, starts, 4, places, votes)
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
                _normalise(raw, cols, size, out[picture].reshape(-1), (band - side + 1) * row_step, col_step)
