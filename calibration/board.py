"""A chessboard or ChArUco board, and finding its corners in a picture."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.errors import CalibrationError

MARKER_SHARE = 0.75  # of a square's side; it only seeds the search, so boards with other markers work too
SEARCH_SIDE_PX = 1280  # corners are found in a copy this small, then refined in the picture itself
_MARKER_FAMILIES = ("4X4_1000", "5X5_1000", "6X6_1000", "7X7_1000", "ARUCO_ORIGINAL", "APRILTAG_36H11")


@dataclass(frozen=True)
class Corners:
    """The corners that one picture shows."""

    on_board_mm: np.ndarray  # N x 3
    pixels: np.ndarray  # N x 2


@dataclass(frozen=True)
class Board:
    columns: int  # inner corners: one fewer than the squares
    rows: int
    square_mm: float
    dictionary: str | None = None  # the markers of a ChArUco board, such as 5X5_100

    @classmethod
    def parse(cls, corners: str, square_mm: float, dictionary: str | None = None) -> "Board":
        match = re.fullmatch(r"\s*(\d{1,2})\s*[xX\u00d7*,]\s*(\d{1,2})\s*", corners)
        if not match or not all(3 <= int(count) <= 40 for count in match.groups()):
            raise CalibrationError(f"--board takes inner corners across and down, 3 to 40 each, as in 9x6: {corners!r}")
        if not 1 <= square_mm <= 1000:
            raise CalibrationError(f"--square-mm must be from 1 to 1000 millimetres, not {square_mm:g}")
        dictionary = dictionary and dictionary.upper().removeprefix("DICT_")
        board = cls(int(match[1]), int(match[2]), square_mm, dictionary or None)
        if board.dictionary:
            board.charuco()
        return board

    @property
    def options(self) -> str:
        """How to name this board on the command line."""
        markers = f" --charuco {self.dictionary}" if self.dictionary else ""
        return f"--board {self.columns}x{self.rows} --square-mm {self.square_mm:g}{markers}"

    def charuco(self, legacy: bool = False) -> cv2.aruco.CharucoBoard:
        code = getattr(cv2.aruco, f"DICT_{self.dictionary}", None)
        if code is None:
            raise CalibrationError(f"OpenCV has no marker dictionary {self.dictionary}; names look like 5X5_100")
        markers, squares = cv2.aruco.getPredefinedDictionary(code), (self.columns + 1, self.rows + 1)
        if len(markers.bytesList) < squares[0] * squares[1] // 2:
            raise CalibrationError(f"the dictionary {self.dictionary} has too few markers for a board of this size")
        board = cv2.aruco.CharucoBoard(squares, self.square_mm, self.square_mm * MARKER_SHARE, markers)
        board.setLegacyPattern(legacy)
        return board

    def find(self, grey: np.ndarray) -> Corners | None:
        small = _shrunk(grey)
        if min(small.shape) < 32:
            return None
        ids, pixels = self._find_charuco(small) if self.dictionary else self._find_chessboard(small)
        grid = np.stack([ids % self.columns, ids // self.columns, 0 * ids], axis=1)
        if len(ids) < min(12, self.columns * self.rows) or min(len(set(grid[:, 0])), len(set(grid[:, 1]))) < 3:
            return None
        pixels = (pixels.reshape(-1, 2) + 0.5) * grey.shape[::-1] / small.shape[::-1] - 0.5
        return Corners((grid * self.square_mm).astype(np.float32), self._refined(grey, pixels))

    def lookalike(self, grey: np.ndarray) -> "Board | None":
        """The board in the picture, for people who counted squares, swapped the sides or misnamed the markers."""
        small = _shrunk(grey)
        sizes = [(self.columns, self.rows), (self.columns - 1, self.rows - 1)]
        for family in _MARKER_FAMILIES:
            markers = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{family}"))
            if len(cv2.aruco.ArucoDetector(markers).detectMarkers(small)[0]) < 8:
                continue
            boards = [Board(*size, self.square_mm, family) for size in sizes + [size[::-1] for size in sizes]]
            return next((board for board in boards if board.find(small)), None)
        found, _, grid = cv2.findChessboardCornersSBWithMeta(small, (4, 4), cv2.CALIB_CB_LARGER)
        return Board(max(grid.shape), min(grid.shape), self.square_mm) if found else None

    def _find_chessboard(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pattern = (self.columns, self.rows)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        found, pixels = cv2.findChessboardCorners(grey, pattern, flags=flags)
        if not found:
            found, pixels = cv2.findChessboardCornersSB(grey, pattern)
        return np.arange(len(pixels) if found else 0), pixels

    def _find_charuco(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Before OpenCV 4.6, a board with an even number of rows began with a white square. Both kinds are in use.
        best: tuple[np.ndarray, np.ndarray] = np.arange(0), np.empty((0, 2))
        for legacy in (False, True)[: 1 + self.rows % 2]:
            pixels, ids, _, _ = cv2.aruco.CharucoDetector(self.charuco(legacy)).detectBoard(grey)
            if ids is not None and len(ids) > len(best[0]):
                best = ids.ravel(), pixels
        return best

    def _refined(self, grey: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        gaps_px = np.linalg.norm(pixels[:, None] - pixels, axis=2)
        # The window must hold this corner alone: no other corner, and no marker.
        reach_px = max(2, round(gaps_px[gaps_px > 0].min() * (0.12 if self.dictionary else 0.3)))
        until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 30, 0.005)
        inside = np.clip(pixels, 0, np.array(grey.shape[::-1]) - 1).astype(np.float32)
        return cv2.cornerSubPix(grey, inside.reshape(-1, 1, 2), (reach_px, reach_px), (-1, -1), until).reshape(-1, 2)


def _shrunk(grey: np.ndarray) -> np.ndarray:
    shrink = max(1.0, max(grey.shape) / SEARCH_SIDE_PX)
    return cv2.resize(grey, [max(1, round(side / shrink)) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
