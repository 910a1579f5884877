"""Picture files: finding them and reading them upright."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, TypeVar

import cv2
import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin, WebPImagePlugin

from robot_vision.errors import InputError

MAX_PIXELS = 70_000_000  # the largest camera for a Pi has 64 million
IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".pgm", ".ppm", ".pnm"}
)
# Some of Pillow's other formats run outside programs. Unless the last two are imported, it loads them all.
_FORMATS = (
    "JPEG",
    "PNG",
    "BMP",
    "PPM",
    "GIF",
    TiffImagePlugin.TiffImageFile.format,
    WebPImagePlugin.WebPImageFile.format,
)

# We refuse large pictures ourselves, and a camera's odd EXIF block does the pixels no harm.
warnings.filterwarnings("ignore", module=r"PIL\.")

Item = TypeVar("Item")
Result = TypeVar("Result")


def find_images(folder: Path, recursive: bool = False) -> list[Path]:
    """Picture files in natural order (frame2 before frame10). Hidden files and folders are passed over."""
    from natsort import natsorted, ns

    found = []
    seen = {folder.resolve()}  # links may form a loop
    folders = [folder]
    for parent in folders:
        for path in sorted(parent.iterdir()):
            if path.name.startswith("."):
                continue
            if not path.is_dir():
                found += [path] if path.suffix.lower() in IMAGE_SUFFIXES else []
            elif recursive and path.resolve() not in seen:
                seen.add(path.resolve())
                folders.append(path)
    return natsorted(found, key=lambda path: (*path.parent.parts, path.stem), alg=ns.IGNORECASE)


def image_format(path: Path) -> str | None:
    """The format that the content shows, whatever the name says; None for what is no picture."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            return image.format
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except (OSError, ValueError):
        return None


def read_image(path: Path) -> np.ndarray:
    """Upright uint8 pixels, rows x columns x (blue, green, red). What is transparent shows white."""
    try:
        with Path(path).open("rb") as file:
            return decode_image(file, path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def decode_image(file: IO[bytes], name: object) -> np.ndarray:
    try:
        with Image.open(file, formats=_FORMATS) as image:
            check_size(image.width, image.height, name)
            if image.format in ("JPEG", "MPO") and image.mode != "CMYK" and (pixels := _whole_jpeg(file)) is not None:
                return pixels
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            return _to_bgr(image)
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except Image.UnidentifiedImageError as error:
        raise InputError(f"{name} is not a picture in one of these formats: {', '.join(_FORMATS)}") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise InputError(f"{name} is damaged or cut off ({error})") from error


def check_size(width_px: int, height_px: int, name: object) -> None:
    if width_px * height_px > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: object) -> InputError:
    return InputError(f"{name} is larger than the limit of {MAX_PIXELS // 1_000_000} megapixels")


def _whole_jpeg(file: IO[bytes]) -> np.ndarray | None:
    """OpenCV is twice as fast as Pillow here, but would fill in a file that has lost its end."""
    file.seek(0)
    data = file.read(4 * MAX_PIXELS)
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data.endswith(b"\xff\xd9") else None


def _to_bgr(image: Image.Image) -> np.ndarray:
    if image.mode == "F":
        raise ValueError("floating-point pixels have no agreed white")
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip instead of scale
        return cv2.cvtColor((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    rows = max(1, 400_000 // image.width)  # in strips, or a large photo would be held three times over
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height))) if rows < image.height else image
        packed = (strip if strip.mode == "RGB" else strip.convert("RGB")).tobytes("raw", "BGR")
        pixels[top : top + rows] = np.frombuffer(packed, np.uint8).reshape(-1, image.width, 3)
    return pixels


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like map(), on several cores, and never more than a few results ahead of the reader."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, 4)
    if workers == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
