"""Features of a compact thing with its surroundings."""

import cv2
import numpy as np

from robot_vision.features.hog import cell_map
from robot_vision.features.hog_pyramid import COLOUR_STEP, Pyramid, View

BINS = 8
CHANNELS = BINS + 4  # then contrast, and Lab
CELL_PX = COLOUR_STEP
THING_PX = 24  # coarse views are scaled so that the square root of the thing's area is this
WINDOW_CELLS = 10
_QUARTER_TURN = [*range(BINS // 2, BINS), *range(BINS // 2), *range(BINS, CHANNELS)]  # the channels' order after one
_MIRROR = [*range(BINS - 1, -1, -1), *range(BINS, CHANNELS)]

_PATCHES = ((1.5, 12), (2.8, 16))  # the close and the wide one: its span in sizes of the thing, and its cells' pixels
_PATCH_CELLS = 8
PATCHES_SHAPE = (len(_PATCHES), _PATCH_CELLS, _PATCH_CELLS, CHANNELS)
_CHROMA = np.arange(256, dtype=np.float32) - 128
_COLOUR = np.dstack([(_CHROMA + 128) / 400, *[0.4 * _CHROMA / (abs(_CHROMA) + 12)] * 2])


def fineness(scale: float) -> int:
    """How many times finer than `scale` to cut a view: twice where the photo allows, since thin wires matter."""
    return 2 if scale > 1.9 else 1


def coarse_cells(view: View, fine: int) -> np.ndarray:
    """float32[rows, cols, CHANNELS]"""
    lab = cv2.resize(view.lab, None, fx=1 / fine, fy=1 / fine, interpolation=cv2.INTER_AREA)
    return _cells(view.grey, lab, CELL_PX * fine)


def turned_filter(weights: np.ndarray, quarters: int, mirrored: bool) -> np.ndarray:
    """The filter for a thing that is mirrored, and then turned clockwise."""
    weights = mirror(weights) if mirrored else weights
    return np.rot90(weights, -quarters).take(_QUARTER_TURN if quarters % 2 else range(CHANNELS), axis=2)


def mirror(cells: np.ndarray) -> np.ndarray:
    return cells[..., ::-1, :].take(_MIRROR, axis=-1)


def patch_cells(pyramid: Pyramid, squares: np.ndarray) -> np.ndarray:
    """float32[squares, *PATCHES_SHAPE]. These skip the median filter, which would wipe out a wire one pixel wide."""
    patches = []
    for span, cell_px in _PATCHES:
        side_px = _PATCH_CELLS * cell_px
        views = [
            pyramid.view(x, y, angle, span * size / side_px, side_px, side_px, median=False)
            for x, y, size, _, angle in squares.tolist()
        ]
        # One tall picture is quicker than many small ones. A mirrored row of cells keeps the patches apart.
        grey = _stacked([view.grey for view in views], cell_px)
        lab = _stacked([view.lab for view in views], cell_px // COLOUR_STEP)
        lab = cv2.resize(lab, (_PATCH_CELLS, len(grey) // cell_px), interpolation=cv2.INTER_AREA)
        patches.append(_cells(grey, lab, cell_px).reshape(len(views), -1, _PATCH_CELLS, CHANNELS)[:, 1:-1])
    return np.stack(patches, axis=1)


def _stacked(planes: list[np.ndarray], rim_px: int) -> np.ndarray:
    return np.vstack([cv2.copyMakeBorder(plane, rim_px, rim_px, 0, 0, cv2.BORDER_REFLECT) for plane in planes])


def _cells(grey: np.ndarray, lab: np.ndarray, cell_px: int) -> np.ndarray:
    bins = cell_map(grey, cell_px, BINS)
    energy = bins @ np.full(BINS, 1 / cell_px**2, np.float32)
    around = (cv2.blur(energy, (3, 3), borderType=cv2.BORDER_REPLICATE) + 1) * cell_px**2
    bins /= around[..., None]
    contrast = 0.4 * np.sqrt(np.sqrt(abs(energy)))
    return np.dstack([np.sqrt(np.abs(bins, out=bins), out=bins), contrast, cv2.LUT(lab, _COLOUR)])
