"""Colour and texture of a surface: local binary patterns at three scales, and how rough each colour is."""

import cv2
import numpy as np

from robot_vision.features.grey import to_grey
from robot_vision.features.patch import colour_patch

SCALES = 3
_RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))  # a pixel's neighbours, in turn
_BITS = (np.arange(256)[:, None] >> np.arange(8)) & 1
_UNIFORM = (np.roll(_BITS, 1, axis=1) != _BITS).sum(axis=1) <= 2  # one arc of ones: a spot, an edge or a corner
_PATTERN = np.where(_UNIFORM, np.cumsum(_UNIFORM) - 1, 58).astype(np.uint8)
_ARC_LENGTH = np.where(_UNIFORM, _BITS.sum(axis=1), 9).astype(np.uint8)
_HUE_EDGES_DEG = (20, 42, 58, 75, 100, 200, 330)  # in Lab; narrow from red paint through rust to yellow
_COLOURS = 1 + 2 * len(_HUE_EDGES_DEG)  # grey, then each hue dull and vivid


def describe_crop(pixels: np.ndarray) -> np.ndarray:
    patch = colour_patch(pixels, 16)
    light, red, yellow = cv2.split(cv2.cvtColor(patch.astype(np.float32) / 255, cv2.COLOR_BGR2Lab))
    colour = _colour_codes(red, yellow)
    roughness, straightness = _structure_codes(light)
    parts = [
        0.7 * _histogram((light * 0.319).astype(np.uint8), 32, 0.5),
        _histogram(colour * 6 + roughness, _COLOURS * 6, 0.25),
        _histogram(colour * 5 + straightness, _COLOURS * 5, 0.25),
    ]
    grey: np.ndarray = to_grey(patch).astype(np.float32)
    for _ in range(SCALES):
        codes, strength = _binary_patterns(grey)
        parts.append(1.5 * _histogram(cv2.LUT(codes, _PATTERN), 59, 0.25))
        parts.append(_histogram(cv2.LUT(codes, _ARC_LENGTH) * 8 + strength, 80, 0.5))
        grey = cv2.pyrDown(grey)
    return np.concatenate(parts, dtype=np.float32)


def log_shares(energies: np.ndarray) -> np.ndarray:
    """Normalised energies, as logarithms: otherwise the strongest band alone would decide."""
    return np.log(energies / (energies.sum() + 1e-9) + 1e-5).astype(np.float32)


def _histogram(codes: np.ndarray, bins: int, power: float) -> np.ndarray:
    """Of length 1. A low power lets rare codes count, such as those of a small stain."""
    counts = np.bincount(codes.ravel(), minlength=bins) ** power
    return counts / np.linalg.norm(counts)


def _binary_patterns(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, which neighbours are brighter, and its contrast with them in 8 steps."""
    centre = grey[1:-1, 1:-1]
    rows, columns = centre.shape
    codes, contrast = np.zeros(centre.shape, np.uint8), np.zeros_like(centre)
    for bit, (y, x) in enumerate(_RING):
        step = grey[y : y + rows, x : x + columns] - centre
        codes |= (step >= 0).view(np.uint8) << bit
        contrast += np.abs(step)
    return codes, np.minimum(1.2 * np.log2(1 + contrast / 8), 7).astype(np.uint8)


def _colour_codes(red: np.ndarray, yellow: np.ndarray) -> np.ndarray:
    chroma, hue_deg = cv2.cartToPolar(red, yellow, angleInDegrees=True)
    hues = len(_HUE_EDGES_DEG)
    return (chroma >= 6) * (1 + np.digitize(hue_deg, _HUE_EDGES_DEG) % hues + hues * (chroma > 25))


def _structure_codes(light: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How strong the gradients round each pixel are (6 steps), and how parallel (5): rust is rough and has no grain."""
    across, down = cv2.Sobel(light, -1, 1, 0, scale=1 / 8), cv2.Sobel(light, -1, 0, 1, scale=1 / 8)
    xx, yy, xy = (cv2.GaussianBlur(product, (0, 0), 2) for product in (across**2, down**2, across * down))
    roughness = np.clip(np.log2(np.sqrt(xx + yy) + 1e-3) + 2, 0, 5)
    straightness = np.minimum(5 * np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-3), 4)
    return roughness.astype(np.uint8), straightness.astype(np.uint8)
