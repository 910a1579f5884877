"""Histograms of oriented gradients (Dalal and Triggs), for crops and whole frames alike.

The values and their order are those of OpenCV 4's `HOGDescriptor` with a block stride of one cell.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from robot_vision.features.hog_blocks import fill_blocks
from robot_vision.features.hog_kernels import fill_cells, fill_responses

MAX_BINS = 64
_MAX_LEVEL = 1e9  # beyond this, squared gradients could overflow


@dataclass(frozen=True)
class HogSpec:
    """The defaults are the published ones, and OpenCV's: 3,780 values."""

    width_px: int = 64
    height_px: int = 128
    cell_px: int = 8
    block_cells: int = 2
    bins: int = 9
    signed: bool = False  # bins span 360 degrees, not 180
    sqrt_gamma: bool = True  # gradients of the square root of the grey level

    def __post_init__(self) -> None:
        _check_cells(self.cell_px, self.bins)
        if self.block_cells < 1 or min(self.window_blocks) < 1:
            raise ValueError("a HOG window must hold at least one block")

    def blocks_in(self, height_px: int, width_px: int) -> tuple[int, int]:
        """Rows and columns of whole blocks."""
        rows, cols = (max(0, px // self.cell_px - self.block_cells + 1) for px in (height_px, width_px))
        return rows, cols

    @property
    def window_blocks(self) -> tuple[int, int]:
        return self.blocks_in(self.height_px, self.width_px)

    @property
    def block_length(self) -> int:
        return self.block_cells**2 * self.bins

    @property
    def length(self) -> int:
        rows, cols = self.window_blocks
        return rows * cols * self.block_length


def describe(grey_windows: np.ndarray, spec: HogSpec) -> np.ndarray:
    """float32[N, spec.length] for windows [N, height, width]. Blocks run down each column in turn."""
    windows = _checked(grey_windows, dimensions=3)
    if windows.shape[1:] != (spec.height_px, spec.width_px):
        raise ValueError(f"windows must be {spec.height_px} rows by {spec.width_px} columns, not {windows.shape[1:]}")
    return _block_maps(windows, spec, by_column=True).reshape(len(windows), spec.length)


def block_map(grey: np.ndarray, spec: HogSpec) -> np.ndarray:
    """float32[rows, cols, spec.block_length]: every normalised block of a picture, one cell apart."""
    return _block_maps(_checked(grey, dimensions=2)[None], spec, by_column=False)[0]


def cell_map(grey: np.ndarray, cell_px: int, bins: int, signed: bool = False) -> np.ndarray:
    """float32[rows, cols, bins]: the gradient magnitudes in each whole cell, with no gamma and no normalisation.

    A gradient is the difference of a pixel's two neighbours. Bin b is centred (b + 0.5) / bins of the way round from
    +x toward +y, and each gradient is shared between its two nearest bins.
    """
    _check_cells(cell_px, bins)
    grey = _checked(grey, dimensions=2)
    cells = np.empty((grey.shape[0] // cell_px, grey.shape[1] // cell_px, bins), np.float32)
    if cells.size:
        fill_cells(grey, int(cell_px), bool(signed), cells)
    return cells


def responses(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The dot product of a filter [rows, cols, depth] with each window that fits in a map of the same depth."""
    rows, cols, depth = weights.shape
    run = cols * depth
    if features.ndim != 3 or features.shape[2] != depth or run < 8:
        raise ValueError(f"a filter of shape {weights.shape} does not fit a map of shape {features.shape}")
    out = np.empty((max(0, features.shape[0] - rows + 1), max(0, features.shape[1] - cols + 1)), np.float32)
    if out.size:
        # The kernel reads eight values at a time. A row's last eight step back to stay inside the window.
        flat, whole = weights.reshape(rows, run), (run - 1) // 8 * 8
        eights = np.zeros((rows, whole + 8), np.float32)
        eights[:, :whole], eights[:, whole - run :] = flat[:, :whole], flat[:, whole:]
        offsets = np.minimum(np.arange(0, run, 8), run - 8) + features.shape[1] * depth * np.arange(rows)[:, None]
        fill_responses(np.ascontiguousarray(features, np.float32), offsets.ravel(), eights, out)
    return out


def _block_maps(greys: np.ndarray, spec: HogSpec, by_column: bool) -> np.ndarray:
    grid = spec.blocks_in(*greys.shape[1:])
    blocks = np.empty((len(greys), *(grid[::-1] if by_column else grid), spec.block_length), np.float32)
    if blocks.size:
        across, down = _pixel_weights(spec.cell_px, spec.block_cells)
        fill_blocks(greys, across, down, spec.bins, spec.signed, spec.sqrt_gamma, by_column, blocks)
    return blocks


@cache
def _pixel_weights(cell_px: int, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Along one axis of a block: a Gaussian over the block, times linear sharing between cells."""
    block_px = side * cell_px
    px = np.arange(block_px)
    gaussian = np.exp(-0.5 * ((px - block_px / 2) / (block_px / 4)) ** 2)
    across = gaussian * np.maximum(0, 1 - abs((px + 0.5) / cell_px - 0.5 - np.arange(side)[:, None]))
    lanes = across.reshape(side, side, cell_px).transpose(1, 0, 2).reshape(side * side, cell_px)
    groups = np.pad(lanes, ((0, -len(lanes) % 4), (0, 0))).reshape(-1, 4, cell_px).transpose(0, 2, 1)
    return across.astype(np.float32), np.ascontiguousarray(np.tile(groups, 2), np.float32)


def _check_cells(cell_px: int, bins: int) -> None:
    if cell_px < 1 or not 2 <= bins <= MAX_BINS:
        raise ValueError(f"HOG needs cells of at least one pixel and 2 to {MAX_BINS} bins")


def _checked(grey: np.ndarray, dimensions: int) -> np.ndarray:
    """uint8 or finite float32, in the one memory layout that the kernels are compiled for."""
    grey = np.asarray(grey)
    if grey.ndim != dimensions:
        raise ValueError(f"expected grey levels in {dimensions} dimensions, not {grey.ndim}")
    if grey.dtype != np.uint8:
        if grey.size and not -_MAX_LEVEL < grey.min() <= grey.max() < _MAX_LEVEL:
            raise ValueError("grey levels must be finite")
        grey = grey.astype(np.float32, copy=False)
    return grey if grey.flags.carray else grey.copy()
