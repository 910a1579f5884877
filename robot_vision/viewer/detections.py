"""Detecting in photo files, and copies of them with the detections drawn on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from robot_vision.errors import InputError
from robot_vision.features.hog_pyramid import WORKING_PX, working_size
from robot_vision.files import replacing
from robot_vision.frames.images import find_images, map_ahead, read_image
from robot_vision.models.model_file import Model
from robot_vision.perception.scan_photo import Detection, Detector
from robot_vision.viewer.painter import Painter
from robot_vision.viewer.palette import INK, INSULATOR, STATE_COLOURS

ENDING = ".detected.jpg"
_LONGER_PX = 1920


@dataclass(frozen=True)
class PhotoResult:
    path: Path
    detections: list[Detection]
    drawing: Path | None

    def to_json(self) -> dict[str, Any]:
        drawing = {"drawing": str(self.drawing)} if self.drawing else {}
        return {"path": str(self.path), "detections": [vars(found) for found in self.detections], **drawing}


def photos_in(paths: Sequence[Path]) -> list[Path]:
    """Files as given, and the pictures in folders, bar drawings from an earlier run."""
    photos = []
    for path in paths:
        inside = find_images(path, recursive=True) if path.is_dir() else None
        photos += [path] if inside is None else [file for file in inside if not file.name.endswith(ENDING)]
    if not photos:
        raise InputError(f"no pictures in {', '.join(map(str, paths))}" if paths else "name a photo or a folder")
    return photos


def detect_files(
    model: Model, photos: Sequence[Path], min_confidence: float, working_px: int | None, drawings: Path | None
) -> Iterator[PhotoResult | InputError]:
    """In order and on every core. An unreadable file gives its error in place of a result."""
    if not 0 <= min_confidence <= 1:
        raise InputError(f"a confidence lies between 0 and 1, and {min_confidence} does not")
    detector = Detector.of(model)
    if drawings:
        drawings.mkdir(parents=True, exist_ok=True)
    targets = _drawing_paths(photos, drawings) if drawings else []

    def one(index: int) -> PhotoResult | InputError:
        try:
            pixels = read_image(photos[index])
        except InputError as error:
            return error.with_traceback(None)
        detections = detector.detect(pixels, min_confidence, working_px or WORKING_PX)
        if targets:
            with replacing(targets[index]) as scratch:
                scratch.write_bytes(cv2.imencode(".jpg", draw_detections(pixels, detections))[1].tobytes())
        return PhotoResult(photos[index], detections, targets[index] if targets else None)

    return map_ahead(one, range(len(photos)))


def draw_detections(pixels: np.ndarray, detections: Sequence[Detection]) -> np.ndarray:
    """A copy, no larger than a screen."""
    canvas = working_size(pixels, _LONGER_PX).copy()
    painter = Painter(canvas, unit_px=max(1.0, max(canvas.shape) / 1000))
    for detection in reversed(detections):  # the surest on top
        x0, y0, x1, y1 = (px * painter.width / pixels.shape[1] for px in detection.box)
        colour = INSULATOR if detection.label == "insulator" else STATE_COLOURS["obstacle"]
        painter.outline((x0, y0, x1, y1), colour)
        text = f"{detection.label} {detection.confidence:.0%}"
        width, height = painter.chip_size(text)
        painter.chip(text, max(0, min(x0 - 2, painter.width - width)), max(0, y0 - height - 2), colour, INK)
    return canvas


def _drawing_paths(photos: Sequence[Path], folder: Path) -> list[Path]:
    """One for each photo, none the same as another or as a photo, even where letter case does not count."""
    taken = {str(photo.resolve()).casefold() for photo in photos}
    folder_key, repeats, paths = folder.resolve(), dict[str, int](), []
    for photo in photos:
        name = photo.stem + ENDING
        while (key := str(folder_key / name).casefold()) in taken:
            repeats[photo.stem] = repeats.get(photo.stem, 1) + 1
            name = f"{photo.stem}-{repeats[photo.stem]}{ENDING}"
        taken.add(key)
        paths.append(folder / name)
    return paths
