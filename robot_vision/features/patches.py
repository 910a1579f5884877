"""A cut-out as a cloud of small overlapping patches: median-filtered HOG cells, with their colour and place."""

import math

import cv2
import numpy as np

from robot_vision.features.grey import to_grey
from robot_vision.features.hog import cell_map
from robot_vision.features.hog_kernels import kernel

CELL_PX = 4
BINS = 8
SIDE_CELLS = 4
LEVEL_CELLS = (1200, 450, 170, 64)  # the cut-out is resized to each of these areas, keeping its shape
LENGTH = SIDE_CELLS**2 * (BINS + 3) + 3

# By grey level, how far from the median a pixel may be. Impulses are nearly always black or white.
_TOLERANCE = np.array([8] * 8 + [80] * 240 + [8] * 8, np.uint8)
_SMOOTHING = np.array([0.2, 0.6, 0.2], np.float32)  # shares each gradient with the neighbouring cells
_USUAL_SPREAD = np.array([40, 6, 6], np.float32)  # of brightness and of the two colour differences
_COLOUR_WEIGHT = 0.2 / SIDE_CELLS
_CONTRAST_WEIGHT = 0.1


def patches_of(pixels: np.ndarray) -> np.ndarray:
    """float32[patches, LENGTH]. The same cloud for a cut-out that is mirrored or turned by a right angle."""
    filtered = _despeckled(pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR))
    if filtered.shape[0] > filtered.shape[1]:
        filtered = cv2.transpose(filtered)
    shapes = [_cells_across(area, filtered.shape[1] / filtered.shape[0]) for area in LEVEL_CELLS]
    finest = cv2.cvtColor(_resized(filtered, *shapes[0], CELL_PX).astype(np.float32), cv2.COLOR_BGR2YCrCb)
    grey = cv2.extractChannel(finest, 0)
    # Colour counts relative to the cut-out's mean: the light and the ground change, the contrast with them less so.
    colour = _resized(finest, *shapes[0], 1)
    colour = (colour - np.array(cv2.mean(colour)[:3], np.float32)) / _USUAL_SPREAD
    clouds = []
    for rows, cols in shapes:
        cells = cv2.sepFilter2D(
            cell_map(_resized(grey, rows, cols, CELL_PX), CELL_PX, BINS), -1, _SMOOTHING, _SMOOTHING
        )
        clouds.append(_gather(cells, np.arcsinh(_resized(colour, rows, cols, 1))))
    return np.concatenate(clouds)


def _despeckled(pixels: np.ndarray) -> np.ndarray:
    """A 3x3 median, only where a pixel stands out from it: a plain one also wipes out the discs of far strings."""
    filtered = cv2.medianBlur(pixels, 3)
    grey = to_grey(pixels)
    sound = cv2.compare(cv2.absdiff(grey, to_grey(filtered)), cv2.LUT(grey, _TOLERANCE), cv2.CMP_LE)
    return cv2.copyTo(pixels, sound, filtered)


def _cells_across(area: int, elongation: float) -> tuple[int, int]:
    rows = max(SIDE_CELLS, round(math.sqrt(area / elongation)))
    return rows, max(SIDE_CELLS, round(area / rows))


def _resized(picture: np.ndarray, rows: int, cols: int, cell_px: int) -> np.ndarray:
    shrinks = cols * cell_px < picture.shape[1]
    size = (cols * cell_px, rows * cell_px)
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


@kernel
def _gather(cells: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Each patch is mirrored into the bottom right quarter, so one patch teaches its three mirror images too."""
    rows, cols = cells.shape[0], cells.shape[1]
    down, across = rows - SIDE_CELLS + 1, cols - SIDE_CELLS + 1
    roots, sums = np.sqrt(np.abs(cells)), cells.sum(axis=2)
    patches = np.empty((down * across, LENGTH), np.float32)
    for top in range(down):
        for left in range(across):
            patch = patches[top * across + left]
            y, x = (2 * top + SIDE_CELLS) / rows - 1, (2 * left + SIDE_CELLS) / cols - 1
            contrast = 1 + sums[top : top + SIDE_CELLS, left : left + SIDE_CELLS].sum() / (SIDE_CELLS * CELL_PX) ** 2
            gain = np.float32(1 / (math.sqrt(contrast) * SIDE_CELLS * CELL_PX))
            for cell in range(SIDE_CELLS**2):
                i, j = divmod(cell, SIDE_CELLS)
                row = top + (i if y >= 0 else SIDE_CELLS - 1 - i)
                col = left + (j if x >= 0 else SIDE_CELLS - 1 - j)
                start = cell * (BINS + 3)
                for b in range(BINS):
                    patch[start + b] = gain * roots[row, col, b if (x >= 0) == (y >= 0) else BINS - 1 - b]
                for channel in range(3):
                    patch[start + BINS + channel] = _COLOUR_WEIGHT * colour[row, col, channel]
            patch[-3], patch[-2], patch[-1] = abs(x), abs(y), _CONTRAST_WEIGHT * math.log(contrast)
    return patches
