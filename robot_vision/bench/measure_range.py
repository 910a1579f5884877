"""Setting vision's ranges beside a tape measure's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from calibration.errors import CalibrationError
from calibration.ranges import RangeFit, fit_ranges
from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.frames.images import map_ahead, read_image
from robot_vision.frames.sources import open_source
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import step
from robot_vision.perception.health import REASONS
from robot_vision.settings.editing import Changes
from robot_vision.settings.line import RangeSettings
from robot_vision.tables import Row, read_table

DISTANCES_MM = (100, 6000)
_CALIBRATED_SCALES = (0.75, 1.25)  # the correction also stretches the clear distance, which must stay a lower bound
_UNCALIBRATED_SCALES = (0.2, 5.0)
_MOST_OFFSET_MM = 1000
_STILLS_APART_S = 2.0
_HEADINGS = {"range_mm": "distance_mm", "tape_mm": "distance_mm", "frame_number": "frame"}
_HEADINGS |= dict.fromkeys(("image", "photo", "picture", "filename", "file_name", "path"), "file")


@dataclass(frozen=True)
class Shot:
    frame: Frame
    name: str = ""
    tape_mm: float | None = None  # None for the frames of an approach that lie between the measured ones

    @classmethod
    def still(cls, pixels: np.ndarray, index: int, name: str, tape_mm: float) -> "Shot":
        return cls(Frame(pixels, index, index * _STILLS_APART_S), name, tape_mm)


@dataclass(frozen=True)
class Reading:
    name: str
    tape_mm: float
    range_mm: float | None  # uncorrected; None when nothing was found
    seen: str  # the label, or why nothing was found


@dataclass(frozen=True)
class RangeResult:
    readings: list[Reading]
    fit: RangeFit  # of those readings that have a range
    changes: Changes

    def to_json(self) -> dict[str, Any]:
        verdicts = iter(zip(self.fit.errors.round(4).tolist(), self.fit.fitted.tolist(), strict=True))
        frames = []
        for reading in self.readings:
            error, fitted = (None, False) if reading.range_mm is None else next(verdicts)
            frames.append(vars(reading) | {"error": error, "fitted": fitted})
        errors = {"median_error": round(self.fit.median_error, 4), "worst_error": round(self.fit.worst_error, 4)}
        return {"settings": self.changes, **errors, "frames": frames}


def shots_in(table: Path, source: Path | None) -> Iterator[Shot]:
    """Rows name a `file`, or a `frame` of the source. The source is by default the table's own folder."""
    rows, source = read_table(table, ("distance_mm",), _HEADINGS), source or table.parent
    if not rows:
        raise InputError(f"{table} has no rows")
    if not any(row.text("file") for row in rows):
        return _frames_of(rows, source)
    # Farthest first, as the robot would meet them.
    stills = sorted(((_tape_mm(row), _picture_of(row, source)) for row in rows), reverse=True)
    pictures = map_ahead(read_image, [path for _, path in stills])
    return (Shot.still(next(pictures), at, path.name, tape_mm) for at, (tape_mm, path) in enumerate(stills))


def read_ranges(setup: Setup, shots: Iterable[Shot]) -> Iterator[Reading]:
    """What the robot would report, with no correction. It is never told the tape's distances."""
    plain, memory = replace(setup, settings=setup.settings.model_copy(update={"range": RangeSettings()})), Memory()
    for shot in shots:
        decision, memory = step(plain, memory, shot.frame, RobotState())
        if shot.tape_mm is None:
            continue
        if nearest := next((obstacle for obstacle in decision.obstacles if obstacle.in_view), None):
            yield Reading(shot.name, shot.tape_mm, nearest.range_mm, nearest.label)
        else:
            yield Reading(shot.name, shot.tape_mm, None, REASONS.get(decision.health) or "nothing on the wire")


def correct_ranges(setup: Setup, readings: list[Reading], from_lens: bool, count: int | None) -> RangeResult:
    pairs = np.array([(seen.range_mm, seen.tape_mm) for seen in readings if seen.range_mm is not None]).reshape(-1, 2)
    if len(pairs) < len(readings) / 2:
        lost = next(seen for seen in readings if seen.range_mm is None)
        raise CalibrationError(
            f"a fitting was found in only {len(pairs)} of {len(readings)} pictures ({lost.name}: {lost.seen})"
        )
    fit = fit_ranges(pairs[:, 0], pairs[:, 1], count)
    least, most = _CALIBRATED_SCALES if setup.calibrated else _UNCALIBRATED_SCALES
    if not least <= fit.scale <= most or abs(fit.offset_mm) > _MOST_OFFSET_MM:
        raise CalibrationError(
            f"the tape gives {fit.scale:.2f} times vision's ranges {fit.offset_mm:+.0f} mm, too much to correct "
            f"({least} to {most} times, {_MOST_OFFSET_MM} mm): check the units and conductor.diameter_mm, "
            "and run `calibrate mount` again"
        )
    robot, offset_mm = setup.settings.robot, round(fit.offset_mm)
    changes: dict[str, dict[str, float]] = {"range": {"scale": round(fit.scale, 4), "offset_mm": offset_mm}}
    # Ranges count from the lens. What the tape lacks is the way from there to the wheel.
    if not from_lens and "lens_to_wheel_mm" in robot.model_fields_set:
        changes["range"]["offset_mm"] += robot.lens_to_wheel_mm
    elif not from_lens:
        changes["range"]["offset_mm"], changes["robot"] = 0, {"lens_to_wheel_mm": -offset_mm}
    return RangeResult(readings, fit, changes)


def _tape_mm(row: Row) -> float:
    tape_mm = row.number("distance_mm")
    if tape_mm is None or not DISTANCES_MM[0] <= tape_mm <= DISTANCES_MM[1]:
        raise row.error("distance_mm must be in millimetres, from {} to {}".format(*DISTANCES_MM))
    return tape_mm


def _picture_of(row: Row, folder: Path) -> Path:
    typed = PureWindowsPath(row.text("file"))
    for path in (folder / typed.as_posix(), folder / typed.name):
        if path.is_file():
            return path
    alike = [path for path in folder.glob("*") if typed.name.casefold() in (path.name.casefold(), path.stem.casefold())]
    if len(alike) != 1:
        raise row.error(f"{folder} has {len(alike) or 'no'} pictures named {row.text('file')!r}")
    return alike[0]


def _frames_of(rows: list[Row], source: Path) -> Iterator[Shot]:
    wanted: dict[float, Row] = {}
    for row in rows:
        if (number := row.number("frame")) is None:
            raise row.error("each row must name a picture under `file`, or its number from 0 under `frame`")
        if wanted.setdefault(number, row) is not row:
            raise row.error(f"frame {number:g} has a row already")
        _tape_mm(row)
    for frame in open_source(source):
        measured = wanted.pop(frame.index, None)
        yield Shot(frame, f"frame {frame.index}", _tape_mm(measured) if measured else None)
        if not wanted:
            return
    for number, row in wanted.items():
        raise row.error(f"{source} has no frame {number:g}; frames count from 0")
