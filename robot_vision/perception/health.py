"""Whether a picture can be trusted."""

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
_BLURRED_SPREAD = 2.25  # that of a Gaussian blur of 2 pixels


def fingerprint(pixels: np.ndarray) -> int:
    """Sensor noise changes this on every real exposure, even when nothing moves."""
    return zlib.crc32(np.ascontiguousarray(pixels[3::8]).data)


def picture_health(planes: Planes) -> Health:
    small = planes.grey[2]
    shares = np.cumsum(cv2.calcHist([small], [0], None, [256], [0, 256])) / small.size
    darkest, brightest = np.searchsorted(shares, (0.003, 0.997)).tolist()  # a thin wire may be all that is dark
    if brightest < _DARK_LEVEL:
        return "dark"
    if shares[_GLARE_LEVEL] < 1 - _GLARE_SHARE or darkest > 200:
        return "glare"
    if brightest - darkest < _FOG_LEVELS:
        return "covered" if brightest - darkest < _FLAT_LEVELS else "fogged"
    return "ok"


def is_glare(planes: Planes, box: Box) -> bool:
    """A burnt-out patch where the wire ends is the sun, however much it looks like a ball."""
    x0, y0, x1, y1 = (round(value / 2) for value in clipped(box, planes.shape))
    middle = planes.grey[1][y0 + (y1 - y0) // 4 : y1 - (y1 - y0) // 4, x0 + (x1 - x0) // 4 : x1 - (x1 - x0) // 4]
    return middle.size > 16 and np.count_nonzero(middle > _GLARE_LEVEL) > 0.85 * middle.size


def wire_health(wire: Wire) -> Health:
    return "blurred" if wire.spread > _BLURRED_SPREAD else "ok"
