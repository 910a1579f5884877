"""The camera on its own thread: always the newest frame, and a new start after any fault."""

import threading
import time
from typing import Self

from robot_vision.errors import InputError
from robot_vision.frames.camera import Camera
from robot_vision.frames.frame import Frame

RETRY_S = 0.5
STUCK_S = 10.0  # longer than any opening that ends well
STARTING = "the camera is starting"


class CameraFeed:
    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.fault = STARTING  # why there may be no frame
        self.ended = False  # a video has played to its end
        self._newest: Frame | None = None
        self._arrived = threading.Condition()
        self._closing = threading.Event()
        self._rebuild = False
        self._returned_s = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)

    def take(self, timeout_s: float) -> Frame | None:
        """The newest frame that has not been taken yet. Older ones are dropped, never queued."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest is not None or self.ended, timeout_s)
            frame, self._newest = self._newest, None
        return frame

    def rebuild(self) -> None:
        """For a camera that still delivers, but whose pictures have frozen."""
        self._rebuild = True

    @property
    def stuck(self) -> bool:
        """The driver has not returned from a call. Only a new process can free the camera then."""
        return self.camera.live and time.monotonic() - self._returned_s > STUCK_S

    def __enter__(self) -> Self:
        self._returned_s = time.monotonic()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(timeout=3)

    def _run(self) -> None:
        while not self.ended and not self._closing.is_set():
            try:
                self._stream()
            except Exception as error:  # drivers raise what they like, and nobody is there to start us again
                self.fault = str(error) if isinstance(error, InputError) else f"the camera failed: {error!r}"
                self._returned_s = time.monotonic()
                self._closing.wait(RETRY_S)

    def _stream(self) -> None:
        self._rebuild = False
        with self.camera:
            for frame in self.camera:
                self._returned_s = time.monotonic()
                self.fault = "the camera's next picture is late"
                with self._arrived:
                    self._newest = frame
                    self._arrived.notify()
                if self._rebuild or self._closing.is_set():
                    return
        with self._arrived:
            self.ended = True
            self._arrived.notify()
