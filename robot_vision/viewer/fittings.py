"""The fittings that a run met: one entry each, however many frames and tracks showed it."""

from dataclasses import dataclass

from robot_vision.guidance.decision import Box, Decision, Obstacle
from robot_vision.recording.reader import RecordedCycle
from robot_vision.viewer.close_up import pixels_of
from robot_vision.viewer.fitting_photo import Photo, Photographer

SAME_PLACE_MM = 300  # less than any fitting is long
REACHED_MM = 1000  # a track that came this near is never withdrawn
EDGE_PX = 3
_LOOK_BACK = 20  # entries that a later frame may still merge or withdraw


@dataclass(eq=False)
class Fitting:
    obstacle: Obstacle  # as last listed, when most was known of it
    first_s: float
    first_range_mm: int
    last_s: float = 0.0
    nearest_mm: int = 0
    position_mm: int | None = None  # None without odometry
    calibrated: bool = False
    photo_merit: float = 0.0
    photo_s: float | None = None
    photo: Photo | None = None

    @property
    def was_reached(self) -> bool:
        return self.nearest_mm <= REACHED_MM


class FittingList:
    """Only tracks that are still open hold on to a frame."""

    def __init__(self, photograph: Photographer) -> None:
        self.withdrawn = 0
        self._photograph = photograph
        self._shape: tuple[int, ...] | None = None
        self._met: list[Fitting] = []
        self._open: dict[int, Fitting] = {}
        self._best_view: dict[int, tuple[RecordedCycle, Box]] = {}

    def add(self, cycle: RecordedCycle, time_s: float) -> None:
        decision = cycle.decision
        for track in self._open.keys() - {obstacle.id for obstacle in decision.obstacles}:
            self._close(track)
        self._withdraw_where_bare(decision)
        for obstacle in decision.obstacles:
            range_mm = obstacle.range_mm
            fitting = self._open.setdefault(obstacle.id, Fitting(obstacle, time_s, range_mm, nearest_mm=range_mm))
            fitting.obstacle, fitting.last_s, fitting.calibrated = obstacle, time_s, decision.calibrated
            fitting.nearest_mm = min(fitting.nearest_mm, range_mm)
            if cycle.robot.odometry_mm is not None and (obstacle.in_view or fitting.position_mm is None):
                fitting.position_mm = decision.position_mm + range_mm
            if obstacle.in_view and (merit := self._merit(cycle, obstacle.box)) > fitting.photo_merit:
                fitting.photo_merit, fitting.photo_s = merit, time_s
                self._best_view[obstacle.id] = cycle, obstacle.box

    def finish(self) -> list[Fitting]:
        """Along the line; without odometry, in the order met."""
        for track in list(self._open):
            self._close(track)
        return sorted(
            self._met, key=lambda fitting: (fitting.position_mm or 0, fitting.first_s, fitting.first_range_mm)
        )

    def _merit(self, cycle: RecordedCycle, box: Box) -> float:
        """The largest view is best, but a whole or healthy one is worth several cut or spoilt ones."""
        if self._shape is None and (pixels := pixels_of(cycle)) is not None:
            self._shape = pixels.shape
        if self._shape is None or cycle.picture is None:
            return 0
        (x0, y0, x1, y1), (height, width) = box, self._shape[:2]
        is_whole = min(x0, y0, width - x1, height - y1) >= EDGE_PX
        area = max(1, min(x1, width) - max(x0, 0)) * max(1, min(y1, height) - max(y0, 0))
        return area * (1 if is_whole else 0.1) * (1 if cycle.decision.health == "ok" else 0.01)

    def _close(self, track: int) -> None:
        fitting, view = self._open.pop(track), self._best_view.pop(track, None)
        earlier = next((met for met in self._met[-_LOOK_BACK:] if _is_found_again(met, fitting)), None)
        if earlier:
            self._met.remove(earlier)
            _absorb(fitting, earlier)
        if view and fitting.photo is None:
            fitting.photo = self._photograph(*view, fitting.obstacle.label)
        self._met.append(fitting)

    def _withdraw_where_bare(self, decision: Decision) -> None:
        """A track that was dropped at a distance stays on the list until the wire there is seen to be bare."""
        for fitting in self._met[-_LOOK_BACK:]:
            if fitting.was_reached:
                continue
            place_mm = fitting.position_mm
            range_mm = fitting.obstacle.range_mm if place_mm is None else place_mm - decision.position_mm
            if 0 < range_mm < decision.clear_mm:
                self._met.remove(fitting)
                self.withdrawn += 1


def _is_found_again(earlier: Fitting, later: Fitting) -> bool:
    """Two tracks listed at the same time are two things."""
    if earlier.position_mm is None or later.position_mm is None or earlier.last_s >= later.first_s:
        return False
    return abs(earlier.position_mm - later.position_mm) <= SAME_PLACE_MM + 2 * earlier.obstacle.range_sigma_mm


def _absorb(later: Fitting, earlier: Fitting) -> None:
    later.first_s, later.first_range_mm = earlier.first_s, earlier.first_range_mm
    later.nearest_mm = min(later.nearest_mm, earlier.nearest_mm)
    later.obstacle = max(later.obstacle, earlier.obstacle, key=lambda seen: (seen.label != "unknown", seen.confidence))
    if earlier.photo and earlier.photo_merit > later.photo_merit:
        later.photo_merit, later.photo_s, later.photo = earlier.photo_merit, earlier.photo_s, earlier.photo
