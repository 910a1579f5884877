"""Grey co-occurrence statistics and mean a*: the four features of the saliency method."""

import numpy as np

from robot_vision.features.colour import redness
from robot_vision.features.grey import to_grey
from robot_vision.features.patch import colour_patch

LEVELS = 16


def describe_crop(pixels: np.ndarray) -> np.ndarray:
    patch = colour_patch(pixels)
    return np.array([*cooccurrence_statistics(to_grey(patch)), redness(patch).mean()], np.float32)


def cooccurrence_statistics(grey: np.ndarray) -> tuple[float, float, float]:
    """Angular second moment, contrast and correlation of neighbouring pixels, pooled over four directions."""
    q = grey // (256 // LEVELS)
    pairs = ((q[:, :-1], q[:, 1:]), (q[:-1], q[1:]), (q[:-1, :-1], q[1:, 1:]), (q[:-1, 1:], q[1:, :-1]))
    counts = np.bincount(np.concatenate([(a * LEVELS + b).ravel() for a, b in pairs]), minlength=LEVELS**2)
    joint = counts.reshape(LEVELS, LEVELS) + counts.reshape(LEVELS, LEVELS).T
    joint = joint / joint.sum()
    levels = np.arange(LEVELS) - np.arange(LEVELS) @ joint.sum(axis=0)
    variance, covariance = levels**2 @ joint.sum(axis=0), levels @ joint @ levels
    return (joint**2).sum(), 2 * (variance - covariance), covariance / variance if variance > 1e-9 else 1.0
