"""The published descriptor of a cut-out: one HOG window over the whole of it."""

import cv2
import numpy as np

from robot_vision.features.grey import median_grey, to_grey
from robot_vision.features.hog import HogSpec, describe

_SPEC = HogSpec()


def describe_crop(pixels: np.ndarray, median: bool, gamma_correction: float | None = None) -> np.ndarray:
    grey = median_grey(pixels) if median else to_grey(pixels)
    window = cv2.resize(grey, (_SPEC.width_px, _SPEC.height_px), interpolation=cv2.INTER_AREA)
    if gamma_correction is not None:
        window = (((window + 0.5) / 256) ** gamma_correction * 256 - 0.5).clip(0)
    return describe(window[None], _SPEC)[0]
