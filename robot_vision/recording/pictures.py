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
_SAVINGS_BYTES = 20 * JPEG_BYTES_PER_S


class PictureEncoder:
    """JPEG quality follows a bucket that fills with time and empties with each picture."""

    def __init__(self, lossless: bool) -> None:
        self._lossless = lossless
        self._saved_bytes = _SAVINGS_BYTES
        self._last: tuple[Frame, bytes] | None = None

    def encode(self, frame: Frame, obstacle_in_view: bool) -> bytes:
        last, encoded = self._last or (None, b"")
        # A frozen camera must still look frozen on replay, which a change of quality would hide.
        if last is None or not _same(last.pixels, frame.pixels):
            options = [] if self._lossless else [cv2.IMWRITE_JPEG_QUALITY, self._quality(obstacle_in_view)]
            encoded = cv2.imencode(".png" if self._lossless else ".jpg", frame.pixels, options)[1].tobytes()
        earned = JPEG_BYTES_PER_S * (frame.time_s - last.time_s) if last else 0
        self._saved_bytes = min(max(self._saved_bytes + earned - len(encoded), 0), _SAVINGS_BYTES)
        self._last = frame, encoded
        return encoded

    def _quality(self, obstacle_in_view: bool) -> int:
        """Bare wire may spend only the top of the bucket. The rest is kept for the few seconds before a fitting."""
        fill = self._saved_bytes / _SAVINGS_BYTES
        share = fill / 0.5 if obstacle_in_view else (fill - 0.75) / 0.25
        return round(WORST_QUALITY + (BEST_QUALITY - WORST_QUALITY) * min(max(share, 0), 1))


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
