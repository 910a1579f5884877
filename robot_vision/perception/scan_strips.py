"""The second step in finding long things: straighten each line into a strip, find its ends, and check the whole."""

import math
from functools import cached_property

import numpy as np

from robot_vision.features.hog_pyramid import Pyramid
from robot_vision.features.hog_runs import (
    BINS,
    CHANNELS,
    CONTRAST,
    LAB,
    REPEAT,
    ROW_PX,
    SEGMENT_PX,
    THICKNESS_PX,
    WINDOW_ROWS,
    segment_map,
    windows_at,
)
from robot_vision.models.detector import RunFinder
from robot_vision.models.svm import Svm
from robot_vision.perception.scan_boxes import along_and_across, clipped, strongest, upright, voted

STRIDE_PX = 8
_SLACK_ROWS = 2  # a string sags, so the window may sit this far to either side of the line
_REACH = 10  # thicknesses that a strip runs on past each end of its line
_END_STEPS = np.array([-8, -5, -3, -2, -1, 0, 1, 2, 3, 5, 8])  # strides outward from an end, at which it is described
_ENDS_TRIED = 3

Runs = tuple[np.ndarray, np.ndarray, np.ndarray]  # turned boxes, upright boxes, scores


class Strip:
    """Windows side by side along a turned box. Positions count windows."""

    def __init__(self, pyramid: Pyramid, line: np.ndarray, reach: float = 0, slack_rows: int = _SLACK_ROWS) -> None:
        x, y, length, thickness, angle = self.line = line
        width = max(SEGMENT_PX, STRIDE_PX * math.ceil((length / thickness + 2 * reach) * THICKNESS_PX / STRIDE_PX))
        height = (WINDOW_ROWS + 2 * slack_rows) * ROW_PX
        view = pyramid.view(x, y, angle, thickness / THICKNESS_PX, width, height)
        self.segments = segment_map(view, STRIDE_PX)
        self.points = view.in_photo(np.arange(len(self.segments)) * STRIDE_PX + SEGMENT_PX / 2, height / 2)
        self.in_photo = pyramid.holds(self.points)

    def windows(self) -> np.ndarray:
        """[positions, offsets across the line, features]"""
        count, offsets = len(self.segments), self.segments.shape[1] - WINDOW_ROWS + 1
        along, top = np.divmod(np.arange(count * offsets), offsets)
        return windows_at(self.segments, along, top).reshape(count, offsets, -1)


