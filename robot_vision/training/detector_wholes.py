"""Teaching a finder of compact things."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from robot_vision.features.hog_patches import CELL_PX, CHANNELS, THING_PX, WINDOW_CELLS, coarse_cells, fineness, mirror
from robot_vision.features.hog_pyramid import Pyramid
from robot_vision.models.detector import WholeFinder
from robot_vision.models.svm import Svm
from robot_vision.perception.scan_boxes import along_and_across, as_turned, overlaps
from robot_vision.perception.scan_wholes import (
    TILT_STEP,
    CellPyramid,
    as_squares,
    describe_squares,
    face,
    judge,
    mirror_features,
    places_from,
    second_looks,
    square_boxes,
    squares_at_ends,
)
from robot_vision.training.detector_fit import KernelSize, fit_kernel, fit_linear, fit_shaper
from robot_vision.training.detector_photos import Album, Photo, some, stacked

_GATE_ROUNDS = 3
_PLACES = 14
_WINDOW = (WINDOW_CELLS, WINDOW_CELLS, CHANNELS)
_CHECKER = KernelSize(inputs=112, centres=900, gamma=1.5, penalty=0.3, whitening=0.2)
_SHAKEN, _PROPOSED = 7000, 36_000  # the most examples of each kind
_FEW_PHOTOS = 50  # fewer show too little background, so more is made from what they have
_RIGHT, _NEAR, _WRONG = 0.55, 0.4, 0.38  # overlaps of a square with a labelled thing's square


def teach_wholes(
    album: Album,
    photos: list[Photo],
    label: str,
    ends: Mapping[int, np.ndarray],
    prior: WholeFinder | None,
    rng: np.random.Generator,
) -> WholeFinder:
    """`ends` has, for each photo's number, the ends of the long things that were found in it."""
    gate = _teach_gate(album, photos, label, prior.gate if prior else None)
    places = prior.places if prior else _usual_places(photos, ends)
    per_box = min(50, _SHAKEN // sum(len(photo.boxes) for photo in photos) + 1)

    def propose(photo: Photo, pyramid: Pyramid, rng: np.random.Generator) -> _Examples:
        # Tilted squares are only ever background here, and a third of many photos gives enough of them.
        found = CellPyramid(pyramid, tilted=photo.number % 3 == 0 or len(photos) < _FEW_PHOTOS).squares(gate)
        found = np.vstack([found, squares_at_ends(pyramid, ends[photo.number], places)])
        made = np.vstack(
            [
                _shaken(_squares(photo), per_box, 0.13, 0.16, rng),
                _anywhere(photo, 400 // len(photos), rng),
                _shaken(found, min(5, _FEW_PHOTOS // len(photos)), 0.25, 0.25, rng),
            ]
        )
        squares = np.vstack([made, some(found, _PROPOSED // len(photos), rng)])
        return _Examples(photo, squares, describe_squares(pyramid, squares, ends[photo.number]), len(made))

    first = album.each(photos, propose, f"{label}: checking, round 1 of 2")
    things = np.vstack([examples.features[examples.fits >= _RIGHT] for examples in first])
    facing = prior.facing if prior else _main_direction(things - mirror_features(things))

    def fit(batches: list[_Examples], calibrated: bool) -> WholeFinder:
        features, fits, moves, background, groups, natural = stacked(examples.faced(facing) for examples in batches)
        shaper = fit_shaper(features[fits > _NEAR], moves[fits > _NEAR], 0.003, prior)
        used = (fits >= _RIGHT) | background
        features, old, folds = features[used], prior.checker if prior else None, groups[used] if calibrated else None
        checker = fit_kernel(features, fits[used] >= _RIGHT, _CHECKER, rng, old, folds, natural[used])
        return WholeFinder(gate, shaper, checker, facing, places)

    finder, by_number = fit(first, calibrated=False), {examples.photo.number: examples for examples in first}

    def look_again(photo: Photo, pyramid: Pyramid, _: np.random.Generator) -> _Examples:
        examples = by_number[photo.number]
        features = examples.features[examples.made :].copy()
        squares = second_looks(*judge(finder, examples.squares[examples.made :], features, face(features, facing)))
        return _Examples(photo, squares, describe_squares(pyramid, squares, ends[photo.number]), 0)

    return fit(first + album.each(photos, look_again, f"{label}: checking, round 2 of 2"), calibrated=True)


class _Examples:
    """Squares of one photo. The first `made` come from its labels or from chance, and the rest from a scan."""

    def __init__(self, photo: Photo, squares: np.ndarray, features: np.ndarray, made: int) -> None:
        self.photo, self.squares, self.features, self.made = photo, squares, features, made
        self._natural = np.arange(len(squares)) >= made
        fits, self._moves = _moves(photo, squares)
        self._background = photo.is_background(square_boxes(squares), _NEAR) & (fits < _WRONG)
        self.fits = np.where(self._natural & (squares[:, 4] != 0), 0, fits)  # labels do not say how things are tilted

    def faced(self, facing: np.ndarray) -> tuple[np.ndarray, ...]:
        features, moves = self.features.copy(), self._moves.copy()
        moves[face(features, facing), 0] *= -1
        return features, self.fits, moves, self._background, np.full(len(moves), self.photo.group), self._natural


def _teach_gate(album: Album, photos: list[Photo], label: str, prior: Svm | None) -> Svm:
    per_box = min(40, 2500 // sum(len(photo.boxes) for photo in photos) + 1)
    per_photo = min(200, 6000 // len(photos) + 1)

    def gather(gate: Svm | None, photo: Photo, pyramid: Pyramid, rng: np.random.Generator) -> tuple:
        things = _shaken(_squares(photo), 0 if gate else per_box, 0.06, 0.1, rng)
        tries = CellPyramid(pyramid, tilted=False).squares(gate) if gate else _anywhere(photo, per_photo, rng)
        squares = np.vstack([things, tries[photo.is_background(square_boxes(tries), 0.25)][:per_photo]])
        windows = np.array([_window(pyramid, square) for square in squares], np.float32).reshape(-1, *_WINDOW)
        return windows, np.arange(len(squares)) < len(things)

    gate, gathered = None, []
    for turn in range(_GATE_ROUNDS):
        gathered += album.each(photos, partial(gather, gate), f"{label}: filter, round {turn + 1} of {_GATE_ROUNDS}")
        windows, wanted = stacked(gathered)
        plain, flipped = (cells.reshape(len(windows), -1) for cells in (windows, mirror(windows)))
        # Things face left or right. The filter learns one of these, and is used in both.
        lean = (plain - flipped) / 2
        facing = known.weights[:, 0] if (known := gate or prior) else _main_direction(lean[wanted])
        gate = fit_linear(np.where((lean @ facing < 0)[:, None], flipped, plain), wanted, 60.0, prior)
    assert gate is not None
    return gate


def _window(pyramid: Pyramid, square: np.ndarray) -> np.ndarray:
    x, y, size, _, angle = square
    fine = fineness(size / THING_PX * 1.15)
    side_px = (WINDOW_CELLS + 2) * CELL_PX * fine
    return coarse_cells(pyramid.view(x, y, angle, size / THING_PX / fine, side_px, side_px), fine)[1:-1, 1:-1]


def _main_direction(rows: np.ndarray) -> np.ndarray:
    return randomized_svd(rows, 1, random_state=0)[2][0]


def _usual_places(photos: list[Photo], ends: Mapping[int, np.ndarray]) -> np.ndarray:
    """Where the things lie from the nearest sure end of a long thing; nowhere, if few of them lie near one."""
    near = []
    for photo in photos:
        sure = ends[photo.number][ends[photo.number][:, 2] > 0.2]
        for places in places_from(sure, _squares(photo)) if len(sure) else ():
            place = places[np.hypot(places[:, 0] - 1, places[:, 1]).argmin()]
            near += [place] if -1 < place[0] < 6 and abs(place[1]) < 2 and abs(place[2] - 0.3) < 1.2 else []
    if len(near) < max(3 * _PLACES, 0.3 * sum(len(photo.boxes) for photo in photos)):
        return np.empty((0, 3))
    stretch = np.array([1, 1, 2])
    return KMeans(_PLACES, n_init=3, random_state=0).fit(np.array(near) * stretch).cluster_centers_ / stretch


def _squares(photo: Photo) -> np.ndarray:
    return as_squares(as_turned(photo.boxes))


def _shaken(squares: np.ndarray, count: int, shift: float, growth: float, rng: np.random.Generator) -> np.ndarray:
    squares = np.repeat(squares, count, axis=0)
    squares[:, :2] += rng.normal(0, shift, (len(squares), 2)) * squares[:, 2:4]
    squares[:, 2:4] *= np.exp(rng.normal(0, growth, (len(squares), 1)))
    squares[:, 4] = rng.normal(0, TILT_STEP / 4, len(squares))
    return squares


def _anywhere(photo: Photo, count: int, rng: np.random.Generator) -> np.ndarray:
    size = THING_PX * (max(1, min(photo.width, photo.height) / THING_PX / 2)) ** rng.random(count)
    return np.column_stack([rng.random((count, 2)) * (photo.width, photo.height), size, size, np.zeros(count)])


def _moves(photo: Photo, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How well each square fits its nearest thing, and what the shaper should answer."""
    if not len(photo.boxes):
        return np.zeros(len(squares)), np.zeros((len(squares), 4))
    fits = overlaps(square_boxes(squares), square_boxes(_squares(photo)))
    things, size = as_turned(photo.boxes)[fits.argmax(axis=1)], squares[:, 2:3]
    right, down = along_and_across((things[:, :2] - squares[:, :2]) / size, squares[:, 4])
    return fits.max(axis=1), np.column_stack([right, down, np.log(things[:, 2:4] / size)])
