"""The preprocessing that makes HOG "improved": weighted grey, then a median filter."""

import cv2
import numpy as np


def to_grey(pixels: np.ndarray) -> np.ndarray:
    """0.299 R + 0.587 G + 0.114 B of a BGR picture. A grey picture is returned as it is."""
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def median_grey(pixels: np.ndarray) -> np.ndarray:
    """Grey after a 3x3 median, which removes impulse noise and keeps edges."""
    return cv2.medianBlur(to_grey(pixels), 3)