class ScoredStrip(Strip):
    def __init__(self, pyramid: Pyramid, line: np.ndarray, spotter: Svm) -> None:
        super().__init__(pyramid, line, _REACH)
        windows = self.windows()
        count = len(windows)
        scores = spotter.scores(windows.reshape(-1, windows.shape[2])).reshape(count, -1).clip(-1.5, 1.5)
        padded = np.pad(scores, ((2, 2), (0, 0)), "edge")
        smooth = sum(padded[start : start + count] for start in range(5))
        offsets = (smooth - 0.15 * np.arange(-_SLACK_ROWS, _SLACK_ROWS + 1) ** 2).argmax(axis=1)
        self._scores = np.where(self.in_photo, scores[np.arange(count), offsets], -1.5)
        rows = windows[np.arange(count), offsets].reshape(count, WINDOW_ROWS, CHANNELS)
        self._rows = _folded(rows)
        self._drift = abs(offsets - _SLACK_ROWS) / _SLACK_ROWS
        reach = np.hypot(*(self.points - line[:2]).T) <= line[2] / 2
        self._weights = reach * np.exp(2.5 * self._scores) + 1e-12
        self._weights /= self._weights.sum()
        self.core = int(np.searchsorted(np.cumsum(self._weights), 0.5))

    @cached_property
    def _profile(self) -> np.ndarray:
        """For each position: how it looks, and how it differs from the surest part of the line."""
        middle, beside = self._rows[:, 3:].mean(axis=1), self._rows[:, :2].mean(axis=1)
        usual = self._weights @ middle
        apart = [
            _differences(middle, usual),
            _differences(middle, beside),
            _differences(beside, self._weights @ beside),
        ]
        flags = np.column_stack([0.7 * self._scores, 0.6 * self.in_photo, 0.2 * self._drift])
        return np.hstack([flags, 1.5 * apart[0], apart[1], 0.5 * apart[2], 0.5 * middle]).astype(np.float32)

    def end_features(self, outward: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions where the thing might end, going one way (+1 or -1) from its core, and their features."""
        last = len(self.points) - 1
        positions = np.arange(self.core + outward, last + 1 if outward > 0 else -1, outward)
        positions = positions[: max(1, int(self.in_photo[positions].sum()) + 1)]
        near = self._profile[(positions[:, None] + outward * _END_STEPS).clip(0, last)]
        likeness = self._scores[positions] + 0.3
        gathered = np.cumsum(likeness)
        lost = np.maximum.accumulate(gathered) - gathered  # by going this far
        ahead = np.maximum.accumulate(gathered[::-1])[::-1] - gathered  # to be gained by going on
        steps = np.arange(len(positions))
        sure = np.full(len(positions), self._weights @ self._scores)
        course = np.column_stack([np.log1p(lost), np.log1p(ahead), 0.5 * np.log1p(steps), sure])
        return positions, np.hstack([near.reshape(len(positions), -1), course]).astype(np.float32)

    def candidates(self, ends: Svm) -> tuple[np.ndarray, np.ndarray]:
        """Turned boxes between the likeliest ends, and the features of each."""
        sides = []
        for outward in (-1, 1):
            positions, features = self.end_features(outward)
            scores = ends.scores(features)[:, 0]
            sides.append([(positions[at], scores[at], scores.max(), features[at]) for at in _peaks(scores)])
        boxes, rows = [], []
        for first, first_score, first_best, first_features in sides[0]:
            for last, last_score, last_best, last_features in sides[1]:
                length = (last - first) * STRIDE_PX / THICKNESS_PX
                boxes.append([*(self.points[first] + self.points[last]) / 2, length * self.line[3], *self.line[3:]])
                inside = slice(first + 1, last)
                ordered = np.sort(self._scores[inside])
                figures = [
                    *ordered[(np.array([0, 0.1, 0.25, 0.5, 0.75, 1]) * (len(ordered) - 1)).astype(int)],
                    *sorted([first_score, last_score]),
                    *sorted([first_score - first_best, last_score - last_best]),
                    math.log(length),
                    0.5 * math.log(self.line[3]),
                ]
                body = [self._rows[inside].mean(axis=0).ravel(), self._rows[inside, 3:].std(axis=0).ravel()]
                tips = [0.2 * (first_features + last_features), 0.15 * abs(first_features - last_features)]
                rows.append(np.concatenate([figures, *body, self._profile[inside].mean(axis=0), *tips]))
        return np.array(boxes), np.array(rows, np.float32)


def find_runs(pyramid: Pyramid, lines: np.ndarray, spotter: Svm, ends: Svm) -> tuple[np.ndarray, np.ndarray]:
    """The candidates of all lines, as turned boxes, and their features."""
    if not len(lines):
        return np.empty((0, 5)), np.empty((0, 0), np.float32)
    boxes, features = zip(*(ScoredStrip(pyramid, line, spotter).candidates(ends) for line in lines), strict=True)
    return np.vstack(boxes), np.vstack(features)


def choose_runs(finder: RunFinder, runs: np.ndarray, features: np.ndarray, width: float, height: float) -> Runs:
    """One candidate for each thing: its turned box, its upright box and its score."""
    if not len(runs):
        return runs, np.empty((0, 4)), np.empty(0)
    scores = finder.checker.scores(features)[:, 0]
    boxes = boxes_round(runs, finder.shaper.scores(features)[:, 0], width, height)
    kept = strongest(boxes, scores, len(boxes), 0.38)
    # A piece of a string is no second string, but a string that only crosses another's upright box is.
    along, across = along_and_across(runs[kept, None, :2] - runs[kept, :2], runs[kept, 4])
    within = (abs(along) < runs[kept, 2] / 2) & (abs(across) < runs[kept, 3] / 2)
    single: list[int] = []
    for index in range(len(kept)):
        single += [] if within[index, single].any() or within[single, index].any() else [index]
    kept = kept[single]
    return runs[kept], voted(boxes, np.exp(2 * scores.clip(-3, 3)), kept, 0.55), scores[kept]


def boxes_round(runs: np.ndarray, log_padding: np.ndarray, width: float, height: float) -> np.ndarray:
    """Upright boxes, as people draw them: looser than the run itself."""
    padded = runs.copy()
    padded[:, 3] *= np.exp(log_padding.clip(-1, 1))
    return clipped(upright(padded), width, height)


def _folded(rows: np.ndarray) -> np.ndarray:
    """[positions, 5 rows from the edge to the middle, channels], the same for every reflection of the strip."""
    rows = (rows[:, : WINDOW_ROWS // 2] + rows[:, : WINDOW_ROWS // 2 - 1 : -1]) / 2
    half = BINS // 2
    bins, mirrored = rows[..., :half].copy(), rows[..., : half - 1 : -1][..., -half:].copy()
    rows[..., :half], rows[..., half:BINS] = (bins + mirrored) / 1.4, abs(bins - mirrored) / 1.4
    return rows


def _differences(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    change = ours - theirs
    groups = (slice(BINS), REPEAT, LAB, slice(LAB.start + 1, None))
    return np.column_stack([change[:, CONTRAST], *(np.linalg.norm(change[:, group], axis=1) for group in groups)])


def _peaks(scores: np.ndarray) -> list[int]:
    scores, peaks = scores.copy(), list[int]()
    least = scores.max() - 1.0
    while len(peaks) < _ENDS_TRIED and scores.max() > least:
        peaks.append(at := int(scores.argmax()))
        scores[max(0, at - 2) : at + 3] = -np.inf
    return peaks
