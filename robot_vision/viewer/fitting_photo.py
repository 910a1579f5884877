"""A fitting's best photo, with its condition when there is a surface model."""

from dataclasses import dataclass

import cv2
import numpy as np

from robot_vision.guidance.decision import Box
from robot_vision.models.model_file import Model
from robot_vision.models.surface import Condition, judge, rust_classes
from robot_vision.recording.reader import RecordedCycle
from robot_vision.viewer.close_up import pixels_of, square_around
from robot_vision.viewer.page import jpeg_url
from robot_vision.viewer.painter import Painter
from robot_vision.viewer.palette import RUST

PHOTO_PX = 288
MAX_PHOTOS = 1000
_PAINTED = Condition("not judged", "its paint would pass for rust")


@dataclass(frozen=True)
class Photo:
    url: str | None  # None past MAX_PHOTOS
    condition: Condition | None


class Photographer:
    def __init__(self, surface_model: Model | None) -> None:
        if surface_model:
            rust_classes(surface_model)  # refuses the wrong model before the run is read
        self._surface_model = surface_model
        self._taken = 0

    def __call__(self, cycle: RecordedCycle, box: Box, label: str) -> Photo | None:
        pixels = pixels_of(cycle)
        if pixels is None:
            return None
        if pixels.ndim == 2:
            pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        condition = None
        if self._surface_model:
            condition = _PAINTED if label == "marker_ball" else judge(self._surface_model, pixels, box)
        self._taken += 1
        if self._taken > MAX_PHOTOS:
            return Photo(None, condition)
        return Photo(jpeg_url(_marked_close_up(pixels, box, condition.areas if condition else ()), 80), condition)


def _marked_close_up(pixels: np.ndarray, box: Box, areas: tuple[Box, ...]) -> np.ndarray:
    left, top, right, bottom = square_around(box, pixels.shape[1], pixels.shape[0])
    zoom = PHOTO_PX / (right - left)
    method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA
    photo = cv2.resize(pixels[top:bottom, left:right], (PHOTO_PX, PHOTO_PX), interpolation=method)
    painter = Painter(photo, unit_px=2)  # the page shows the photo at half size
    scale = zoom / painter.unit_px
    for x0, y0, x1, y1 in areas:
        painter.outline(((x0 - left) * scale, (y0 - top) * scale, (x1 - left) * scale, (y1 - top) * scale), RUST)
    return photo
