"""Cutting turned and scaled windows out of a picture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from robot_vision.features.grey import median_grey

Pyramid = tuple[np.ndarray, ...]
# Columns of a place: centre, the direction that becomes "up", pixels a unit, 1 or -1 to mirror, the wire's taper.
X, Y, BEARING, UNIT_PX, MIRROR, TAPER = range(6)
UPRIGHT_RAD = -math.pi / 2
MIN_SIDE_PX = 64


@dataclass(frozen=True, slots=True)
class Planes:
    """A picture as perception reads it. Each level is half the size of the one before."""

    grey: Pyramid  # median-filtered
    tint: Pyramid  # blue against yellow and green, from half size down: grey wire can match leaves in brightness

    @staticmethod
    def of(pixels: np.ndarray) -> "Planes":
        grey = [median_grey(pixels)]
        for _ in range(4):
            grey.append(cv2.pyrDown(grey[-1]))
        tint = [cv2.medianBlur(_tint(pixels), 3) if pixels.ndim == 3 else np.full_like(grey[1], 128)]
        for _ in range(4):
            tint.append(cv2.pyrDown(tint[-1]))
        return Planes(tuple(grey), tuple(tint))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.grey[0].shape


@njit(cache=True)
def _tint(pixels: np.ndarray) -> np.ndarray:
    """At every other pixel of every other row. Cameras and codecs keep no finer colour than that."""
    tint = np.empty(((pixels.shape[0] + 1) // 2, (pixels.shape[1] + 1) // 2), np.uint8)
    for y in range(tint.shape[0]):
        row, out = pixels[2 * y].reshape(-1), tint[y]
        for x in range(len(out)):
            blue, green, red = row[np.uint64(6 * x)], row[np.uint64(6 * x + 1)], row[np.uint64(6 * x + 2)]
            out[x] = min(255, max(0, 128 + np.int32(blue) - ((3 * np.int32(green) + np.int32(red)) >> 2)))
    return tint


@njit(cache=True, fastmath=True, inline="always")
def grey_at(grey: np.ndarray, x_px: float, y_px: float) -> np.float32:
    """Bilinear, and constant beyond the border."""
    x = min(max(np.float32(x_px), np.float32(0)), np.float32(grey.shape[1] - 1.01))
    y = min(max(np.float32(y_px), np.float32(0)), np.float32(grey.shape[0] - 1.01))
    column, row, one = np.uint32(x), np.uint32(y), np.uint32(1)
    right, down = x - np.float32(column), y - np.float32(row)
    a, b = np.float32(grey[row, column]), np.float32(grey[row, column + one])
    c, d = np.float32(grey[row + one, column]), np.float32(grey[row + one, column + one])
    top = a + (b - a) * right
    return top + (c + (d - c) * right - top) * down


@njit(cache=True, fastmath=True, inline="always")
def _sample_row(
    flat: np.ndarray, shape: tuple, start: tuple, step: tuple, out: np.ndarray, first: int, count: int
) -> None:
    """Bilinear in 16.16 fixed point, with both rows' sums in one word. Beyond the border a picture stays constant."""
    (height, width), stride, one = shape, np.uint64(shape[1]), np.uint64(1)
    x, y, by_x, by_y = int(start[0] * 65536), int(start[1] * 65536), int(step[0] * 65536), int(step[1] * 65536)
    most_x, most_y = ((width - 1) << 16) - 256, ((height - 1) << 16) - 256
    last_x, last_y = x + by_x * count, y + by_y * count
    inside = min(x, last_x, y, last_y) >= 0 and max(x, last_x) <= most_x and max(y, last_y) <= most_y
    for i in range(count):
        at_x, at_y = (x, y) if inside else (min(max(x, 0), most_x), min(max(y, 0), most_y))
        at, right, down = np.uint64((at_y >> 16) * width + (at_x >> 16)), (at_x >> 8) & 255, (at_y >> 8) & 255
        left_pair = np.int64(flat[at]) | np.int64(flat[at + stride]) << 32
        right_pair = np.int64(flat[at + one]) | np.int64(flat[at + stride + one]) << 32
        both = (left_pair << 8) + (right_pair - left_pair) * right
        top = both & 0xFFFFFFFF
        out[np.uint64(first + i)] = ((top << 8) + ((both >> 32) - top) * down + 32768) >> 16
        x, y = x + by_x, y + by_y


@njit(cache=True, fastmath=True)
def cut_windows(
    levels: Pyramid,
    halvings: int,
    places: np.ndarray,
    size: tuple,
    gap: int,
    step: float,
    lift: float,
    straighten: bool,
) -> np.ndarray:
    """One window a place, stacked with `gap` rows above and below each, which keep their gradients apart.

    A window's pixels are `step` units apart, and its centre lies `lift` units up from the place. `straighten` shrinks
    the steps toward the wire's apex, so that bare wire becomes a band of even width. `halvings` is that of level 0.
    """
    width, height = size
    stack = np.zeros((len(places) * (height + gap) + gap, width), np.uint8)
    out, current, flat, shape = stack.reshape(-1), halvings, levels[0].reshape(-1), levels[0].shape
    for index, place in enumerate(places):
        up_x, up_y, rate = math.cos(place[BEARING]), math.sin(place[BEARING]), 2 * place[TAPER] * straighten
        growth, narrowing = math.exp(rate * (lift + (height + 1) / 2 * step)), math.exp(-rate * step)
        for row in range(-1, height + 1):
            up = (growth - 1) / rate if rate > 0 else lift + ((height - 1) / 2 - row) * step
            step_px, level, growth = step * place[UNIT_PX] * growth, halvings, growth * narrowing
            while level - halvings < len(levels) - 1 and step_px > 1.7 * (1 << level):
                level += 1
            if level != current:
                current, flat, shape = level, levels[level - halvings].reshape(-1), levels[level - halvings].shape
            shrink = 1.0 / (1 << level)
            step_x, step_y = -up_y * step_px * place[MIRROR] * shrink, up_x * step_px * place[MIRROR] * shrink
            x = (place[X] + up_x * up * place[UNIT_PX]) * shrink - step_x * (width - 1) / 2
            y = (place[Y] + up_y * up * place[UNIT_PX]) * shrink - step_y * (width - 1) / 2
            _sample_row(flat, shape, (x, y), (step_x, step_y), out, (gap + index * (height + gap) + row) * width, width)
    return stack
