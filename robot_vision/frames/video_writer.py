"""Writing H.264 video that a browser plays."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

from robot_vision.errors import InputError
from robot_vision.files import replacing
from robot_vision.frames.frame import Frame

_TICK_S = Fraction(1, 90_000)
_CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}


def write_video(path: Path, frames: Iterable[Frame], crf: int = 20) -> None:
    with video_writer(path, crf) as write:
        for frame in frames:
            write(frame.pixels, frame.time_s)


@contextmanager
def video_writer(path: Path, crf: int = 20) -> Iterator[Callable[[np.ndarray, float], None]]:
    """Yield write(pixels, time_s). The file appears whole or not at all. A lower `crf` keeps more detail."""
    kind = _CONTAINERS.get(path.suffix.lower())
    if kind is None:
        raise InputError(f"{path}: a video's name must end in {', '.join(_CONTAINERS)}")
    with replacing(path) as scratch:
        scratch.touch()
        options = {} if kind == "matroska" else {"movflags": "faststart"}
        with av.open(f"file:{scratch}", "w", format=kind, container_options=options) as container:
            encoder = _Encoder(container, crf)
            yield encoder.write
            encoder.finish()


class _Encoder:
    def __init__(self, container: OutputContainer, crf: int) -> None:
        self._container = container
        # B-frames would misplace the ends of a video whose frame rate varies.
        self._stream = container.add_stream("libx264", options={"crf": str(crf), "preset": "veryfast", "bf": "0"})
        self._stream.codec_context.pix_fmt = "yuv420p"
        self._stream.time_base = self._stream.codec_context.time_base = _TICK_S
        self._first_s: float | None = None
        self._ticks = -1

    def write(self, pixels: np.ndarray, time_s: float) -> None:
        codec = self._stream.codec_context
        if self._first_s is None:
            self._first_s = time_s
            codec.height, codec.width = (side + side % 2 for side in pixels.shape[:2])  # 4:2:0 needs even sides
        if pixels.shape[:2] != (codec.height, codec.width):
            pixels = cv2.resize(pixels, (codec.width, codec.height), interpolation=cv2.INTER_AREA)
        picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "bgr24" if pixels.ndim == 3 else "gray")
        self._ticks = max(self._ticks + 1, round((time_s - self._first_s) / _TICK_S))
        picture.pts, picture.time_base = self._ticks, _TICK_S
        self._container.mux(self._stream.encode(picture))

    def finish(self) -> None:
        if self._first_s is None:
            raise InputError("there are no frames to make a video of")
        self._container.mux(self._stream.encode(None))
