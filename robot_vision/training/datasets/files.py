"""Finding and reading label files, and the pictures that they name."""

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Literal

from natsort import natsorted
from PIL import ExifTags, Image

from robot_vision.errors import InputError
from robot_vision.frames.images import find_images, read_image
from robot_vision.text_files import read_text
from robot_vision.training.datasets.dataset import LabelledBox

Split = Literal["train", "val"]
SPLIT_NAMES = {"train": ("train", "training", "trainval"), "val": ("val", "valid", "validation", "test")}
MAX_LABEL_BYTES = 2 << 20  # the labels of one picture
MAX_INDEX_BYTES = 64 << 20  # a COCO file or a list of pictures


def read_lines(path: Path) -> list[str]:
    return [line.strip().strip('"') for line in read_text(path, MAX_INDEX_BYTES).splitlines() if line.strip()]


def children(folder: Path) -> dict[str, Path]:
    """What a folder visibly holds, by lower-case name."""
    return {path.name.lower(): path for path in natsorted(folder.iterdir()) if not is_hidden(path.name)}


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def files_ending(folder: Path, ending: str) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() == ending)
    return natsorted(path for path in found if not any(map(is_hidden, path.relative_to(folder).parts)))


def split_among(names: Iterable[str], split: Split) -> str | None:
    names = set(names)
    return next((name for name in SPLIT_NAMES[split] if name in names), None)


class PictureFinder:
    """Finds a picture by a path that may come from another machine: the longest matching tail wins."""

    def __init__(self, folder: Path) -> None:
        self._by_stem = defaultdict(list)
        for path in find_images(folder, recursive=True):
            self._by_stem[path.stem.lower()].append(path)

    def find(self, written: str, near: Path) -> Path:
        """Among equal matches, the one whose folders are most like those of `near`, the label file."""
        wanted = PureWindowsPath(written.lower())
        tail, folders = wanted.parts[::-1], near.parent.parts

        def likeness(path: Path) -> tuple[int, int]:
            same = [ours.lower() == theirs for ours, theirs in zip(path.parts[::-1], tail, strict=False)]
            return [*same, False].index(False), sum(part in folders or part in near.stem for part in path.parent.parts)

        ranked = sorted(self._by_stem.get(wanted.stem, ()), key=likeness, reverse=True)
        if not ranked:
            raise InputError(f"{near} names the picture {written}, which was not found")
        if len(ranked) > 1 and likeness(ranked[0]) == likeness(ranked[1]):
            raise InputError(f"{near} names the picture {written}, which could be {ranked[0]} or {ranked[1]}")
        return ranked[0]


def image_size(path: Path) -> tuple[int, int]:
    """Upright width and height, from the header alone where that is possible."""
    try:
        with Image.open(path, formats=("JPEG", "PNG")) as image:
            # Asking a PNG for its EXIF block decodes it, unless the block came first.
            turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            return (image.height, image.width) if turned else image.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        height, width = read_image(path).shape[:2]
        return width, height


def fitted(boxes: Iterable[LabelledBox], picture: Path, stated: tuple[float, float]) -> tuple[LabelledBox, ...]:
    """Boxes drawn on a picture of the stated size (zeros if unstated), in the pixels of the file as it is now."""
    width, height = image_size(picture)
    across, down = (width / stated[0], height / stated[1]) if min(stated) > 0 else (1.0, 1.0)
    if abs(across / down - 1) > 0.02:
        raise InputError(
            f"{picture} is {width}x{height} when upright, but its boxes were drawn on {stated[0]:g}x{stated[1]:g}"
        )
    return tuple(clipped(box, across, down, picture, (width, height)) for box in boxes)


def clipped(labelled: LabelledBox, across: float, down: float, source: Path, size: tuple[int, int]) -> LabelledBox:
    if not labelled.label or not all(map(math.isfinite, labelled.box)):
        raise InputError(f"a box of {source} has no name, or a corner that is not a number")
    if "\ufffd" in labelled.label:
        raise InputError(f"the class name {labelled.label} is not UTF-8 text: save its file as UTF-8")
    x0, x1 = sorted(min(max(x * across, 0.0), size[0]) for x in labelled.box[0::2])
    y0, y1 = sorted(min(max(y * down, 0.0), size[1]) for y in labelled.box[1::2])
    # A stray click leaves a box of no size.
    return LabelledBox(labelled.label, (x0, y0, x1, y1), labelled.ignore or min(x1 - x0, y1 - y0) < 2)


def number(text: str) -> float:
    """Coordinates have no thousands separator, so a comma is a decimal one."""
    return float(text.replace(",", "."))
