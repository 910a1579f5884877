"""Finding fittings anywhere in a photo, with whichever detector a model holds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from robot_vision.features.hog_pyramid import WORKING_PX, Pyramid, working_size
from robot_vision.models import saliency
from robot_vision.models.classifier import Classifier
from robot_vision.models.detector import PART, PLAIN_RECIPE, RECIPE, Finder, RunFinder, WholeFinder, finders_from_part
from robot_vision.models.model_file import Model, Part
from robot_vision.models.svm import Svm
from robot_vision.perception.scan_boxes import clipped, sizes
from robot_vision.perception.scan_plain import find_plain, plain_machines
from robot_vision.perception.scan_spots import find_lines
from robot_vision.perception.scan_strips import Runs, choose_runs, find_runs
from robot_vision.perception.scan_wholes import CellPyramid, ends_of, find_wholes

_BACKGROUND = "background"

Found = Iterator[tuple[str, np.ndarray, np.ndarray]]  # a label, its boxes and their confidences


@dataclass(frozen=True)
class Detection:
    label: str
    confidence: float
    box: tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels of the photo


@dataclass(frozen=True)
class Detector:
    """Holds no state, so threads may share one."""

    classes: tuple[str, ...]
    find: Callable[[np.ndarray], Found]

    @classmethod
    def of(cls, model: Model) -> Self:
        return model.build(PART, cls.from_part)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        if part.recipe == RECIPE:
            find = partial(_find_default, _tried_out(finders_from_part(part)))
        elif part.recipe == PLAIN_RECIPE:
            find = partial(_find_plain, plain_machines(part))
        elif part.recipe == saliency.RECIPE:
            find = partial(_find_salient, Classifier.from_part(part))
        else:
            raise ValueError(f"this release has no detector recipe '{part.recipe}'")
        return cls(tuple(label for label in part.classes if label != _BACKGROUND), find)

    def detect(self, pixels: np.ndarray, min_confidence: float = 0.02, working_px: int = WORKING_PX) -> list[Detection]:
        """What a BGR or grey photo shows, best first. The photo is first shrunk to a longer side of `working_px`."""
        small = working_size(pixels, working_px)
        height, width = small.shape[:2]
        growth = np.tile([pixels.shape[1] / width, pixels.shape[0] / height], 2)
        detections = []
        for label, boxes, confidences in self.find(small):
            boxes = clipped(boxes, width, height)
            shown = (confidences >= min_confidence) & (sizes(boxes) >= 1).all(axis=1)
            for box, confidence in zip((boxes[shown] * growth).round(1).tolist(), confidences[shown], strict=True):
                detections.append(Detection(label, float(confidence), tuple(box)))
        return sorted(detections, key=lambda detection: -detection.confidence)


def long_things(pyramid: Pyramid, finders: Mapping[str, RunFinder]) -> dict[str, Runs]:
    things = {}
    found = find_lines(pyramid, [(finder.gate, finder.spotter) for finder in finders.values()])
    for (label, finder), lines in zip(finders.items(), found, strict=True):
        runs, features = find_runs(pyramid, lines, finder.spotter, finder.ends)
        things[label] = choose_runs(finder, runs, features, pyramid.width, pyramid.height)
    return things


def sure_ends(finders: Mapping[str, RunFinder], things: Mapping[str, Runs]) -> np.ndarray:
    ends = [ends_of(runs, _confidences(finders[label].checker, scores)) for label, (runs, _, scores) in things.items()]
    return np.vstack([np.empty((0, 5)), *ends])


def _tried_out(finders: dict[str, Finder]) -> dict[str, Finder]:
    """Shows arrays that do not fit together now, not half-way through a folder."""
    blank = np.zeros((32, 32, 3), np.uint8)
    list(_find_default(finders, blank))
    for finder in finders.values():
        if isinstance(finder, RunFinder):  # a blank picture has no lines of its own
            found = find_runs(Pyramid(blank), np.array([[16, 16, 32, 16, 0]]), finder.spotter, finder.ends)
            choose_runs(finder, *found, 32, 32)
    return finders


def _find_default(finders: Mapping[str, Finder], pixels: np.ndarray) -> Found:
    pyramid = Pyramid(pixels)
    long = {label: finder for label, finder in finders.items() if isinstance(finder, RunFinder)}
    things = long_things(pyramid, long)
    for label, (_, boxes, scores) in things.items():
        yield label, boxes, _confidences(long[label].checker, scores)
    if compact := {label: finder for label, finder in finders.items() if isinstance(finder, WholeFinder)}:
        cells, ends = CellPyramid(pyramid), sure_ends(long, things)
        for label, finder in compact.items():
            boxes, scores = find_wholes(pyramid, cells, ends, finder)
            yield label, boxes, _confidences(finder.checker, scores)


def _find_plain(machines: Mapping[str, Svm], pixels: np.ndarray) -> Found:
    for label, machine in machines.items():
        boxes, scores = find_plain(pixels, machine)
        yield label, boxes, _confidences(machine, scores)


def _find_salient(classifier: Classifier, pixels: np.ndarray) -> Found:
    boxes, probabilities = saliency.name_regions(classifier, pixels)
    best = np.where(np.array(classifier.classes) == _BACKGROUND, -1, probabilities).argmax(axis=1)
    for index, label in enumerate(classifier.classes):
        yield label, boxes[best == index].reshape(-1, 4), probabilities[best == index, index]


def _confidences(machine: Svm, scores: np.ndarray) -> np.ndarray:
    return machine.probabilities(scores[:, None].astype(float))[:, 1]
