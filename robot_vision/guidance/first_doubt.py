"""Where the wire stops looking bare, short of the nearest obstacle.

A track follows the plainest part of a fitting. A faint nose in front of that, such as a dead end's sleeve seen from
above, shows only as doubt in some frames, and then leaves the picture. So its place is remembered.
"""

from robot_vision.guidance.tracks import Moment, Track
from robot_vision.perception.survey import Survey

_BEFORE_MM = 900.0  # the longest nose
_WITHIN_MM = 1500.0  # farther, the steps are too coarse, and the margin on the track's range covers a nose
_NEARER, _FARTHER = 0.5, 0.12  # of the way to a new look's doubt
_IN_VIEW_STEP = 2


def first_doubt_mm(last_mm: float | None, seen: Survey, tracks: tuple[Track, ...], now: Moment) -> float | None:
    """A position along the line, or None when nothing is listed ahead."""
    ahead_mm = (track.anchor_mm for track in tracks if track.id and not track.crossed)
    anchor_mm = next((at_mm for at_mm in ahead_mm if at_mm > now.position_mm), None)
    if anchor_mm is None:
        return None
    last_mm = anchor_mm if last_mm is None or last_mm < max(anchor_mm - 2 * _BEFORE_MM, now.position_mm) else last_mm
    if len(seen.steps_mm) <= _IN_VIEW_STEP:
        return last_mm
    doubts_mm = (
        now.position_mm + step_mm
        for step_mm, bare, next_bare in zip(seen.steps_mm, seen.bare, seen.bare[1:], strict=False)
        if bare < 0.5 and next_bare < 0.7 and step_mm < _WITHIN_MM
    )
    seen_mm = min(next((at_mm for at_mm in doubts_mm if at_mm > anchor_mm - _BEFORE_MM), anchor_mm), anchor_mm)
    if seen_mm < last_mm:
        return last_mm + _NEARER * now.share * (seen_mm - last_mm)
    if last_mm > now.position_mm + _WITHIN_MM:
        return seen_mm
    in_view = last_mm > now.position_mm + seen.steps_mm[_IN_VIEW_STEP]
    return last_mm + in_view * _FARTHER * now.share * (seen_mm - last_mm)
