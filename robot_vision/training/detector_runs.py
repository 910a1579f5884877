"""Teaching a finder of long things: runs first, then ends, then the check of the whole."""

import numpy as np

from robot_vision.features.hog_pyramid import Pyramid
from robot_vision.models.detector import RunFinder
from robot_vision.models.svm import Svm
from robot_vision.perception.scan_boxes import along_and_across, angle_between, best_overlap, direction
from robot_vision.perception.scan_spots import ANGLE_STEP, find_lines
from robot_vision.perception.scan_strips import Runs, ScoredStrip, boxes_round, choose_runs, find_runs
from robot_vision.training.detector_fit import KernelSize, fit_kernel, fit_shaper
from robot_vision.training.detector_photos import Album, Photo, some, stacked
from robot_vision.training.detector_spots import teach_spots

_ENDS = KernelSize(inputs=48, centres=500, gamma=1.0, penalty=0.1)
_CHECKER = KernelSize(inputs=64, centres=700, gamma=0.5, penalty=0.6)
_RIGHT, _WRONG = 0.6, 0.48  # overlaps with a labelled box; candidates in between teach nothing
_PADDINGS = np.linspace(-0.5, 0.8, 14)
_END_LINES = 2500
_FEWEST_LINES = 240  # with fewer things than this, made-up lines stand in for those that more photos would have given


def teach_runs(
    album: Album, photos: list[Photo], label: str, prior: RunFinder | None, rng: np.random.Generator
) -> tuple[RunFinder, dict[int, Runs]]:
    """The finder, and what it finds in each of these photos."""
    gate, spotter, axes = teach_spots(album, photos, label, prior, rng)
    things = sum(len(photo.boxes) for photo in photos)

    def scan(photo: Photo, pyramid: Pyramid, rng: np.random.Generator) -> tuple[np.ndarray, list]:
        (found,) = find_lines(pyramid, [(gate, spotter)])
        return found, _end_examples(pyramid, found, axes[photo.number], spotter, min(30, _END_LINES // things + 1), rng)

    scanned = album.each(photos, scan, f"{label}: joining runs")
    lines = {photo.number: found for photo, (found, _) in zip(photos, scanned, strict=True)}
    features, wanted = stacked(example for _, examples in scanned for example in examples)
    del scanned
    ends = fit_kernel(features, wanted, _ENDS, rng, prior.ends if prior else None)

    def propose(photo: Photo, pyramid: Pyramid, rng: np.random.Generator) -> tuple[tuple, tuple]:
        made_up = _made_up_lines(photo, axes[photo.number], min(8, _FEWEST_LINES // things), rng)
        return find_runs(pyramid, lines[photo.number], spotter, ends), find_runs(pyramid, made_up, spotter, ends)

    proposed = album.each(photos, propose, f"{label}: checking whole things")
    batches = [
        (photo, runs, features, natural)
        for photo, both in zip(photos, proposed, strict=True)
        for (runs, features), natural in zip(both, (True, False), strict=True)
        if len(runs)
    ]
    finder = RunFinder(gate, spotter, ends, *_teach_checker(batches, prior, rng))
    return finder, {
        photo.number: choose_runs(finder, runs, features, photo.width, photo.height)
        for photo, ((runs, features), _) in zip(photos, proposed, strict=True)
    }


def _teach_checker(
    batches: list[tuple[Photo, np.ndarray, np.ndarray, bool]], prior: RunFinder | None, rng: np.random.Generator
) -> tuple[Svm, Svm]:
    """The checker and the shaper, from the photos' candidates and their features."""
    features, paddings, fitting = stacked((rows, *_best_paddings(photo, runs)) for photo, runs, rows, _ in batches)
    shaper = fit_shaper(features[fitting], paddings[fitting, None], 0.02, prior)
    marks = []
    for photo, runs, rows, is_natural in batches:
        boxes = _boxes(photo, runs, shaper.scores(rows)[:, 0])
        right, wrong = best_overlap(boxes, photo.boxes) >= _RIGHT, photo.is_background(boxes, _WRONG)
        marks.append((right, right | wrong, np.full(len(runs), photo.group), np.full(len(runs), is_natural)))
    right, used, groups, natural = stacked(marks)
    old = prior.checker if prior else None
    return fit_kernel(features[used], right[used], _CHECKER, rng, old, groups[used], natural[used]), shaper


def _made_up_lines(photo: Photo, axes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` lines near each axis, and as many like them anywhere."""
    near, anywhere = _shaken(np.repeat(axes, count, axis=0), rng), np.repeat(axes, count, axis=0)
    anywhere[:, [0, 1, 4]] = rng.random((len(anywhere), 3)) * (photo.width, photo.height, np.pi)
    return np.vstack([near, anywhere])


def _shaken(lines: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    centres = lines[:, :2] + rng.normal(0, 0.12, (len(lines), 2)) * lines[:, 3:4]
    return np.hstack([centres, lines[:, 2:4] * np.exp(rng.normal(0, (0.2, 0.12), (len(lines), 2))), lines[:, 4:]])


def _end_examples(
    pyramid: Pyramid, lines: np.ndarray, axes: np.ndarray, spotter: Svm, count: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Features of places along each labelled thing, and whether it ends there."""
    examples = []
    for axis in axes:
        along, across = along_and_across(lines[:, :2] - axis[:2], axis[4])
        on_it = (abs(along) < axis[2] / 2) & (abs(across) < 0.6 * axis[3]) & (abs(np.log(lines[:, 3] / axis[3])) < 0.5)
        found = lines[on_it & (abs(angle_between(lines[:, 4], axis[4])) < ANGLE_STEP)][:1]
        starts = np.vstack([found, axis])[np.arange(count) % (len(found) + 1)]
        for line in (starts[0], *_shaken(starts[1:], rng)):
            strip = ScoredStrip(pyramid, line, spotter)
            heading = direction(line[4])
            for outward in (-1, 1):
                positions, features = strip.end_features(outward)
                miss = abs((strip.points[positions] - axis[:2]) @ heading - outward * axis[2] / 2) / line[3]
                rows = np.r_[np.flatnonzero(miss < 0.4), some(np.flatnonzero(miss > 0.9), 10, rng)]
                examples.append((features[rows], miss[rows] < 0.4))
    return examples


def _best_paddings(photo: Photo, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each run, the padding that fits a labelled box best, and whether it fits well."""
    fits = np.array([best_overlap(_boxes(photo, runs, np.full(len(runs), pad)), photo.boxes) for pad in _PADDINGS])
    return _PADDINGS[(fits - 0.1 * _PADDINGS[:, None] ** 2).argmax(axis=0)], fits.max(axis=0) > 0.7


def _boxes(photo: Photo, runs: np.ndarray, log_padding: np.ndarray) -> np.ndarray:
    return boxes_round(runs, log_padding, photo.width, photo.height)
