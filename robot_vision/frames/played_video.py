"""A video played in real time, in place of the camera."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from robot_vision.frames.camera import Camera
from robot_vision.frames.frame import Frame
from robot_vision.frames.sources import PICTURES_PER_SECOND, open_source

MOST_LATE_S = 0.1  # beyond this the video slips, or its pictures would grow ever older


class PlayedVideo(Camera):
    """Closing it does not rewind it."""

    live = False

    def __init__(self, path: Path, repeat: bool = False) -> None:
        self._source = open_source(path)
        height_px, width_px = next(iter(self._source)).pixels.shape[:2]
        super().__init__((width_px, height_px))
        self._frames = self._repeated() if repeat else iter(self._source)
        self._start_s = -math.inf

    def open(self) -> None:
        pass

    def capture(self) -> tuple[np.ndarray, float] | None:
        frame = next(self._frames, None)
        if frame is None:
            return None
        now_s = time.monotonic()
        if now_s - (self._start_s + frame.time_s) > MOST_LATE_S:  # the first frame, or decoding cannot keep up
            self._start_s = now_s - frame.time_s
        due_s = self._start_s + frame.time_s
        time.sleep(max(0, due_s - now_s))
        return frame.pixels, due_s

    def close(self) -> None:
        pass

    def _repeated(self) -> Iterator[Frame]:
        offset_s = 0.0
        while True:
            for frame in self._source:
                yield Frame(frame.pixels, frame.index, offset_s + frame.time_s)
            offset_s += frame.time_s + (frame.time_s / frame.index if frame.index else 1 / PICTURES_PER_SECOND)
