"""Reading a video file in order, upright, with its true times."""

import logging
import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.images import MAX_PIXELS, check_size
from robot_vision.frames.timestamps import find_timestamps, read_timestamps

log = logging.getLogger(__name__)

ASSUMED_FPS = 30.0  # what a Pi records unless told otherwise
_JITTER_S = 0.25  # a stamp that runs back by less is a slip, not a fresh start
_NUDGE_S = 1e-4
_RAW = ("h264", "hevc", "mjpeg", "jpeg_pipe", "mpjpeg")  # these carry no times
_SEEKABLE = ("mov", "matroska")
_OTHERS = ("avi", "mpegts", "mpeg", "mpegvideo", "m4v", "flv", "asf", "ogg", "ivf", "nut", "mxf", "yuv4mpegpipe")
# Without the list, FFmpeg would draw a text file as a video, and fetch whatever a playlist names.
_OPTIONS = {"format_whitelist": ",".join(_RAW + _SEEKABLE + _OTHERS), "max_pixels": str(MAX_PIXELS)}


class Video:
    def __init__(self, path: Path, fps: float | None = None, timestamps: Path | None = None) -> None:
        self._path = path
        with self._open() as container:
            stream = container.streams.video[0]
            check_size(stream.codec_context.width, stream.codec_context.height, path)
            self.count = stream.frames or None
            self._kind = kind = container.format.name.split(",")[0]
            own_fps = stream.codec_context.framerate if kind in _RAW else stream.guessed_rate
        self._listed_s: Sequence[float] = read_timestamps(timestamps) if timestamps else ()
        if kind in _RAW and not fps and not timestamps:
            self._listed_s = find_timestamps(path, lambda: len(self._packet_stamps()))
            if not self._listed_s and not own_fps:
                log.warning("%s carries no times: taking %g frames a second (see --fps)", path, ASSUMED_FPS)
        self._interval_s = 1 / float(fps or own_fps or ASSUMED_FPS)
        self._own_times = kind not in _RAW and not fps and not timestamps
        self._seekable = self._own_times and kind in _SEEKABLE

    def __iter__(self) -> Iterator[Frame]:
        return self.frames_from(0)

    def frames_from(self, start_s: float) -> Iterator[Frame]:
        converter = VideoReformatter()  # kept, because setting one up costs as much as using it
        with self._open() as container:
            stamps = self._packet_stamps() if start_s > 0 and self._seekable else []
            timed = self._seek(container, stamps, start_s) if stamps else self._in_order(container)
            for picture, index, time_s in timed:
                if time_s >= start_s:
                    pixels = converter.reformat(picture, format="bgr24").to_ndarray()
                    yield Frame(np.ascontiguousarray(np.rot90(pixels, round(picture.rotation / 90))), index, time_s)

    def _open(self) -> InputContainer:
        try:
            container = av.open(f"file:{self._path}", options=_OPTIONS)
        except PermissionError as error:
            raise InputError(f"cannot read {self._path}: {error.strerror}") from error
        except av.FFmpegError as error:
            raise InputError(
                f"{self._path} is not a picture, video or recording that can be read. "
                "An MP4 file that was cut off while recording has lost its index."
            ) from error
        if not container.streams.video or container.streams.video[0].codec_context is None:
            container.close()
            raise InputError(f"{self._path} holds no video that can be decoded")
        return container

    def _packets(self, container: InputContainer) -> Iterator[av.Packet]:
        try:
            yield from (packet for packet in container.demux(video=0) if packet.size)
        except av.FFmpegError as error:
            log.warning("%s is cut off or damaged (%s): reading ends there", self._path, error.strerror)

    def _packet_stamps(self) -> list[int]:
        with self._open() as container:
            return sorted(packet.pts or 0 for packet in self._packets(container) if not packet.is_discard)

    def _decode(self, container: InputContainer) -> Iterator[av.VideoFrame]:
        stream = container.streams.video[0]
        codec = stream.codec_context
        if codec.height > 600:  # for smaller pictures, threads cost more memory and time than they save
            codec.thread_type = "AUTO"
        codec.options = {"max_pixels": str(MAX_PIXELS)}
        decoded = damaged = 0
        for packet in _then_flush(self._packets(container), stream):
            try:
                pictures = codec.decode(packet)
            except av.FFmpegError:
                damaged += 1
                continue
            decoded += len(pictures)
            damaged += sum(picture.is_corrupt for picture in pictures)
            yield from pictures
        if not decoded:
            raise InputError(f"{self._path} holds no frames that can be decoded")
        if damaged:
            log.warning("%s: %d damaged frames were patched up or left out", self._path, damaged)

    def _seek(
        self, container: InputContainer, stamps: list[int], start_s: float
    ) -> Iterator[tuple[av.VideoFrame, int, float]]:
        if any(earlier == later for earlier, later in pairwise(stamps)):  # then a stamp does not tell the number
            yield from self._in_order(container)
            return
        stream = container.streams.video[0]
        tick_s = float(stream.time_base or 1)
        container.seek(int(min(stamps[0] + start_s / tick_s, stamps[-1])), stream=stream)
        for picture in self._decode(container):
            stamp = picture.pts or 0
            yield picture, bisect_left(stamps, stamp), round((stamp - stamps[0]) * tick_s, 6)

    def _in_order(self, container: InputContainer) -> Iterator[tuple[av.VideoFrame, int, float]]:
        """Where a time is missing or starts afresh, as where two files were joined, the last pace goes on."""
        interval_s = self._interval_s
        time_s, zero_s = -interval_s, math.inf
        for index, picture in enumerate(self._decode(container)):
            stated_s = self._stated_s(picture, index)
            if stated_s is None:
                time_s += interval_s
            elif stated_s - zero_s < time_s - _JITTER_S:
                time_s += interval_s
                zero_s = stated_s - time_s
            elif stated_s - zero_s < time_s + _NUDGE_S:
                time_s += _NUDGE_S
            else:
                interval_s, time_s = stated_s - zero_s - time_s, stated_s - zero_s
            yield picture, index, round(time_s, 6)

    def _stated_s(self, picture: av.VideoFrame, index: int) -> float | None:
        if index < len(self._listed_s):
            return self._listed_s[index]
        if index == len(self._listed_s) > 0:
            log.warning("%s: the timestamps end at frame %d; going on at the same pace", self._path, index)
        stamp = picture.dts if self._kind == "avi" else picture.pts  # AVI stamps frames in the order of decoding
        return float(stamp * picture.time_base) if self._own_times and stamp is not None and picture.time_base else None


def _then_flush(packets: Iterator[av.Packet], stream: av.VideoStream) -> Iterator[av.Packet]:
    yield from packets
    flush = av.Packet()
    flush.stream = stream  # gives the last frames their time base
    if stream.time_base:
        flush.time_base = stream.time_base
    yield flush
