"""The Fisher vector of a cut-out: how its patches differ from a mixture of Gaussians fitted to all patches.

Unlike one rigid HOG window, it hardly depends on where the discs of a string lie, or on how many there are.
"""

import math

import numpy as np

from robot_vision.features.patches import patches_of

_ELONGATION_WEIGHT = 0.7  # of the cut-out's log aspect ratio, where the rest of the vector has length one
_STEP = 1.25  # between whole numbers, in standard deviations
_LEAST_LOG_ODDS = -30  # smaller shares would be denormal numbers, which are slow


def describe_crop(
    pixels: np.ndarray, axes: np.ndarray, weights: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """In such units that, rounded to whole numbers for storing, the values lose little and pack into two bits each.

    `axes` project a patch into the space of the mixture.
    """
    points = patches_of(pixels) @ axes
    powers = np.hstack([np.ones((len(points), 1), np.float32), points, points * points])
    constant = np.log(weights) - 0.5 * (means * means / variances + np.log(variances)).sum(axis=1)
    shares = np.hstack([constant[:, None], means / variances, -0.5 / variances]) @ powers.T
    shares -= shares.max(axis=0)
    np.exp(np.maximum(shares, _LEAST_LOG_ODDS, out=shares), out=shares)
    shares /= shares.sum(axis=0)
    mass, first, second = np.split(shares @ powers / len(points), (1, 1 + axes.shape[1]), axis=1)

    shift = (first - means * mass) / np.sqrt(variances)
    widening = ((second - 2 * means * first + means * means * mass) / variances - mass) / math.sqrt(2)
    vector = np.hstack([shift, widening, mass - weights[:, None]]) / np.sqrt(weights)[:, None]
    # Roots, of each value and of each Gaussian's length, keep a large even background from drowning the fitting.
    vector = np.copysign(np.sqrt(abs(vector)), vector)
    vector /= np.sqrt(np.linalg.norm(vector, axis=1, keepdims=True) + 1e-6)
    elongation = abs(math.log(pixels.shape[0] / pixels.shape[1]))
    unit = np.append(vector / (np.linalg.norm(vector) + 1e-6), _ELONGATION_WEIGHT * elongation)
    return (unit * (math.sqrt(len(unit)) / _STEP)).clip(-127, 127).astype(np.float32)
