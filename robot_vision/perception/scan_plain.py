"""The published `hog-detector`: one rigid window for each class, and OpenCV's way of grouping its hits."""

from pathlib import Path

import numpy as np

from robot_vision.errors import InputError
from robot_vision.features.grey import to_grey
from robot_vision.features.hog import HogSpec
from robot_vision.files import replacing
from robot_vision.models.detector import PART, PLAIN_RECIPE
from robot_vision.models.model_file import Model, Part
from robot_vision.models.svm import Svm
from robot_vision.perception.scan import scan
from robot_vision.perception.scan_boxes import overlaps, sizes

SPEC = HogSpec(128, 128, sqrt_gamma=False)  # cv2.HOGDescriptor((128, 128), (16, 16), (8, 8), (8, 8), 9)
SCALE_STEP = 1.05
PADDING_PX = 32
GROUP_THRESHOLD = 2  # a group needs more hits than this
_ALIKE = 0.2  # hits are alike when no edge differs by more than this share of their size
_MOST_HITS = 2000


def plain_machines(part: Part) -> dict[str, Svm]:
    machines = {label: Svm.from_arrays(part.arrays, f"{index}.") for index, label in enumerate(part.classes)}
    for machine in machines.values():
        machine.probabilities(machine.scores(np.zeros((1, SPEC.length), np.float32)))[0, 1]  # do the arrays fit?
    return machines


def find_plain(pixels: np.ndarray, machine: Svm) -> tuple[np.ndarray, np.ndarray]:
    """Boxes, and the best score among the hits of each."""
    boxes, scores = group_hits(*scan(to_grey(pixels), SPEC, _vector(machine), SCALE_STEP, PADDING_PX))
    areas = sizes(boxes).prod(axis=1)
    inside_larger = ((overlaps(boxes, boxes, of_first=True) > 0.999) & (areas[:, None] < areas)).any(axis=1)
    return boxes[~inside_larger], scores[~inside_larger]


def group_hits(boxes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.sparse.csgraph import connected_components  # slow to import, and only this recipe needs it

    best_first = np.argsort(-scores, kind="stable")[:_MOST_HITS]
    boxes, scores = boxes[best_first].astype(np.float32), scores[best_first]
    sides = sizes(boxes).mean(axis=1)
    alike = abs(boxes[:, None] - boxes).max(axis=2) <= _ALIKE * np.minimum(sides[:, None], sides)
    groups = connected_components(alike, directed=False)[1]
    kept = np.flatnonzero(np.bincount(groups) > GROUP_THRESHOLD)
    means = np.reshape([boxes[groups == group].mean(axis=0, dtype=float) for group in kept], (-1, 4))
    return means, np.array([scores[groups == group].max() for group in kept])


def export_for_opencv(model: Model, path: Path) -> None:
    """One number a line, for `setSVMDetector`: the weights, then the bias."""
    if (recipe := model.build(PART, lambda part: part.recipe)) != PLAIN_RECIPE:
        raise InputError(f"OpenCV can only run a detector trained with --recipe {PLAIN_RECIPE}, not '{recipe}'")
    machines = model.build(PART, plain_machines)
    if len(machines) != 1:
        raise InputError(f"OpenCV runs one class: train with --classes and one of {', '.join(machines)}")
    with replacing(path) as scratch:
        np.savetxt(scratch, _vector(*machines.values()), "%.9g")


def _vector(machine: Svm) -> np.ndarray:
    return np.r_[machine.weights[:, 0], machine.bias]
