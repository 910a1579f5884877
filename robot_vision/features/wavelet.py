"""Wavelet energies: the rival of the EMD features."""

import numpy as np
import pywt

from robot_vision.features.grey import to_grey
from robot_vision.features.patch import colour_patch
from robot_vision.features.texture import log_shares


def describe_crop(pixels: np.ndarray) -> np.ndarray:
    """How the grey picture's variance divides among the 13 bands of a four-level Daubechies-2 transform."""
    grey = to_grey(colour_patch(pixels, 48)).astype(np.float32)
    coarse, *levels = pywt.wavedec2(grey - grey.mean(), "db2", "periodization", 4)
    return log_shares(np.array([np.square(band).sum() for level in ([coarse], *levels) for band in level]))
