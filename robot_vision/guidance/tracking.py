"""Matching a frame's sightings to the tracks, and deciding which tracks to believe."""

import math
from bisect import bisect
from dataclasses import dataclass, replace

from robot_vision.guidance.tracks import Track, mismatch, sighted
from robot_vision.models.namer import DEAD_END
from robot_vision.perception.optics import Optics
from robot_vision.perception.survey import Survey

LISTED_WITHIN_MM = 2800.0
URGENT_MM = 2100.0  # nearer than this, one frame is enough to list a thing
_FAR_EVIDENCE = 5.0  # farther, distant towers and treetops can mimic a fitting for a frame or two
_BEHIND_EVIDENCE = 7.0  # and behind another obstacle, its own parts can
_APART_MM = 450.0
_KEPT_BEHIND_MM = 5000.0  # passed things are kept, in case the robot reverses
_FORGOTTEN_S = 1.5  # only when there has never been odometry to say that a thing was passed
_MAX_TRACKS = 16


@dataclass(frozen=True, slots=True)
class Moment:
    time_s: float
    position_mm: float
    share: float  # of an independent look
    odometry: bool
    ever_odometry: bool


def updated(
    tracks: tuple[Track, ...], seen: Survey, optics: Optics, now: Moment, ignore_before_mm: float
) -> list[Track]:
    """In order along the wire. Sightings short of `ignore_before_mm` belong to a fitting that is being or was crossed."""
    waiting, result = list(tracks), list[Track]()
    gate = 0.3 if now.odometry else 0.5
    for sighting in seen.sightings:
        at_mm = now.position_mm + sighting.anchor_mm
        if at_mm < ignore_before_mm:
            continue
        if result and (at_mm - result[-1].anchor_mm < _APART_MM or result[-1].label in (DEAD_END, "marker_ball")):
            continue
        costs = [
            mismatch(track, sighting, optics, now.position_mm) if not track.crossed else math.inf for track in waiting
        ]
        best = min(range(len(costs)), key=lambda i: costs[i] - 0.02 * waiting[i].evidence, default=None)
        close = best is not None and (costs[best] < gate or abs(at_mm - waiting[best].anchor_mm) < _APART_MM / 2)
        track = waiting.pop(best) if best is not None and close and not waiting[best].crossed else None
        result.append(sighted(track, sighting, optics, now.position_mm, now.time_s, now.share, now.odometry))
    for track in waiting:
        if (kept := _unseen(track, seen, now)) is not None:
            result.append(kept)
    return sorted(result, key=lambda track: track.anchor_mm)[-_MAX_TRACKS:]


def _unseen(track: Track, seen: Survey, now: Moment) -> Track | None:
    """Only wire that is seen to be bare where a thing should be counts against it."""
    range_mm = track.anchor_mm - now.position_mm
    if range_mm < -_KEPT_BEHIND_MM:
        return None
    if not now.ever_odometry and seen.health == "ok" and now.time_s - track.seen_s > _FORGOTTEN_S:
        return None
    doubt = 0.0 if track.id else 0.7
    if seen.steps_mm and range_mm > seen.steps_mm[0]:
        index = bisect(seen.steps_mm, range_mm)
        doubt = max(doubt, 1.5 * min(seen.bare[max(0, index - 1) : index + 1]) ** 2)
    evidence = track.evidence - doubt * now.share
    return replace(track, evidence=evidence) if evidence > 0 else None


def with_ids(tracks: list[Track], position_mm: float, last_id: int) -> tuple[tuple[Track, ...], int]:
    """Give an id to each track that has earned its place in the list."""
    result, first = [], True
    for track in tracks:
        range_mm = track.start_mm - position_mm
        needed = (0 if range_mm < URGENT_MM else _FAR_EVIDENCE) if first else _BEHIND_EVIDENCE
        if (
            not track.id
            and 0 < track.anchor_mm - position_mm
            and range_mm < LISTED_WITHIN_MM
            and track.evidence >= needed
        ):
            last_id = last_id % 0xFFFF + 1
            track = replace(track, id=last_id)
        first &= not (track.id and range_mm > 0 and not track.crossed)
        result.append(track)
    return tuple(result), last_id
