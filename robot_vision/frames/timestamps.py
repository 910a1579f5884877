"""The file of frame times that a Pi writes beside raw video (`rpicam-vid --save-pts`)."""

import math
from array import array
from collections.abc import Callable, Sequence
from pathlib import Path

from robot_vision.errors import InputError
from robot_vision.text_files import read_text

MAX_BYTES = 32 << 20  # a day at 30 frames a second
_HEADERS = (b"# timecode format v2", b"# timestamp format v2")


def read_timestamps(path: Path) -> Sequence[float]:
    """Seconds, from a file with one time in milliseconds a line."""
    times_s = array("d")
    lines = read_text(path, MAX_BYTES).splitlines(keepends=True)
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            time_s = float(line) / 1000
        except ValueError:
            time_s = math.nan
        if math.isfinite(time_s) and (not times_s or time_s > times_s[-1]):
            times_s.append(time_s)
        elif not times_s or number < len(lines) or line.endswith("\n"):  # a power cut leaves half a last line
            raise InputError(f"{path}, line {number}: expected a later time in milliseconds, not {line.strip()[:40]!r}")
    if not times_s:
        raise InputError(f"{path} holds no times")
    return times_s


def find_timestamps(video: Path, count_frames: Callable[[], int]) -> Sequence[float]:
    """The times that lie beside a video, if any."""
    for path in (video.with_suffix(".pts"), video.with_name(f"{video.name}.pts"), video.with_suffix(".txt")):
        if path.is_file() and (path.suffix == ".pts" or _has_header(path)):
            return read_timestamps(path)
    # The Pi's manual uses this one name for every video, so it may be another's.
    path = video.with_name("timestamps.txt")
    if path.is_file() and _has_header(path) and len(times_s := read_timestamps(path)) == count_frames():
        return times_s
    return ()


def _has_header(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(64).lower()
    return any(header in start for header in _HEADERS)
