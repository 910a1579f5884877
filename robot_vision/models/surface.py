"""Judging a fitting's surface from a colour photo. For the report: nothing here bears on a decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from robot_vision.errors import InputError
from robot_vision.features.colour import region_boxes, salient_mask
from robot_vision.features.grey import to_grey
from robot_vision.models.classifier import PART, Classifier
from robot_vision.models.model_file import Model

RECIPE = "surface"
LEAST_SIDE_PX = 48
CLEAN_FROM, RUST_FROM = 0.7, 0.6  # a crew would rather look at a clean fitting than miss a rusty one
_DARK = 40  # grey level below which a small camera's colour is mostly noise
_MOST_AREAS = 5


@dataclass(frozen=True)
class Condition:
    verdict: Literal["clean", "rust suspected", "not judged"]
    reason: str
    rust_share: float = 0.0  # of the box, that is redder than the rest
    areas: tuple[tuple[int, int, int, int], ...] = ()  # in the picture's pixels


def rust_classes(model: Model) -> list[str]:
    """Raises InputError unless the model can judge surfaces. Call it before long work."""
    part = model.parts.get(PART)
    if part is None or part.recipe != RECIPE:
        raise InputError(f"{model.source} is not a surface model: make one with `train FOLDER --recipe {RECIPE}`")
    rusty = [label for label in part.classes if label.casefold().startswith(("rust", "corro"))]
    if not rusty or "clean" not in map(str.casefold, part.classes):
        raise InputError(f"{model.source} needs the classes clean and rust, and has {', '.join(part.classes)}")
    return rusty


def judge(model: Model, pixels_bgr: np.ndarray, box: Sequence[float]) -> Condition:
    rusty = rust_classes(model)
    x0, y0, x1, y1 = (max(0, round(edge)) for edge in box)
    crop = pixels_bgr[y0:y1, x0:x1]
    if min(crop.shape[:2]) < LEAST_SIDE_PX:
        return Condition("not judged", f"too small: under {LEAST_SIDE_PX} px across")
    if fault := _light_fault(crop):
        return Condition("not judged", fault)
    if pixels_bgr.ndim == 2 or not np.ptp(pixels_bgr[::8, ::8], axis=2).max() > 2:
        return Condition("not judged", "the picture has no colour")
    scores = Classifier.of(model).classify(crop).scores
    rust = sum(scores[label] for label in rusty)
    clean = sum(score for label, score in scores.items() if label.casefold() == "clean")
    if clean >= CLEAN_FROM:
        return Condition("clean", f"{clean:.0%} sure")
    if rust < RUST_FROM:
        return Condition("not judged", f"unsure: {clean:.0%} clean, {rust:.0%} rust")
    mask = salient_mask(crop)
    areas = region_boxes(mask, crop.shape)[:_MOST_AREAS].tolist()
    if not areas:
        whole = (x0, y0, x0 + crop.shape[1], y0 + crop.shape[0])
        return Condition("rust suspected", f"{rust:.0%} sure; no one area stands out", areas=(whole,))
    placed = tuple((x0 + left, y0 + top, x0 + right, y0 + bottom) for left, top, right, bottom in areas)
    return Condition("rust suspected", f"{rust:.0%} sure", float(np.mean(mask > 0)), placed)


def _light_fault(crop: np.ndarray) -> str | None:
    grey = to_grey(crop)
    _, bright = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)
    dark_level, bright_level = cv2.mean(grey, 255 - bright)[0], cv2.mean(grey, bright)[0]
    if np.percentile(grey, 90) < _DARK:
        return "too dark"
    if np.percentile(grey, 10) > 245:
        return "overexposed"
    if dark_level < _DARK and np.mean(bright == 0) > 0.1:
        return "backlit" if bright_level > 2.5 * _DARK else "too dark"
    return None
