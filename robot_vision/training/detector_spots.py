"""Teaching what a short run of a long thing looks like, from upright boxes that do not say how it lies in them."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from robot_vision.features.hog_pyramid import Pyramid
from robot_vision.features.hog_runs import CHANNELS, ROW_PX, THICKNESS_PX, WINDOW_ROWS, mirrored
from robot_vision.models.detector import RunFinder
from robot_vision.models.svm import Svm
from robot_vision.perception.scan_boxes import (
    along_and_across,
    angle_between,
    best_overlap,
    centres,
    direction,
    sizes,
    upright,
)
from robot_vision.perception.scan_spots import ANGLE_STEP, ANGLES, SCALE_STEP, sweeps
from robot_vision.perception.scan_strips import Strip
from robot_vision.training.detector_fit import KernelSize, fit_kernel, fit_linear
from robot_vision.training.detector_photos import Album, Photo, some, stacked

_SPOTTER = KernelSize(inputs=64, centres=700, gamma=1.5, penalty=0.1)
_EXAMPLES, _NEGATIVES_A_ROUND = 24_000, 24_000
_ROUNDS = 3
_PASSED = 0.012  # the share of background that the gate lets through
_FILL = 0.8  # of a slim box's width, as a first guess at the thickness
_SIZE = WINDOW_ROWS * CHANNELS
_OPEN_GATE = Svm(np.zeros((_SIZE, 1), np.float32), np.ones(1, np.float32))

Axes = dict[int, np.ndarray]  # by photo number: a turned box for each labelled box


def teach_spots(
    album: Album, photos: list[Photo], label: str, prior: RunFinder | None, rng: np.random.Generator
) -> tuple[Svm, Svm, Axes]:
    """The gate, the spotter, and how each thing lies. The machines place the axes, which then teach the machines."""
    per_box = min(200, _EXAMPLES // sum(len(photo.boxes) for photo in photos) + 1)
    per_photo = min(1000, _NEGATIVES_A_ROUND // len(photos) + 1)
    slim = np.median(np.concatenate([_slimness(photo.boxes) for photo in photos]))

    def gather(gate: Svm, judge: Svm | None, photo: Photo, pyramid: Pyramid, rng: np.random.Generator) -> tuple:
        if judge:
            axes = np.reshape([_best_axis(pyramid, box, judge) for box in photo.boxes], (-1, 5))
            examples = axes
        else:
            axes = _guessed_axes(photo.boxes)
            examples = axes[_slimness(photo.boxes) >= slim]
        runs = [np.empty((0, _SIZE), np.float32), *(_runs_along(pyramid, axis, per_box, rng) for axis in examples)]
        return axes, np.vstack(runs), _background(photo, pyramid, axes, gate, judge, per_photo, rng)

    gate, spotter = _OPEN_GATE, prior.spotter if prior else None
    negatives = []
    for turn in range(_ROUNDS):
        gathered = album.each(photos, partial(gather, gate, spotter), f"{label}: runs, round {turn + 1} of {_ROUNDS}")
        _, positives, background = stacked(gathered)
        negatives.append(background)
        features = mirrored(np.vstack([positives, *negatives]), rng)
        wanted = np.arange(len(features)) < len(positives)
        plain = len(positives) + len(negatives[0])
        gate = fit_linear(features[:plain], wanted[:plain], 10.0, prior.gate if prior else None)
        gate = replace(gate, bias=gate.bias - np.float32(np.quantile(gate.scores(negatives[0]), 1 - _PASSED)))
        spotter = fit_kernel(features, wanted, _SPOTTER, rng, prior.spotter if prior else None)
    assert spotter is not None
    return gate, spotter, {photo.number: axes for photo, (axes, _, _) in zip(photos, gathered, strict=True)}


def _slimness(boxes: np.ndarray) -> np.ndarray:
    return sizes(boxes).max(axis=1) / sizes(boxes).min(axis=1)


def _guessed_axes(boxes: np.ndarray) -> np.ndarray:
    size = sizes(boxes)
    return np.column_stack(
        [centres(boxes), size.max(axis=1), _FILL * size.min(axis=1), size.argmax(axis=1) * np.pi / 2]
    )


def _best_axis(pyramid: Pyramid, box: np.ndarray, judge: Svm) -> np.ndarray:
    """Of the turned boxes that would fill this upright one, the one that looks most like the thing."""
    width, height = sizes(box)
    tries: list[np.ndarray] = []
    for thickness in min(width, height) * np.geomspace(1.0, 0.16, 7):
        if tries and thickness < 0.6 * THICKNESS_PX:
            break
        # The angle at which a bar of this width (the thing and the slack round it) reaches from corner to corner.
        for slack in (1.0, 1.35, 2.0):
            bar = min(thickness * slack, min(width, height))
            angle = math.pi / 4
            for _ in range(12):
                angle = math.atan2(max(height - bar * math.cos(angle), 0), max(width - bar * math.sin(angle), 1e-6))
            length = math.hypot(width - bar * math.sin(angle), height - bar * math.cos(angle))
            for signed in (angle, -angle):
                if length > 0.9 * thickness and not any(
                    other[3] == thickness and abs(angle_between(other[4], signed)) < 0.05 for other in tries
                ):
                    tries.append(np.array([*centres(box), length, thickness, signed]))
    best, best_score = _guessed_axes(box[None])[0], -np.inf
    for axis in tries:
        strip = Strip(pyramid, axis)
        windows = strip.windows()[:: len(strip.points) // 8 + 1]
        offsets = np.arange(windows.shape[1]) - windows.shape[1] // 2
        scores = judge.scores(windows.reshape(-1, _SIZE)).reshape(windows.shape[:2]).mean(axis=0) - 0.03 * offsets**2
        score = scores.max() + 0.8 * best_overlap(upright(axis[None]), box)[0]
        if score > best_score:
            best, best_score = axis.copy(), score
            best[:2] += direction(axis[4] + np.pi / 2) * offsets[scores.argmax()] * ROW_PX * axis[3] / THICKNESS_PX
    return best


def _runs_along(pyramid: Pyramid, axis: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Windows on the axis, each off by as much as the scan's steps allow."""
    x, y, length, thickness, angle = axis
    runs = []
    for _ in range(count // 2 + 1):
        along, across = rng.uniform(-0.5, 0.5, 2) * (max(0.3 * length, length - 2.5 * thickness), thickness / 4)
        centre = (x, y) + direction(angle) * along + direction(angle + np.pi / 2) * across
        scaled, turned = thickness * SCALE_STEP ** rng.uniform(-0.5, 0.5), angle + ANGLE_STEP * rng.uniform(-0.5, 0.5)
        runs.append(Strip(pyramid, np.array([*centre, 2.45 * scaled, scaled, turned]), slack_rows=0).windows()[:, 0])
    return np.vstack(runs)


def _background(
    photo: Photo, pyramid: Pyramid, axes: np.ndarray, gate: Svm, judge: Svm | None, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Windows that are no run, at two of the angles: any of them at first, and then those that fool the machines."""
    found = [np.empty((0, _SIZE), np.float32)]
    for sweep in sweeps(pyramid, [int(rng.integers(ANGLES // 2))]) if photo.complete else ():
        spots, windows = sweep.passing(gate)
        points = spots[:, None, :2]
        boxes = np.vstack([photo.boxes, photo.ignored])
        inside = (abs(points - centres(boxes)) < sizes(boxes) / 2 + spots[:, None, 3:4] / 4).all(axis=2)
        if judge:  # on the thing itself, a wrong angle, size or place is background too
            _, across = along_and_across(points - axes[:, :2], axes[:, 4])
            turned = abs(angle_between(spots[:, 4:], axes[:, 4])) > 2.5 * ANGLE_STEP
            sized = abs(np.log(spots[:, 3:4] / axes[:, 3])) > 0.75
            inside[:, : len(axes)] &= ~((turned | sized) & (abs(across) < axes[:, 3] / 2))
        windows = windows[~inside.any(axis=1)]
        found.append(some(windows, count // 4 + 1, rng) if gate is _OPEN_GATE else windows)
    windows = np.vstack(found)
    if judge is None or gate is _OPEN_GATE:
        return some(windows, count, rng)
    return some(windows[np.argsort(-judge.scores(windows)[:, 0])[: 2 * count]], count, rng)
