"""One photo at every scale, from which turned views of any size are cut without aliasing."""

import math
from functools import cached_property

import cv2
import numpy as np

from robot_vision.features.grey import median_grey, to_grey

LEVELS_PER_OCTAVE = 4
COLOUR_STEP = 4  # colour is kept this many times coarser than grey
WORKING_PX = 1280  # the longer side to which a photo is shrunk
_SMALLEST_PX = 8


def working_size(pixels: np.ndarray, longer_px: int = WORKING_PX) -> np.ndarray:
    """The photo as BGR, shrunk if it is large, so that time and memory are bounded."""
    while max(pixels.shape[:2]) >= 2 * longer_px:
        pixels = _halved(pixels)
    if max(pixels.shape[:2]) > longer_px:
        pixels = _shrunk(pixels, max(pixels.shape[:2]) / longer_px)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels


class Pyramid:
    def __init__(self, pixels: np.ndarray) -> None:
        """`pixels` is BGR."""
        self.height, self.width = pixels.shape[:2]
        self._pixels, self._greys = pixels, _grey_levels(median_grey(pixels))
        self._colours = [cv2.cvtColor(_halved(_halved(pixels)), cv2.COLOR_BGR2Lab)]
        while max(self._colours[-1].shape[:2]) > 2:
            self._colours.append(_halved(self._colours[-1]))

    @cached_property
    def _unfiltered(self) -> list[np.ndarray]:
        return _grey_levels(to_grey(self._pixels))

    def view(
        self, x: float, y: float, angle: float, scale: float, width: int, height: int, median: bool = True
    ) -> "View":
        """Centred on (x, y), with its rows along `angle` (radians, clockwise) and `scale` photo pixels to each own."""
        cos, sin = scale * math.cos(angle), scale * math.sin(angle)
        left, top = x - (cos * width - sin * height) / 2, y - (sin * width + cos * height) / 2
        octaves = max(0.0, math.log2(scale) + 0.01)
        to_photo = np.array([[cos, -sin, left], [sin, cos, top]])
        grey = self._cut(
            self._greys if median else self._unfiltered, int(octaves * LEVELS_PER_OCTAVE), to_photo, 1, width, height
        )
        return View(grey, self._cut(self._colours, int(octaves), to_photo, COLOUR_STEP, width, height), to_photo)

    def whole_view(self, angle: float, scale: float, margin_px: int) -> "View":
        cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
        spans = (cos * self.width + sin * self.height, sin * self.width + cos * self.height)
        width, height = (16 * math.ceil((span / scale + 2 * margin_px) / 16) for span in spans)
        return self.view(self.width / 2, self.height / 2, angle, scale, width, height)

    def holds(self, points: np.ndarray) -> np.ndarray:
        x, y = points[..., 0], points[..., 1]
        return (x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height)

    def _cut(
        self, levels: list[np.ndarray], index: int, to_photo: np.ndarray, step: int, width: int, height: int
    ) -> np.ndarray:
        level = levels[min(index, len(levels) - 1)]
        across, down = level.shape[1] / self.width, level.shape[0] / self.height
        (a, b, left), (c, d, top) = to_photo.tolist()
        a, b, c, d = a * step * across, b * step * across, c * step * down, d * step * down
        # OpenCV counts from pixels' centres, boxes from their corners.
        matrix = np.array([[a, b, left * across + (a + b - 1) / 2], [c, d, top * down + (c + d - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (width // step, height // step)
        return cv2.warpAffine(level, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


class View:
    def __init__(self, grey: np.ndarray, lab: np.ndarray, to_photo: np.ndarray) -> None:
        self.grey, self.lab, self._to_photo = grey, lab, to_photo

    def in_photo(self, x: np.ndarray, y: np.ndarray | float) -> np.ndarray:
        """[..., 2]: where points of the view lie in the photo."""
        (a, b, left), (c, d, top) = self._to_photo
        return np.stack([a * x + b * y + left, c * x + d * y + top], axis=-1)

    def quarter_turned(self) -> "View":
        """The view at an angle 90 degrees greater."""
        turn = np.array([[0, -1, self.grey.shape[1]], [1, 0, 0], [0, 0, 1]])
        grey, lab = (cv2.rotate(plane, cv2.ROTATE_90_COUNTERCLOCKWISE) for plane in (self.grey, self.lab))
        return View(grey, lab, self._to_photo @ turn)


def _grey_levels(grey: np.ndarray) -> list[np.ndarray]:
    levels = [grey, *(_shrunk(grey, 2 ** (level / LEVELS_PER_OCTAVE)) for level in range(1, LEVELS_PER_OCTAVE))]
    while max(levels[-1].shape) > _SMALLEST_PX:
        levels.append(_halved(levels[-LEVELS_PER_OCTAVE]))
    return levels


def _shrunk(pixels: np.ndarray, times: float) -> np.ndarray:
    size = [max(1, round(px / times)) for px in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _halved(pixels: np.ndarray) -> np.ndarray:
    # At a half, linear interpolation already averages four pixels, and it is quick for odd sizes too.
    return cv2.resize(pixels, [(px + 1) // 2 for px in pixels.shape[1::-1]])
