"""Frames from a video, a picture or a folder of pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.images import IMAGE_SUFFIXES, find_images, image_format, map_ahead, read_image

PICTURES_PER_SECOND = 10.0
# For picking videos out of a folder. A file that is named outright may have any ending.
VIDEO_SUFFIXES = frozenset(
    {
        ".mp4",
        ".m4v",
        ".mov",
        ".mkv",
        ".webm",
        ".avi",
        ".h264",
        ".264",
        ".h265",
        ".mjpeg",
        ".mjpg",
        ".ts",
        ".mts",
        ".mpg",
    }
)


class Source(Protocol):
    """Times start at 0 and always rise. Each iteration starts again from the first frame."""

    @property
    def count(self) -> int | None:
        """How many frames to expect, where the file says so."""

    def __iter__(self) -> Iterator[Frame]: ...

    def frames_from(self, start_s: float) -> Iterator[Frame]:
        """Frames keep the numbers and times that they have in the whole source."""


@dataclass(frozen=True)
class Pictures:
    paths: list[Path]
    fps: float

    @property
    def count(self) -> int:
        return len(self.paths)

    def __iter__(self) -> Iterator[Frame]:
        return self.frames_from(0)

    def frames_from(self, start_s: float) -> Iterator[Frame]:
        wanted = (index for index in range(self.count) if index / self.fps >= start_s)
        return map_ahead(lambda index: Frame(read_image(self.paths[index]), index, index / self.fps), wanted)


def open_source(path: Path, fps: float | None = None, timestamps: Path | None = None) -> Source:
    """Go by the content, not the name. `fps` or a Pi's `timestamps` file replaces the source's own times."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir() and not _is_picture(path):
        from robot_vision.frames.video import Video  # PyAV is slow to import

        return Video(path, fps, timestamps)
    if timestamps:
        raise InputError(f"a timestamps file goes with a video, and {path} is not one")
    paths = find_images(path) if path.is_dir() else [path]
    if not paths:
        raise InputError(f"{path} holds no pictures; for a video, name the file itself")
    return Pictures(paths, fps or PICTURES_PER_SECOND)


def _is_picture(path: Path) -> bool:
    kind = image_format(path)
    # Motion JPEG is JPEG files end to end, so there the name has to decide.
    return kind is not None and (kind != "JPEG" or path.suffix.lower() in IMAGE_SUFFIXES)
