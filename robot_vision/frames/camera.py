"""What all cameras share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import count
from typing import Any, Self

import numpy as np

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame


class CameraError(InputError):
    """The camera cannot be opened, or has stopped. The message names the cause."""


class Camera(ABC):
    """`with camera:` opens it, and can be repeated after a fault. Iterating gives its frames."""

    live = True  # False for a stand-in, whose messages are marked as coming from the bench

    def __init__(self, size_px: tuple[int, int]) -> None:
        self.size_px = size_px
        self.mode: dict[str, Any] = {}  # what a calibration depends on, as JSON values; known after the first picture

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def capture(self) -> tuple[np.ndarray, float] | None:
        """The next picture and the monotonic time when its exposure began, or None at the end of a video.

        Raises CameraError rather than wait for long.
        """

    @abstractmethod
    def close(self) -> None:
        """Also safe after an `open` that failed."""

    def __enter__(self) -> Self:
        try:
            self.open()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Frame]:
        for index in count():
            if (captured := self.capture()) is None:
                return
            pixels, time_s = captured
            if (size_px := pixels.shape[1::-1]) != self.size_px:
                raise CameraError("the camera gives {}x{} pictures, not {}x{}".format(*size_px, *self.size_px))
            yield Frame(pixels, index, time_s)
