"""The mixed noise against which the median filter was published."""

import numpy as np

SIGMA_LEVELS = 10
IMPULSE_SHARE = 0.05


def with_noise(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Gaussian noise on every value, and then some whole pixels stuck at black or white."""
    levels = rng.standard_normal(pixels.shape, np.float32)
    levels *= SIGMA_LEVELS
    levels += pixels
    noisy = levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8)
    rows, cols = np.nonzero(rng.random(pixels.shape[:2], np.float32) < IMPULSE_SHARE)
    noisy[rows, cols] = 255 * rng.integers(0, 2, (len(rows), 1))
    return noisy
