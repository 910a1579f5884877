"""Matching a frame's sightings to the tracks, and deciding which tracks to believe."""

from bisect import bisect
from dataclasses import replace

from robot_vision.guidance.tracks import Moment, Track, mismatch, sighted
from robot_vision.models.namer import DEAD_END
from robot_vision.perception.optics import Optics
from robot_vision.perception.places import Box, shared_area
from robot_vision.perception.sightings import Sighting
from robot_vision.perception.survey import Survey

URGENT_MM = 2100.0
# The evidence that lists a thing. A good look gives 5, so one is enough when it is near.
NEAR_EVIDENCE = 1.0
_FAR_EVIDENCE = 4.0  # distant towers and treetops can mimic a far fitting faintly
_BEHIND_EVIDENCE = 8.0  # and behind another obstacle, its own parts can do so well
_FIRM_EVIDENCE = 4.0  # short of this, a thing fades even where the wire cannot be checked
_LISTED_WITHIN_MM, _BY_A_STRING_WITHIN_MM = 3000.0, 3600.0
_APART_MM = 450.0
_SAME_BOX = 0.6
_NEARLY_BARE = 0.72
_KEPT_BEHIND_MM = 5000.0  # passed things are kept, in case the robot reverses
_FORGOTTEN_S = 1.5  # only when there has never been odometry to say that a thing was passed
_MAX_TRACKS = 16


def updated(
    tracks: tuple[Track, ...], seen: Survey, optics: Optics, now: Moment, ignore_before_mm: float
) -> list[Track]:
    """In order along the wire. Sightings short of `ignore_before_mm` belong to a fitting that is or was crossed."""
    waiting, result = list(tracks), list[Track]()
    sightings = _one_a_thing([s for s in seen.sightings if now.position_mm + s.anchor_mm >= ignore_before_mm])
    if optics.calibrated and any(track.on_wire and track.anchor_mm > now.position_mm for track in tracks):
        sightings = [s for s in sightings if s.on_wire]  # a range guessed from size would spoil a measured one
    pairs = [(_cost(track, s, optics, now), i, j) for i, s in enumerate(sightings) for j, track in enumerate(tracks)]
    matches: dict[int, int] = {}
    for _, i, j in sorted((cost - 0.04 * tracks[j].evidence, i, j) for cost, i, j in pairs if cost < 1):
        if i not in matches and j not in matches.values():
            matches[i] = j
    for i, sighting in enumerate(sightings):
        track = tracks[matches[i]] if i in matches else None
        if result and result[-1].evidence > _FIRM_EVIDENCE and result[-1].label in (DEAD_END, "marker_ball"):
            break  # nothing behind a dead end or seen through a ball lies on our wire
        waiting = [other for other in waiting if other is not track]
        result.append(sighted(track, sighting, optics, now))
    result += filter(None, (_unseen(track, seen, now, result) for track in waiting))
    return sorted((track for track in result if track.evidence > 0), key=lambda track: track.anchor_mm)[-_MAX_TRACKS:]


def _one_a_thing(sightings: list[Sighting]) -> list[Sighting]:
    """A long fitting shows several starts. The nearest stands for it, unless it is much the fainter."""
    kept: list[Sighting] = []
    for sighting in sightings:
        if not kept or sighting.anchor_mm - kept[-1].anchor_mm > _APART_MM:
            kept.append(sighting)
        elif sighting.presence > 2 * kept[-1].presence:
            kept[-1] = sighting
    return kept


def _overlap(a: Box, b: Box) -> float:
    return shared_area(a, b) / max(shared_area(a, a), shared_area(b, b), 1)


def _cost(track: Track, sighting: Sighting, optics: Optics, now: Moment) -> float:
    """Under 1 for the same thing. A misjudged wire changes a thing's range, but not its place in the picture."""
    if track.crossed or track.id == now.crossing_id > 0 or (optics.calibrated and track.on_wire != sighting.on_wire):
        return 1
    gate = 0.35 if now.odometry else 0.5
    if now.time_s - track.seen_s < 0.35:
        overlap = _overlap(track.box, optics.input_box(sighting.box))
        if sighting.sized and track.width_mm and overlap > _SAME_BOX:
            return -overlap  # before any of the fitting's parts can take its track
        alike = sum(min(score, track.scores.get(label, 0)) for label, score in sighting.scores.items())
        gate += 0.4 * min(1, 3 * overlap) + 0.2 * alike
    near = abs(now.position_mm + sighting.anchor_mm - track.anchor_mm) / _APART_MM
    return min(mismatch(track, sighting, optics, now.position_mm) / gate, near)


def _unseen(track: Track, seen: Survey, now: Moment, sighted_now: list[Track]) -> Track | None:
    """Against a firm track, only bare wire in its place counts, or another track having taken it."""
    range_mm = track.anchor_mm - now.position_mm
    if range_mm < -_KEPT_BEHIND_MM:
        return None
    if track.crossed or track.id == now.crossing_id > 0:
        return track
    if not now.ever_odometry and seen.health == "ok" and now.time_s - track.seen_s > _FORGOTTEN_S:
        return None
    firm = track.id and ((track.evidence >= _FIRM_EVIDENCE and track.on_wire) or not seen.steps_mm)
    doubt = 0.0 if firm else 0.7
    if seen.steps_mm and range_mm > seen.steps_mm[0]:
        index = bisect(seen.steps_mm, range_mm)
        if track.id and track.on_wire and range_mm < URGENT_MM:  # a faint fitting leaves the wire looking nearly bare
            surely_bare = min(max((min(seen.bare[max(0, index - 2) : index + 1]) - _NEARLY_BARE) / 0.2, 0), 1)
            doubt = max(0.3 * doubt, 2 * surely_bare)
        else:
            doubt = max(doubt, 2 * min(seen.bare[max(0, index - 1) : index + 1]))
    if any(_takes_over(other, track) for other in sighted_now):
        doubt = max(doubt, 2.0)
    return replace(track, evidence=track.evidence - doubt * now.share)


def _takes_over(other: Track, track: Track) -> bool:
    """A dead end that seems to lie close behind a damper is still a dead end."""
    keeps_apart = track.id and track.label == DEAD_END and not other.may_be_dead_end
    return abs(other.anchor_mm - track.anchor_mm) < _APART_MM and other.evidence >= track.evidence and not keeps_apart


def with_ids(tracks: list[Track], position_mm: float, last_id: int, string: bool) -> tuple[tuple[Track, ...], int]:
    """Give an id to each track that has earned its place in the list. Our `string` in view means that one is there."""
    result, first = [], True
    for track in tracks:
        range_mm = track.start_mm - position_mm
        needed = (NEAR_EVIDENCE if range_mm < URGENT_MM or string else _FAR_EVIDENCE) if first else _BEHIND_EVIDENCE
        within = track.anchor_mm > position_mm and range_mm < (_BY_A_STRING_WITHIN_MM if string else _LISTED_WITHIN_MM)
        if not track.id and within and track.evidence > needed:
            last_id = last_id % 0xFFFF + 1
            track = replace(track, id=last_id)
        first &= not (track.id and range_mm > 0 and not track.crossed)
        result.append(track)
    return tuple(result), last_id
