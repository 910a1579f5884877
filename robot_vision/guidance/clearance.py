"""How much wire ahead is known to be bare."""

from robot_vision.guidance.tracking import URGENT_MM
from robot_vision.guidance.tracks import Track, nose_margin_mm
from robot_vision.perception.optics import Optics
from robot_vision.perception.survey import Survey

MAX_CLEAR_MM = 2000.0  # a splice is not seen reliably much beyond this
_WIDTH_ERROR_PX = 1.2  # the most by which the wire is measured too thin, which makes ranges too long
_PLACING_ERROR = 0.06
_SETTLING_LOOKS = 3.0  # far things take this many looks to be believed, so until then the far wire is not vouched for


def _surely_mm(range_mm: float, optics: Optics) -> float:
    return (1 - _PLACING_ERROR) / (1 / range_mm + _WIDTH_ERROR_PX / optics.width_by_range)


def seen_bare_mm(seen: Survey, optics: Optics, looks: float, remembered_mm: float) -> float:
    """From this picture. `remembered_mm` covers the stretch that is too near to be in it."""
    bare_mm = min(MAX_CLEAR_MM * min(1, 0.55 + 0.45 * looks / _SETTLING_LOOKS), _surely_mm(seen.steps_mm[-1], optics))
    for sighting in seen.sightings:
        if sighting.anchor_mm < URGENT_MM or looks < _SETTLING_LOOKS:
            bare_mm = min(bare_mm, _surely_mm(sighting.anchor_mm, optics) - nose_margin_mm(sighting.scores, False))
    if seen.bare[0] < 0.5:  # no bare wire is in view at all
        bare_mm = min(bare_mm, remembered_mm)
    return max(bare_mm, 0)


def short_of(tracks: list[Track], position_mm: float, bare_mm: float) -> float:
    return max(0, min([bare_mm, *(track.safe_range_mm(position_mm) for track in tracks)]))
