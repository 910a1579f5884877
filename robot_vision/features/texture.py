"""Colour and texture of a surface: local binary patterns at three scales, the spectrum, and colour histograms."""

from functools import lru_cache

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
# Narrow near grey, where weathered zinc and early rust differ.
_CHROMA_BIN = np.digitize(np.arange(256) - 128, (-16, -6, -2, 2, 6, 12, 20, 32, 48)).astype(np.uint8)
_SPECTRUM_BINS = (10, 8)  # half octaves, directions
_SPECTRUM_WEIGHT = 0.057  # makes it count about as much as one histogram


def describe_crop(pixels: np.ndarray) -> np.ndarray:
    patch = colour_patch(pixels, 16)
    grey = to_grey(patch).astype(np.float32)
    light, red, yellow = cv2.split(cv2.cvtColor(patch, cv2.COLOR_BGR2Lab))
    parts = [
        _SPECTRUM_WEIGHT * _spectrum(grey),
        _histogram(light >> 3, 32),
        _histogram(cv2.LUT(red, _CHROMA_BIN) * 10 + cv2.LUT(yellow, _CHROMA_BIN), 100),
    ]
    for _ in range(SCALES):
        parts += _binary_patterns(grey)
        grey = cv2.pyrDown(grey)
    return np.concatenate(parts, dtype=np.float32)


def log_shares(energies: np.ndarray) -> np.ndarray:
    """Normalised energies, as logarithms: otherwise the strongest band alone would decide."""
    return np.log(energies / (energies.sum() + 1e-9) + 1e-5).astype(np.float32)


def _histogram(codes: np.ndarray, bins: int) -> np.ndarray:
    # The fourth root lets rare codes count, such as a small stain.
    return (np.bincount(codes.ravel(), minlength=bins) / codes.size) ** 0.25


def _binary_patterns(grey: np.ndarray) -> list[np.ndarray]:
    """Which neighbours are brighter: once with the direction, and once without it but with the contrast."""
    centre = grey[1:-1, 1:-1]
    rows, columns = centre.shape
    codes, contrast = np.zeros(centre.shape, np.uint8), np.zeros_like(centre)
    for bit, (y, x) in enumerate(_RING):
        step = grey[y : y + rows, x : x + columns] - centre
        codes |= (step >= 0).view(np.uint8) << bit
        contrast += np.abs(step)
    strength = np.minimum(1.2 * np.log2(1 + contrast / 8), 7).astype(np.uint8)
    return [_histogram(cv2.LUT(codes, _PATTERN), 59), _histogram(cv2.LUT(codes, _ARC_LENGTH) * 8 + strength, 80)]


def _spectrum(grey: np.ndarray) -> np.ndarray:
    window, bins = _spectrum_layout(*grey.shape)
    power = np.abs(np.fft.rfft2((grey - grey.mean()) * window)) ** 2
    return log_shares(np.bincount(bins, power.ravel(), np.prod(_SPECTRUM_BINS)))


@lru_cache(maxsize=4)
def _spectrum_layout(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    rings, directions = _SPECTRUM_BINS
    down, across = np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns)
    ring = np.clip(-2 * np.log2(2 * np.hypot(across, down) + 1e-9), 0, rings - 1).astype(int)
    direction = np.round(np.arctan2(down, across) / np.pi * directions).astype(int) % directions
    return np.sqrt(np.outer(np.hanning(rows), np.hanning(columns))), (ring * directions + direction).ravel()
