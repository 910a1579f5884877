"""Compressing a run's pictures within a budget of bytes, and getting them back."""

import io

import cv2
import numpy as np
from PIL import Image

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.images import check_size

JPEG_BYTES_PER_S = 2.9e9 / 3600  # with the other messages, 3 GB an hour
BEST_QUALITY = 95
WORST_QUALITY = 25  # below this a recording explains nothing, so the budget gives way
_BUCKET_BYTES = JPEG_BYTES_PER_S  # full means the best quality, empty the worst
_OBSTACLE_BYTES = 0.9 * _BUCKET_BYTES
_SAVED_SHARE = 0.06
_MOST_SAVED_BYTES = 12e6  # a span's worth of saving, and enough for the next tower


class PictureEncoder:
    """JPEG quality follows a bucket that fills with time and empties with each picture.

    A little of what comes in is saved, and tops the bucket up while an obstacle is in view.
    """

    def __init__(self, lossless: bool) -> None:
        self._lossless = lossless
        self._bucket_bytes, self._saved_bytes = 0.75 * _BUCKET_BYTES, 0.0
        self._last: tuple[Frame, bytes] | None = None

    def encode(self, frame: Frame, obstacle_in_view: bool) -> bytes:
        last, encoded = self._last or (None, b"")
        self._earn(max(frame.time_s - last.time_s, 0) if last else 0, obstacle_in_view)
        # A frozen camera must still look frozen on replay, which a change of quality would hide.
        if last is None or not _same(last.pixels, frame.pixels):
            quality = round(WORST_QUALITY + (BEST_QUALITY - WORST_QUALITY) * self._bucket_bytes / _BUCKET_BYTES)
            options = [] if self._lossless else [cv2.IMWRITE_JPEG_QUALITY, quality]
            encoded = cv2.imencode(".png" if self._lossless else ".jpg", frame.pixels, options)[1].tobytes()
        self._bucket_bytes = max(self._bucket_bytes - len(encoded), 0)
        self._last = frame, encoded
        return encoded

    def _earn(self, elapsed_s: float, obstacle_in_view: bool) -> None:
        earned = JPEG_BYTES_PER_S * elapsed_s
        total = self._bucket_bytes + self._saved_bytes + earned
        wanted = max(self._bucket_bytes + (1 - _SAVED_SHARE) * earned, _OBSTACLE_BYTES if obstacle_in_view else 0)
        self._bucket_bytes = min(max(wanted, total - _MOST_SAVED_BYTES), total, _BUCKET_BYTES)
        self._saved_bytes = min(total - self._bucket_bytes, _MOST_SAVED_BYTES)


def _same(first: np.ndarray, second: np.ndarray) -> bool:
    return np.array_equal(first[::16], second[::16]) and np.array_equal(first, second)


def decode_picture(encoded: bytes, name: str) -> np.ndarray:
    """The pixels as they were recorded: grey stays grey."""
    try:
        with Image.open(io.BytesIO(encoded), formats=("JPEG", "PNG")) as image:
            check_size(image.width, image.height, name)
            colours = cv2.IMREAD_GRAYSCALE if image.mode == "L" else cv2.IMREAD_COLOR
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} is damaged") from error
    pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), colours)
    if pixels is None:
        raise InputError(f"{name} is damaged")
    return pixels
