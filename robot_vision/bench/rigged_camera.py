"""The service behind a camera that fails on request. Its argument is a folder written by `write_scene`."""

import sys
import threading
import time
from itertools import cycle
from pathlib import Path

import numpy as np

from robot_vision.bench.service_scene import SETTINGS, VIDEO
from robot_vision.frames.camera import Camera, CameraError
from robot_vision.frames.pi_camera import NEXT_PICTURE_S
from robot_vision.frames.sources import open_source
from robot_vision.service.serve import serve
from robot_vision.settings.loading import load_settings

FPS = 30
READ_OUT_S = 0.03  # from the start of an exposure until the picture is in memory


class RiggedCamera(Camera):
    """A file named hung, frozen or stuck breaks it until it is opened again; one named black, while that is there."""

    def __init__(self, folder: Path) -> None:
        pictures = [frame.pixels for frame in open_source(folder / VIDEO)]
        super().__init__(pictures[0].shape[1::-1])
        self._folder = folder
        self._pictures = cycle(pictures + pictures[-2:0:-1])  # back and forth, so that the view never jumps
        self._pixels = pictures[0]

    def open(self) -> None:
        for fault in ("hung", "frozen", "stuck"):
            (self._folder / fault).unlink(missing_ok=True)

    def capture(self) -> tuple[np.ndarray, float]:
        time.sleep(-time.monotonic() % (1 / FPS))
        if (self._folder / "stuck").exists():
            threading.Event().wait()
        if (self._folder / "hung").exists():
            time.sleep(NEXT_PICTURE_S)
            raise CameraError("the camera sends no pictures")
        if not (self._folder / "frozen").exists():
            self._pixels = next(self._pictures)
        pixels = self._pixels // 64 if (self._folder / "black").exists() else self._pixels.copy()
        return pixels, time.monotonic() - READ_OUT_S

    def close(self) -> None:
        pass


def _rig_calendar(folder: Path) -> None:
    """Python's wall clock runs 400 days ahead while a file named jumped is there. The computer's is not ours to set."""
    true_ns = time.time_ns
    time.time_ns = lambda: true_ns() + (folder / "jumped").exists() * 400 * 86_400 * 10**9
    time.time = lambda: time.time_ns() / 1e9


if __name__ == "__main__":
    scene, port = Path(sys.argv[1]), sys.argv[2]
    _rig_calendar(scene)
    serve(load_settings(scene / SETTINGS), None, RiggedCamera(scene), port, scene / "recordings")
