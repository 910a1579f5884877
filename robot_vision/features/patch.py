"""A cut-out brought within the sizes that the colour and texture features work on."""

import cv2
import numpy as np


def colour_patch(pixels: np.ndarray, least_side_px: int = 2, longest_side_px: int = 256) -> np.ndarray:
    """BGR, and shrunk only if large: enlarging would invent a smooth texture, so a small one is mirrored instead."""
    if (longest := max(pixels.shape[:2])) > longest_side_px:
        size = [max(1, side * longest_side_px // longest) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    below, right = (max(0, least_side_px - side) for side in pixels.shape[:2])
    pixels = cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REFLECT)
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
