"""Finding compact things: a linear filter and the ends of long things propose squares, and a kernel SVM checks them.

A square is a turned box whose sides are the square root of the thing's area, and whose angle is the thing's tilt.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from robot_vision.features.hog import responses
from robot_vision.features.hog_patches import (
    CELL_PX,
    CHANNELS,
    PATCHES_SHAPE,
    THING_PX,
    WINDOW_CELLS,
    coarse_cells,
    fineness,
    mirror,
    patch_cells,
    turned_filter,
)
from robot_vision.features.hog_pyramid import Pyramid, View
from robot_vision.models.detector import WholeFinder
from robot_vision.models.svm import Svm
from robot_vision.perception.scan_boxes import along_and_across, clipped, direction, strongest, upright, voted

SCALE_STEP = math.sqrt(2)
TILT_STEP = math.pi / 4
_UPRIGHT_SQUARES, _TILTED_SQUARES = 50, 24
_PEAKS_A_VIEW = 40
_FAINTEST_END = 0.03
_SMALLEST_TILTED = 1.9  # scale; tilting the two finest would triple the time
# The places at which nearness to an end is measured: along, across, and log size, all in thicknesses.
_MARKS = np.array([(u, v, r) for u in (-2, 0, 1.3, 2.6, 4, 6) for v in (0, 1.3) for r in (-0.3, 0.4, 1.1)])
_MARK_SPREADS = np.array([1.3, 1.0, 0.6])
_MARKS_ALONG = 6
_NEARNESS_WEIGHT = 1.5
_LOOKS = math.prod(PATCHES_SHAPE)
_LOOKED_AT_AGAIN = 16
_STEEP_ENDS = 2
_TILT_PENALTY = 0.3  # tilted squares offer many more chances of a false match


class CellPyramid:
    """The coarse cells of a photo at every scale and tilt, shared by all classes' filters."""

    def __init__(self, pyramid: Pyramid, tilted: bool = True) -> None:
        self._pyramid = pyramid
        self._levels = list(self._make(tilted))

    def _make(self, tilted: bool) -> Iterator[tuple[View, np.ndarray, float, float, range]]:
        scale = 1.0
        while THING_PX * scale < 1.2 * min(self._pyramid.width, self._pyramid.height):
            fine = fineness(scale)
            with_tilts = tilted and scale > _SMALLEST_TILTED
            for angle in (0, TILT_STEP)[: 1 + with_tilts]:
                view = self._pyramid.whole_view(angle, scale / fine, margin_px=14 * fine)
                cells = coarse_cells(view, fine)
                if not angle:
                    yield view, cells, angle, scale, range(1)
                if with_tilts:
                    yield view, cells, angle, scale, range(0 if angle else 1, 4)
            scale *= SCALE_STEP

    def squares(self, gate: Svm) -> np.ndarray:
        """The gate's best: many upright, as most things are, and a few tilted."""
        weights = gate.weights.reshape(WINDOW_CELLS, WINDOW_CELLS, CHANNELS)
        filters = [[turned_filter(weights, quarters, mirrored) for mirrored in (False, True)] for quarters in range(4)]
        found = [np.empty((0, 6))]
        for view, cells, angle, scale, turns in self._levels:
            posed = np.array([np.maximum(*(responses(cells, pose) for pose in filters[turn])) for turn in turns])
            scores = posed.max(axis=0)
            rows, cols = np.nonzero(scores >= cv2.dilate(scores, np.ones((3, 3), np.uint8)))
            cell_px = CELL_PX * fineness(scale)
            points = view.in_photo((cols + WINDOW_CELLS / 2) * cell_px, (rows + WINDOW_CELLS / 2) * cell_px)
            tilts = angle + (turns.start + posed[:, rows, cols].argmax(axis=0)) * math.pi / 2
            size = np.full((len(rows), 2), THING_PX * scale)
            peaks = np.column_stack([points, size, tilts, scores[rows, cols]])[self._pyramid.holds(points)]
            found.append(peaks[np.argsort(-peaks[:, 5])[:_PEAKS_A_VIEW]])
        peaks = np.vstack(found)
        kinds = ((peaks[peaks[:, 4] == 0], _UPRIGHT_SQUARES), (peaks[peaks[:, 4] != 0], _TILTED_SQUARES))
        return np.vstack([kind[strongest(square_boxes(kind), kind[:, 5], most, 0.55), :5] for kind, most in kinds])


def square_boxes(squares: np.ndarray) -> np.ndarray:
    """Compact things seldom fill the corners of their boxes, so a tilt does not make the box grow."""
    return upright(squares, rounded=True)


def ends_of(runs: np.ndarray, confidences: np.ndarray) -> np.ndarray:
    """Both ends of each turned box: x, y, confidence, thickness, and the angle that points outward."""
    runs, confidences = runs[confidences > _FAINTEST_END], confidences[confidences > _FAINTEST_END]
    angles = np.r_[runs[:, 4], runs[:, 4] + np.pi]
    runs = np.vstack([runs, runs])
    points = runs[:, :2] + direction(angles) * runs[:, 2:3] / 2
    return np.column_stack([points, np.tile(confidences, 2), runs[:, 3], angles])


