"""A folder of recordings: the names of its segments, and making room in it."""

import errno
import re
import shutil
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MAGIC = b"\x89MCAP0\r\n"  # starts every segment, and ends one that was closed
BOOKMARKED = ".keep"  # an empty file with this ending, beside a segment
FAULT = ".fault"
_NAME = re.compile(r"(run(\d+))-(\d+)\.mcap", re.IGNORECASE)
_MOST_SEGMENT_BYTES = 256 << 20
_SPARE_DISK_BYTES = 200 << 20  # left for the system and its journal


def segment_path(folder: Path, run: int, segment: int) -> Path:
    # Counters, because the robot has no calendar.
    return folder / f"run{run:04d}-{segment:04d}.mcap"


def find_runs(folder: Path) -> dict[int, list[Path]]:
    """Each run's segments, oldest first. Files with other names are none of our business."""
    named = ((match, path) for path in folder.iterdir() if (match := _NAME.fullmatch(path.name)))
    runs = defaultdict(list)
    for run, _, path in sorted((int(match[2]), int(match[3]), path) for match, path in named):
        runs[run].append(path)
    return dict(runs)


def run_segments(path: Path) -> list[Path]:
    """What a path names as a recording: one segment, a folder's newest run, or FOLDER/run0003. Else nothing."""
    if path.is_file():
        with path.open("rb") as file:
            return [path] if file.read(len(MAGIC)) == MAGIC or path.suffix.lower() == ".mcap" else []
    if path.is_dir():
        return next(reversed(find_runs(path).values()), [])
    match = re.fullmatch(r"run(\d+)", path.name, re.IGNORECASE)
    return find_runs(path.parent).get(int(match[1]), []) if match and path.parent.is_dir() else []


def run_name(segment: Path) -> str:
    match = _NAME.fullmatch(segment.name)
    return match[1] if match else segment.stem


def was_closed(segment: Path) -> bool:
    with segment.open("rb") as file:
        file.seek(max(segment.stat().st_size - len(MAGIC), 1))
        return file.read() == MAGIC


def spare(segment: Path, ending: str) -> None:
    if segment.exists():
        segment.with_suffix(ending).touch()


@dataclass(frozen=True)
class Shelf:
    folder: Path
    quota_bytes: int

    def used_bytes(self) -> int:
        return sum(self._sizes().values())

    def make_room(self) -> int:
        """Delete what must go, and say how many bytes the next segment may take."""
        sizes = self._sizes()
        disk = shutil.disk_usage(self.folder)
        wanted = min(self.quota_bytes // 8, disk.total // 8, _MOST_SEGMENT_BYTES)
        quota_room = self.quota_bytes - sum(sizes.values())
        disk_room = disk.free - min(_SPARE_DISK_BYTES, disk.total // 20)
        room = min(quota_room, disk_room)
        if room >= wanted:
            return wanted
        expendable = _in_order_of_deletion(list(sizes))
        if room + sum(sizes[path] for path in expendable) < wanted // 8:  # then deleting would gain nothing
            cause = "bookmarked segments fill the quota" if quota_room < disk_room else "the disk is full"
            raise OSError(errno.ENOSPC, cause)
        for path in expendable:
            if room >= wanted:
                break
            path.unlink(missing_ok=True)
            path.with_suffix(FAULT).unlink(missing_ok=True)
            room += sizes[path]
        return min(room, wanted)

    def _sizes(self) -> dict[Path, int]:
        sizes = {}
        for segments in find_runs(self.folder).values():
            for path in segments:
                with suppress(FileNotFoundError):  # someone may be moving recordings off the robot
                    sizes[path] = path.stat().st_size
        return sizes


def _in_order_of_deletion(oldest_first: list[Path]) -> list[Path]:
    """Plain segments, then those with a fault, then the newest, which may show the lead-up to the next fault."""
    unmarked = [path for path in oldest_first if not path.with_suffix(BOOKMARKED).exists()]
    return sorted(unmarked, key=lambda path: (path == oldest_first[-1], path.with_suffix(FAULT).exists()))
