"""Collecting views of a calibration board from photos, a video or the live camera."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from calibration.board import Board, Corners
from calibration.lens_fit import LEAST_VIEWS, LensFit, fit_lens
from calibration.views import coverage, distinct
from robot_vision.errors import InputError
from robot_vision.features.grey import to_grey
from robot_vision.frames.camera import Camera
from robot_vision.frames.frame import Frame
from robot_vision.frames.images import map_ahead, read_image
from robot_vision.frames.sources import Pictures, open_source

VIEW_EVERY_S = 0.5
ENOUGH_VIEWS = 25
ENOUGH_COVERAGE = 0.75


@dataclass(frozen=True)
class Sighting:
    name: str
    size_px: tuple[int, int]
    corners: Corners | None
    fault: str = "no board found"
    grey: np.ndarray | None = None  # kept only where no board was found, to say why


@dataclass
class BoardViews:
    board: Board
    found: list[Sighting] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    camera_mode: dict[str, Any] = field(default_factory=dict)
    _samples: list[np.ndarray] = field(default_factory=list)

    def add(self, sighting: Sighting) -> None:
        if sighting.corners:
            self.found.append(sighting)
            return
        self.dropped[sighting.name] = sighting.fault
        if sighting.grey is not None and len(self.dropped).bit_count() == 1:  # the first, second, fourth, eighth...
            self._samples = [*self._samples[-1:], sighting.grey]

    def of_size(self, size_px: tuple[int, int]) -> dict[str, Corners]:
        return {seen.name: seen.corners for seen in self.found if seen.corners and seen.size_px == size_px}

    def fit(self, fisheye: bool) -> LensFit:
        if len(self.found) < min(LEAST_VIEWS, len(self.dropped)) and (other := self._other_board()):
            raise InputError(
                f"the board was found in {len(self.found)} pictures, and others seem to show another one: "
                f"try {other.options} (--board counts inner corners)"
            )
        if not self.found:
            raise InputError(
                f"no board of {self.board.columns}x{self.board.rows} inner corners is in the {len(self.dropped)} "
                "pictures. Count the corners where four squares meet; a chessboard must be wholly in view"
            )
        size_px = Counter(seen.size_px for seen in self.found).most_common(1)[0][0]
        odd = {
            seen.name: "{}x{}, unlike the rest".format(*seen.size_px) for seen in self.found if seen.size_px != size_px
        }
        fit = fit_lens(self.of_size(size_px), size_px, fisheye)
        lens = replace(fit.lens, camera_mode=self.camera_mode)
        return replace(fit, lens=lens, dropped=self.dropped | odd | fit.dropped)

    def _other_board(self) -> Board | None:
        boards = [board for grey in self._samples if (board := self.board.lookalike(grey))]
        largest = max(boards, key=lambda board: board.columns * board.rows, default=None)
        return None if largest == self.board else largest


def sightings_in(path: Path, board: Board) -> tuple[Iterator[Sighting], int | None]:
    """Each photo of a folder or the sharpest frames of a video, and how many to expect."""
    source = open_source(path)
    if isinstance(source, Pictures):
        return map_ahead(lambda photo: _look_at_photo(photo, board), source.paths), source.count
    return map_ahead(lambda frame: _look_at_frame(frame, board), _sharpest(source)), None


def watch_board(camera: Camera, board: Board, seconds: float, tell: Callable[[int, np.ndarray], None]) -> BoardViews:
    """Collect until there is enough, the time is up or the user interrupts. `tell` gets the count and the coverage."""
    views, count, first_s = BoardViews(board), 0, None
    with camera, suppress(KeyboardInterrupt):
        for frame in _sharpest(camera):
            first_s = frame.time_s if first_s is None else first_s
            views.camera_mode = camera.mode
            views.add(_look_at_frame(frame, board))
            kept = distinct(views.of_size(camera.size_px), camera.size_px)
            reached = coverage(kept.values(), camera.size_px)
            if (progress := len(kept) + int(np.count_nonzero(reached))) > count:
                count = progress
                tell(len(kept), reached)
            if frame.time_s - first_s >= seconds or (
                len(kept) >= ENOUGH_VIEWS and np.mean(reached > 0) >= ENOUGH_COVERAGE
            ):
                break
    return views


def _look(name: str, grey: np.ndarray, board: Board) -> Sighting:
    corners = board.find(grey)
    return Sighting(name, (grey.shape[1], grey.shape[0]), corners, grey=None if corners else grey)


def _look_at_photo(path: Path, board: Board) -> Sighting:
    try:
        return _look(path.name, to_grey(read_image(path)), board)
    except InputError as error:
        return Sighting(path.name, (0, 0), None, str(error))


def _look_at_frame(frame: Frame, board: Board) -> Sighting:
    return _look(f"frame {frame.index}", to_grey(frame.pixels), board)


def _sharpest(frames: Iterable[Frame]) -> Iterator[Frame]:
    """One frame of each half second: the sharpest is the one in which the board moved least."""

    def sharpness(frame: Frame) -> float:
        return cv2.norm(cv2.Laplacian(to_grey(frame.pixels), cv2.CV_16S))

    for _, moment in groupby(frames, lambda frame: frame.time_s // VIEW_EVERY_S):
        yield max(moment, key=sharpness)
