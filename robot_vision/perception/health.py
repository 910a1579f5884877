"""Whether a picture can be trusted."""

import math
import zlib
from typing import Literal

import cv2
import numpy as np

from robot_vision.features.windows import Planes
from robot_vision.perception.conductor import Wire
from robot_vision.perception.places import Box, clipped

Health = Literal[
    "ok", "dark", "glare", "blurred", "fogged", "covered", "frozen", "mount_moved", "no_wire", "no_picture"
]
REASONS: dict[Health, str] = {
    "dark": "the picture is too dark",
    "glare": "the picture is washed out by glare",
    "blurred": "the wire's edges are blurred",
    "fogged": "the picture is fogged",
    "covered": "the lens seems to be covered",
    "frozen": "the picture has stopped changing",
    "mount_moved": "the camera has moved on its mount",
    "no_wire": "our wire is not in view",
    "no_picture": "the picture is too small",
}
_DARK_LEVEL = 32
_FLAT_LEVELS, _FOG_LEVELS = 10, 36  # between the picture's darkest and brightest parts
_GLARE_LEVEL, _GLARE_SHARE = 248, 0.9
_SMEAR_LEVELS, _SMEARED_SHARE = 18, 0.245  # the sharpest step over 2 pixels, against that over 12
_BLURRED_SPREAD = 2.15  # that of a Gaussian blur of nearly 2 pixels


def fingerprint(pixels: np.ndarray) -> int:
    """Sensor noise changes this on every real exposure, even when nothing moves."""
    return zlib.crc32(np.ascontiguousarray(pixels[3::16]).data)


def picture_health(planes: Planes) -> Health:
    # A thin wire may be all that is dark.
    darkest, low, brightest = _level_at(planes.grey[2], 0.003, 1 - _GLARE_SHARE, 0.997)
    if brightest < _DARK_LEVEL:
        return "dark"
    if low > _GLARE_LEVEL or darkest > 200:
        return "glare"
    if brightest - darkest < _FOG_LEVELS:
        return "covered" if brightest - darkest < _FLAT_LEVELS else "fogged"
    return "ok"


def is_glare(planes: Planes, box: Box) -> bool:
    """A burnt-out patch where the wire ends is the sun, however much it looks like a ball."""
    x0, y0, x1, y1 = (round(value / 2) for value in clipped(box, planes.shape))
    middle = planes.grey[1][y0 + (y1 - y0) // 4 : y1 - (y1 - y0) // 4, x0 + (x1 - x0) // 4 : x1 - (x1 - x0) // 4]
    return middle.size > 16 and int(np.count_nonzero(middle > _GLARE_LEVEL)) > 0.85 * middle.size


def is_blurred(planes: Planes, wire: Wire) -> bool:
    """The wire's edges show blur across it. Blur along it, which hides a splice, shows in the scenery to its sides."""
    if wire.spread > _BLURRED_SPREAD:
        return True
    half = planes.grey[1] if abs(math.sin(wire.wedge.bearing_rad)) > 0.7 else planes.grey[1].T
    third = half.shape[1] // 3
    sides = np.concatenate([half[:, :third:4], half[:, -third::4]], axis=1)
    fine, coarse = (_level_at(cv2.absdiff(sides[lag:], sides[:-lag]), 0.9997)[0] for lag in (1, 6))
    return coarse > _SMEAR_LEVELS and fine < _SMEARED_SHARE * coarse


def _level_at(grey: np.ndarray, *shares: float) -> list[int]:
    counts = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]))
    return np.searchsorted(counts, [share * grey.size for share in shares]).tolist()
