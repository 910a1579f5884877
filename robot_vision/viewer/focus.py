"""Help with focusing a lens by hand."""

import math

import cv2
import numpy as np

from robot_vision.features.grey import to_grey

PATCH_PX = (192, 108)
DARK_LEVEL = 16  # keeps the noise of a black picture from scoring well


def focus_score(pixels: np.ndarray) -> float:
    """Edge strength in the middle half of the picture. It is relative to brightness, so exposure hardly moves it."""
    height, width = pixels.shape[:2]
    grey = to_grey(_middle(pixels, width // 2 + 1, height // 2 + 1))
    energy = sum(cv2.norm(slope, cv2.NORM_L2SQR) for slope in cv2.spatialGradient(grey))
    return 100 * math.sqrt(energy / grey.size) / max(float(grey.mean()), DARK_LEVEL)


def centre_patch(pixels: np.ndarray) -> np.ndarray:
    """The camera's own pixels, with nothing drawn on them."""
    return _middle(pixels, *PATCH_PX)


def _middle(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    top, left = max(0, (pixels.shape[0] - height) // 2), max(0, (pixels.shape[1] - width) // 2)
    return pixels[top : top + height, left : left + width]
