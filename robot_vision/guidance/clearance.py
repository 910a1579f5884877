"""How much wire ahead is known to be bare. Every rule here can only shorten it."""

from robot_vision.guidance.memory import Memory
from robot_vision.guidance.tracking import NEAR_EVIDENCE, URGENT_MM
from robot_vision.guidance.tracks import Track, nose_mm
from robot_vision.models.namer import UNKNOWN
from robot_vision.perception.optics import Optics
from robot_vision.perception.survey import Survey

MAX_CLEAR_MM = 2000.0  # a splice is not seen reliably much beyond this
_BY_A_STRING_MM = 1400.0  # our insulator means a clamp, whose nose can pass for bare wire from farther than this
_WIDTH_ERROR_PX = 0.8  # by which the wire may still be measured too thin, which makes ranges too long
_TRUSTED_SHARE = 0.68  # of an obstacle's range: its start can be missed for the bulk behind it
_CLOSE_MM, _CLOSE_ERROR_MM = 350.0, 60.0  # at the end of an approach the range is better than that
_LONGEST_NOSE_MM = 270.0
_SETTLING_LOOKS = 3.0  # far things take this many looks to be believed, so until then the far wire is not vouched for


def _short_of_mm(anchor_mm: float, scores: dict[str, float], sized: bool) -> float:
    """Nearer than this, a thing that seems to touch the wire at `anchor_mm` cannot be."""
    range_mm = anchor_mm - (0 if sized else nose_mm(scores))
    may_jut = 0 if sized else min(1, 3 * scores.get("damper", 0) + 0.5 * scores.get(UNKNOWN, 0))
    trusted_mm = max(_TRUSTED_SHARE * range_mm, min(range_mm - _CLOSE_ERROR_MM, _CLOSE_MM))
    return min(trusted_mm, anchor_mm - _CLOSE_ERROR_MM - may_jut * _LONGEST_NOSE_MM)


def bare_mm(
    seen: Survey, optics: Optics, memory: Memory, ahead: list[Track], unexplained_string: bool, odometry: bool
) -> float:
    position_mm, settled = memory.position_mm, memory.looks / _SETTLING_LOOKS
    limits_mm = [
        _BY_A_STRING_MM if unexplained_string else MAX_CLEAR_MM,
        MAX_CLEAR_MM * (0.4 + 0.6 * settled),
        1 / (1 / seen.steps_mm[-1] + _WIDTH_ERROR_PX / optics.width_by_range),
        seen.bare_to_mm,
        *(_short_of_mm(track.anchor_mm - position_mm, track.scores, bool(track.width_mm)) for track in ahead),
    ]
    if memory.doubt_mm is not None and odometry:
        limits_mm.append(memory.doubt_mm - position_mm - _CLOSE_ERROR_MM)
    for sighting in seen.sightings:
        if (sighting.anchor_mm < URGENT_MM and sighting.presence > NEAR_EVIDENCE) or settled < 1:
            limits_mm.append(_short_of_mm(sighting.anchor_mm, sighting.scores, sighting.sized))
    if max(seen.bare[:2]) < 0.5:  # no bare wire is in view, so only earlier frames can vouch for any
        limits_mm.append(memory.bare_until_mm - position_mm if odometry else 0)
    return max(0, min(limits_mm))
