"""Sliding one linear HOG filter over a picture at every scale, as OpenCV's `detectMultiScale` does."""

from collections.abc import Iterator

import cv2
import numpy as np

from robot_vision.features.hog import HogSpec, block_map, responses


def block_pyramid(
    grey: np.ndarray, spec: HogSpec, scale_step: float, padding_px: int = 0
) -> Iterator[tuple[float, np.ndarray]]:
    """(how many times smaller, its block map) for each size of the picture that holds a window."""
    height, width = grey.shape
    scale = 1.0
    while (size := (round(width / scale), round(height / scale)))[0] >= spec.width_px and size[1] >= spec.height_px:
        level = grey if scale == 1 else cv2.resize(grey, size)
        if padding_px:
            level = cv2.copyMakeBorder(level, padding_px, padding_px, padding_px, padding_px, cv2.BORDER_REFLECT_101)
        yield scale, block_map(level, spec)
        scale *= scale_step


def scan(
    grey: np.ndarray, spec: HogSpec, vector: np.ndarray, scale_step: float, padding_px: int = 0, threshold: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and scores of the windows that reach the threshold. `vector` is a descriptor's weights, then the bias."""
    rows, cols = spec.window_blocks
    weights = np.ascontiguousarray(vector[:-1].reshape(cols, rows, spec.block_length).transpose(1, 0, 2))
    window = np.array([0, 0, spec.width_px, spec.height_px]) - padding_px
    boxes, scores = [np.empty((0, 4))], [np.empty(0, np.float32)]
    for scale, blocks in block_pyramid(grey, spec, scale_step, padding_px):
        level = responses(blocks, weights) + vector[-1]
        ys, xs = np.nonzero(level >= threshold)
        if len(ys):
            boxes.append((np.column_stack([xs, ys, xs, ys]) * spec.cell_px + window) * scale)
            scores.append(level[ys, xs])
    return np.concatenate(boxes), np.concatenate(scores)
