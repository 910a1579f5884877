"""The published `hog-detector` recipe: a linear SVM on one 128x128 HOG window."""

import math
from functools import partial

import cv2
import numpy as np

from robot_vision.errors import InputError
from robot_vision.features.grey import to_grey
from robot_vision.features.hog import describe
from robot_vision.frames.images import map_ahead
from robot_vision.models.detector import PART, PLAIN_RECIPE
from robot_vision.models.model_file import Part
from robot_vision.perception.scan_boxes import best_overlap, centres, sizes
from robot_vision.perception.scan_plain import SPEC
from robot_vision.training.datasets import BACKGROUND, Picture
from robot_vision.training.detector_photos import Album, some
from robot_vision.training.groups import FINGERPRINTS
from robot_vision.training.job import Job
from robot_vision.training.svm_fit import fit_svm

MIN_WINDOWS = 5
MAX_WINDOWS = 5000  # of each side, for each class
_NEGATIVES = 3000
_MOST_A_PICTURE = 30


def train(job: Job) -> dict[str, Part]:
    labels = [label for label in job.dataset.classes if label != BACKGROUND]
    if not labels:
        raise InputError(f"{job.dataset.path} has only background")
    album, counts, rng = Album(job), {}, np.random.default_rng(job.seed)
    if not album.pictures:
        raise InputError(f"{job.dataset.path} has no readable picture")
    pictures, arrays = album.pictures, {FINGERPRINTS: np.unique(album.fingerprints, axis=0)}
    for index, label in enumerate(labels):
        negatives = min(_MOST_A_PICTURE, math.ceil(_NEGATIVES / max(1, sum(p.label != label for p in pictures))))
        cut = map_ahead(partial(_windows, job, label, negatives), enumerate(pictures))
        rows = [row for rows in job.progress(cut, f"{label}: reading pictures", len(pictures)) for row in rows]
        sides = np.array([side for _, side, _ in rows], int)
        counts[label] = {"positive": int(sides.sum()), "negative": int((sides == 0).sum())}
        if min(counts[label].values()) < MIN_WINDOWS:
            raise InputError(
                f"{job.dataset.path}: {label} has {counts[label]['positive']} readable examples and "
                f"{counts[label]['negative']} windows of background; it needs {MIN_WINDOWS} of each"
            )
        chosen = np.concatenate([some(np.flatnonzero(sides == side), MAX_WINDOWS, rng) for side in (0, 1)])
        windows, _, numbers = zip(*(rows[row] for row in chosen), strict=True)
        features = describe(np.array(windows), SPEC)
        fit = fit_svm(features, sides[chosen], album.groups[list(numbers)], kernels=("linear",), seed=job.seed)
        arrays |= fit.svm.to_arrays(f"{index}.")
    return {PART: Part(PLAIN_RECIPE, tuple(labels), arrays, {}, {"windows": counts, "seed": job.seed})}


def _windows(job: Job, label: str, negatives: int, numbered: tuple[int, Picture]) -> list[tuple[np.ndarray, bool, int]]:
    """A picture's windows, whether each shows the thing, and the picture's number."""
    number, picture = numbered
    if (pixels := job.dataset.read(picture)) is None:
        return []
    grey, rng = to_grey(pixels), np.random.default_rng([job.seed, number])
    if picture.label == label:
        return [(_fitted(grey), True, number)]
    mine = [box for box in picture.boxes if box.label == label]
    things = np.reshape([box.box for box in mine if not box.ignore], (-1, 4))
    half = sizes(things).max(axis=1, keepdims=True) / 2
    squares = [(square, True) for square in np.hstack([centres(things) - half, centres(things) + half])]
    if picture.is_complete_for(label):
        room = np.array(grey.shape[::-1])
        smallest = min(SPEC.width_px, room.min())
        side = np.round(smallest * (room.min() / smallest) ** rng.random((negatives, 1)))
        corner = np.round(rng.random((negatives, 2)) * (room - side))
        tries = np.unique(np.hstack([corner, corner + side]), axis=0)
        taken = np.array([box.box for box in mine])
        squares += [(square, False) for square in tries[best_overlap(tries, taken) < 0.2]]
    return [(_fitted(_cut(grey, square)), wanted, number) for square, wanted in squares]


def _cut(grey: np.ndarray, square: np.ndarray) -> np.ndarray:
    x0, y0, x1, y1 = square
    return cv2.getRectSubPix(grey, (max(1, round(x1 - x0)),) * 2, ((x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2))


def _fitted(grey: np.ndarray) -> np.ndarray:
    return cv2.resize(grey, (SPEC.width_px, SPEC.height_px), interpolation=cv2.INTER_AREA)