def places_from(ends: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """[squares, ends, 3]: along, across (downward in the photo) and log size, in each end's thicknesses."""
    along, across = along_and_across((squares[:, None, :2] - ends[:, :2]) / ends[:, 3:4], ends[:, 4])
    return np.dstack([along, across * _downward(ends), np.log(squares[:, 2:3] / ends[:, 3])])


def squares_at_ends(pyramid: Pyramid, ends: np.ndarray, places: np.ndarray) -> np.ndarray:
    ends = ends[np.argsort(-ends[:, 2], kind="stable")[:10]]
    ends, places = np.repeat(ends, len(places), axis=0), np.tile(places, (len(ends), 1))
    offsets = direction(ends[:, 4]) * places[:, :1]
    offsets += direction(ends[:, 4] + np.pi / 2) * (places[:, 1] * _downward(ends))[:, None]
    size = ends[:, 3] * np.exp(places[:, 2])
    squares = np.column_stack([ends[:, :2] + offsets * ends[:, 3:4], size, size, np.zeros(len(size))])
    return squares[pyramid.holds(squares)]


def tilted_at_ends(pyramid: Pyramid, ends: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For the surest steep ends, squares that lie along the long thing, either way up."""
    steep = ends[(abs(np.sin(ends[:, 4])) > math.sin(TILT_STEP)) & (ends[:, 2] > 0.5)]
    found = [np.empty((0, 5))]
    for end in steep[np.argsort(-steep[:, 2], kind="stable")[:_STEEP_ENDS]]:
        squares = squares_at_ends(pyramid, end[None], places)
        found += [squares + np.array([0, 0, 0, 0, tilt]) for tilt in (end[4], end[4] + math.pi)]
    return np.vstack(found)


def describe_squares(pyramid: Pyramid, squares: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How each square looks, on which side of it a long thing ends, how near, and its size."""
    if not len(squares):
        return np.empty((0, _LOOKS + _MARKS_ALONG + len(_MARKS) + 1), np.float32)
    places = places_from(ends, squares)
    places[..., 1] = abs(places[..., 1])
    near = np.exp(-(((places[:, :, None] - _MARKS) / _MARK_SPREADS) ** 2).sum(axis=3)) * ends[:, 2:3] * _NEARNESS_WEIGHT
    sided = near * np.cos(ends[:, 4] - squares[:, 4:])[..., None]
    sided = sided.reshape(len(squares), len(ends), _MARKS_ALONG, len(_MARKS) // _MARKS_ALONG)
    side = sided.max(axis=(1, 3), initial=0) + sided.min(axis=(1, 3), initial=0)
    looks = patch_cells(pyramid, squares).reshape(len(squares), _LOOKS)
    return np.hstack([looks, side, near.max(axis=1, initial=0), np.log(squares[:, 2:3])], dtype=np.float32)


def mirror_features(features: np.ndarray) -> np.ndarray:
    looks, side, rest = np.split(features, [_LOOKS, _LOOKS + _MARKS_ALONG], axis=1)
    return np.hstack([mirror(looks.reshape(-1, *PATCHES_SHAPE)).reshape(-1, _LOOKS), -side, rest])


def face(features: np.ndarray, facing: np.ndarray) -> np.ndarray:
    """Mirror, in place, the rows that face the other way, and say which those were."""
    mirrored = features @ (facing - mirror_features(facing[None])[0]) < 0
    features[mirrored] = mirror_features(features[mirrored])
    return mirrored


def judge(
    finder: WholeFinder, squares: np.ndarray, faced: np.ndarray, mirrored: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A better turned box for each square, and its score."""
    scores = finder.checker.scores(faced)[:, 0] - _TILT_PENALTY * (squares[:, 4] != 0)
    return reshaped(squares, finder.shaper.scores(faced), mirrored), scores


def second_looks(turned: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The squares that are worth checking again, now that they have been moved."""
    return as_squares(turned[strongest(square_boxes(turned), scores, _LOOKED_AT_AGAIN, 0.8)])


def find_wholes(
    pyramid: Pyramid, cells: CellPyramid, ends: np.ndarray, finder: WholeFinder
) -> tuple[np.ndarray, np.ndarray]:
    """Upright boxes and their scores."""

    def look(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        features = describe_squares(pyramid, squares, ends)
        return judge(finder, squares, features, face(features, finder.facing))

    at_ends = [propose(pyramid, ends, finder.places) for propose in (squares_at_ends, tilted_at_ends)]
    first = look(np.vstack([cells.squares(finder.gate), *at_ends]))
    turned, scores = (np.concatenate(both) for both in zip(first, look(second_looks(*first)), strict=True))
    boxes = clipped(square_boxes(turned), pyramid.width, pyramid.height)
    kept = strongest(boxes, scores, len(boxes), 0.3, 0.7)
    return voted(boxes, np.exp(3 * scores.clip(-3, 3)), kept, 0.4), scores[kept]


def reshaped(squares: np.ndarray, moves: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    """Turned boxes from the shaper's answers: a shift, then log width and height, in sizes of the square."""
    moves = moves.clip(-0.9, 0.9)
    shift = direction(squares[:, 4]) * np.where(mirrored, -moves[:, 0], moves[:, 0])[:, None]
    shift += direction(squares[:, 4] + np.pi / 2) * moves[:, 1:2]
    size = squares[:, 2:3]
    return np.hstack([squares[:, :2] + shift * size, size * np.exp(moves[:, 2:]), squares[:, 4:]])


def as_squares(turned: np.ndarray) -> np.ndarray:
    size = np.sqrt(turned[:, 2] * turned[:, 3])
    return np.column_stack([turned[:, :2], size, size, turned[:, 4]])


def _downward(ends: np.ndarray) -> np.ndarray:
    return np.where(np.cos(ends[:, 4]) < 0, -1, 1)
