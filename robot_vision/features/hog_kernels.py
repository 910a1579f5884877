"""The compiled loops behind `hog`. They trust their arguments, which `hog` checks.

Pictures are handled a few rows at a time, as one flat run of pixels, so that the work stays in the cache and narrow
pictures vectorise as well as wide ones. Unsigned indices spare numba's test for negative ones, which stops vectorising.
"""

import numpy as np
from numba import float32, int32, njit, uintp

from robot_vision.features.hog_lanes import add_product, at_most, each_four_times, lane_sum, load, store, zeros

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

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
    turn = float32(bins)
    half = turn / float32(2) if signed else turn
    radian = half / float32(np.pi)
    # A minimax polynomial for the arctangent on [-1, 1], good to 0.005 degrees.
    c1, c3 = float32(0.9992138) * radian, float32(-0.3211750) * radian
    c5, c7 = float32(0.1462645) * radian, float32(-0.0389865) * radian
    for i in range(uintp(count * width)):
        dx = (levels[right + i] - levels[left + i]) * inner[i]
        dy = levels[below + i] - levels[i]
        t = (abs(dy) - abs(dx)) / (abs(dy) + abs(dx) + float32(1e-20))
        t2 = t * t
        angle = half * float32(0.25) + t * (c1 + t2 * (c3 + t2 * (c5 + t2 * c7)))
        angle = half - angle if dx < 0 else angle
        angle = turn - angle if dy < 0 else angle
        angle -= float32(0.5)
        angle = angle + turn if angle < 0 else angle
        angle = min(angle, turn - float32(1e-4))
        lower = int32(angle)
        size = np.sqrt(dx * dx + dy * dy)
        upper_vote = size * (angle - float32(lower))
        places[i] = starts[i] + lower * int32(step)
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
def _normalise(blocks: np.ndarray) -> None:
    """L2-Hys on each row, with OpenCV's constants."""
    count, size = blocks.shape
    whole = size - size % 4
    flat = blocks.reshape(-1)
    scales = np.empty(count, np.float32)
    for floor, limit in ((float32(0.1 * size), float32(_CLIP)), (float32(1e-3), float32(1))):
        for block in range(count):
            squares = zeros(4)
            for at in range(block * size, block * size + whole, 4):
                squares = add_product(squares, load(flat, at, 4), load(flat, at, 4))
            total = lane_sum(squares)
            for at in range(block * size + whole, (block + 1) * size, 4):
                for rest in range(at, (block + 1) * size):
                    total += flat[rest] * flat[rest]
            scales[block] = total
        for block in range(count):
            scales[block] = float32(1) / (np.sqrt(scales[block]) + floor)
        for block in range(count):
            scale = scales[block]
            for at in range(block * size, block * size + whole, 4):
                store(flat, at, at_most(add_product(zeros(4), load(flat, at, 4), scale), limit))
            for at in range(block * size + whole, (block + 1) * size):
                flat[at] = min(flat[at] * scale, limit)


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
    pitch = (4 * (bins + 1) + 39) // 40 * 40  # a column's histogram; the extra bin is the first, come round again
    levels, inner, places, votes = _buffers(cell, width)
    starts = np.empty(cell * width, np.int32)
    for y in range(cell):
        for x in range(width):
            starts[y * width + x] = x * pitch
    columns = np.empty(used * pitch, np.float32)
    sums = np.empty(cols * side * pitch, np.float32)
    for picture in range(len(greys)):
        flat = out[picture].reshape(-1)
        for band in range(rows + side - 1):
            _read_rows(greys[picture], band * cell, cell, sqrt_gamma, levels)
            _vote(levels, width, cell, inner, bins, signed, starts, 4, places, votes)
            if band < rows:
                out[picture, band] = 0
            for group in range(len(down)):
                col = 0
                for left in range(0, used, _TILE_PX):
                    right = min(left + _TILE_PX, used)
                    for at in range(left * pitch, right * pitch, 40):
                        store(columns, at, zeros(40))
                    for y in range(cell):
                        weights = load(down, (group * cell + y) * 8, 8)
                        for i in range(y * width + left, y * width + right):
                            at = places[uintp(i)]
                            vote = each_four_times(load(votes, 2 * i, 2))
                            store(columns, at, add_product(load(columns, at, 8), weights, vote))
                    while (col + side) * cell <= right:
                        for kx in range(side):
                            for part in range(0, pitch, 40):
                                total = zeros(40)
                                for x in range(
                                    max(0, kx * cell - cell // 2), min(side * cell, (kx + 2) * cell - cell // 2)
                                ):
                                    column = load(columns, (col * cell + x) * pitch + part, 40)
                                    total = add_product(total, column, across[uintp(kx), uintp(x)])
                                store(sums, (col * side + kx) * pitch + part, total)
                        col += 1
                for at in range(0, len(sums), pitch):
                    store(sums, at, add_product(load(sums, at, 4), load(sums, at + 4 * bins, 4), 1))
                for lane in range(min(4, side * side - 4 * group)):
                    back, ky = divmod(4 * group + lane, side)
                    if 0 <= band - back < rows:
                        first = (band - back) * cols * size + ky * bins
                        for b in range(bins):
                            for i in range(cols * side):
                                flat[uintp(first + b + i * side * bins)] += sums[uintp(i * pitch + 4 * b + lane)]
            if band >= side - 1:
                _normalise(out[picture, band - side + 1])
