"""One picture and when it was taken."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Frame:
    pixels: np.ndarray  # uint8 and upright: rows x columns x (blue, green, red), or rows x columns for grey
    index: int
    time_s: float  # start of exposure on a monotonic clock
