"""A coarse search for two straight edges that come in from the picture's border and converge."""

import numpy as np
from numba import njit

STEP_PX = 2.0  # of the band's pixels
ROWS_A_SLICE = 3
SLICE_PX = STEP_PX * ROWS_A_SLICE
SLOPE_STEP = 0.0125
_EDGE_NEEDED = 0.2  # a slice with less evidence counts against a line
_LINES_TRIED = 10


@njit(cache=True, fastmath=True)
def _edge_evidence(band: np.ndarray, faint: float) -> np.ndarray:
    """Per slice and column, 0 to 1: a crisp step across the band. Averaging along it first suppresses the strands."""
    slices, width = (band.shape[0] - 2) // ROWS_A_SLICE, band.shape[1]
    evidence = np.zeros((slices, width), np.float32)
    across, along = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for index in range(slices):
        top = index * ROWS_A_SLICE
        a, b, c, d, e = band[top], band[top + 1], band[top + 2], band[top + 3], band[top + 4]
        level = b.astype(np.float32) + c + d
        for x in range(1, width - 1):
            across[x] = abs(level[x + 1] - level[x - 1])
            along[x] = abs(np.float32(c[x]) - np.float32(a[x])) + abs(np.float32(e[x]) - np.float32(c[x]))
        for x in range(3, width - 3):
            crisp = across[x] - np.float32(0.5) * min(across[x - 2], across[x + 2])
            rough = np.float32(0.8) * (along[x - 1] + along[x + 1])
            evidence[index, x] = max(crisp, np.float32(0)) / (across[x] + rough + np.float32(faint))
    return evidence


@njit(cache=True, fastmath=True)
def _line_scores(evidence: np.ndarray, slopes: int) -> tuple[np.ndarray, np.ndarray]:
    """For each slope and column at the border: the best total over a run that starts there, and its slices."""
    slices, width = evidence.shape
    best, lengths = np.zeros((slopes, width), np.float32), np.zeros((slopes, width), np.float32)
    for slope in range(slopes):
        run = np.zeros(width, np.float32)
        for index in range(slices):
            shift = round((slope - slopes // 2) * SLOPE_STEP * (index + 0.5) * ROWS_A_SLICE)
            first, last = max(0, -shift), min(width, width - shift)
            found, total = evidence[index, first + shift : last + shift], run[first:last]
            top, length, count = best[slope, first:last], lengths[slope, first:last], np.float32(index + 1)
            for x in range(last - first):
                total[x] += found[x] - np.float32(_EDGE_NEEDED)
                length[x] = count if total[x] > top[x] else length[x]
                top[x] = max(top[x], total[x])
    return best, lengths


@njit(cache=True, fastmath=True)
def surprise(inward_px: float, apex_px: tuple) -> float:
    """What a score is divided by for an apex this far in from the border. Bounded, so that a mistake does not stick."""
    return 1 + 0.45 * min(1.0, ((inward_px - apex_px[2]) / apex_px[3]) ** 2)


@njit(cache=True, fastmath=True)
def find_edge_pairs(
    band: np.ndarray, tint_band: np.ndarray, max_slope: float, tapers: tuple, apex_px: tuple
) -> np.ndarray:
    """Rows of score, centre and half width at the border, lean, taper and length, best first.

    The band's first row lies at the border. `tapers` and `apex_px`, the apex's distance from it, are ranges;
    the latter goes on with its likeliest value and that one's tolerance.
    """
    slopes, width = 2 * int(max_slope / SLOPE_STEP) + 1, band.shape[1]
    grey, tint = _edge_evidence(band, 18.0), _edge_evidence(tint_band, 14.0)
    scores, lengths = _line_scores(np.maximum(grey, tint) + np.float32(0.3) * np.minimum(grey, tint), slopes)
    column_best, column_slope = np.zeros(width, np.float32), np.zeros(width, np.int64)
    for slope in range(slopes):
        for x in range(width):
            if scores[slope, x] > column_best[x]:
                column_best[x], column_slope[x] = scores[slope, x], slope
    pairs = np.zeros((2 * _LINES_TRIED, 6))
    for tried in range(_LINES_TRIED):
        x = int(np.argmax(column_best))
        slope = column_slope[x]
        if column_best[x] <= 0.5:
            break
        column_best[max(0, x - 1) : x + 2] = 0
        for side in (-1, 1):  # where the other edge lies
            pair = pairs[2 * tried + (side > 0)]
            for turn in range(max(1, int(2 * tapers[0] / SLOPE_STEP)), int(2 * tapers[1] / SLOPE_STEP) + 2):
                other_slope, taper = slope - side * turn, turn * SLOPE_STEP / 2
                for gap in range(
                    max(4, int(2 * taper * apex_px[0] / STEP_PX)), int(2 * taper * apex_px[1] / STEP_PX) + 2
                ):
                    other = x + side * gap
                    if not (0 <= other < width and 0 <= other_slope < slopes):
                        break
                    one, two = scores[slope, x], scores[other_slope, other]
                    # Both edges must show. A highlight along the wire is an edge too, so the wider pair wins a tie.
                    score = (one + two + 2 * min(one, two)) * (1 + 0.004 * min(gap, 40))
                    score /= surprise(gap * STEP_PX / (2 * taper), apex_px)
                    if score > pair[0]:
                        pair[0], pair[1], pair[2] = score, (x + other - width + 1) / 2 * STEP_PX, gap / 2 * STEP_PX
                        pair[3], pair[4] = ((slope + other_slope) / 2 - slopes // 2) * SLOPE_STEP, taper
                        pair[5] = max(lengths[slope, x], lengths[other_slope, other]) * SLICE_PX
    return pairs[np.argsort(-pairs[:, 0])]
