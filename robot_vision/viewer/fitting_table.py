"""The list of fittings as rows, the same on the page and in the line crew's CSV."""

from typing import NamedTuple

from robot_vision.viewer.fittings import Fitting


class FittingRow(NamedTuple):
    number: int
    label: str
    position_m: float | None
    calibrated: bool
    confidence: float
    crossing: str
    first_seen_s: float
    first_range_m: float
    nearest_range_m: float
    photo_s: float | None
    condition: str
    rust_share: float | None
    condition_reason: str


def fitting_row(number: int, fitting: Fitting, has_surface_model: bool) -> FittingRow:
    condition = fitting.photo.condition if fitting.photo else None
    verdict = condition.verdict if condition else "not judged"
    return FittingRow(
        number=number,
        label=fitting.obstacle.label,
        position_m=None if fitting.position_mm is None else round(fitting.position_mm / 1000, 2),
        calibrated=fitting.calibrated,
        confidence=round(fitting.obstacle.confidence, 2),
        crossing=fitting.obstacle.crossing,
        first_seen_s=round(fitting.first_s, 2),
        first_range_m=round(fitting.first_range_mm / 1000, 2),
        nearest_range_m=round(fitting.nearest_mm / 1000, 2),
        photo_s=None if fitting.photo_s is None else round(fitting.photo_s, 2),
        condition=verdict,
        rust_share=round(condition.rust_share, 2) if condition and verdict != "not judged" else None,
        condition_reason=condition.reason if condition else "no photo" if has_surface_model else "no surface model",
    )
