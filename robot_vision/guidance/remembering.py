"""Bringing the memory up to date with the controller's news and one picture."""

import math
from dataclasses import replace

from robot_vision.guidance import tracking
from robot_vision.guidance.crossing import CLAMPS, heard
from robot_vision.guidance.first_doubt import first_doubt_mm
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.tracks import Moment, Track
from robot_vision.models.namer import UNKNOWN
from robot_vision.perception.optics import Optics
from robot_vision.perception.sightings import Sighting, log_odds
from robot_vision.perception.survey import Survey
from robot_vision.settings.line import RobotSettings

_LOOK_S, _VIEWPOINT_MM = 0.1, 100.0  # frames closer together than these share one look's weight
_STRING_NEAR_MM = 1500.0
_OPEN_WIRE_MM = 1200.0
_MANY_LOOKS, _LOOKED_AT_MM, _NEAR_WIRE_MM, _SEEN_BARE_LOG_ODDS = 5.0, 1000.0, 800.0, 1.0
_AT_LENS_MM = 100.0
_ARMS_MM = 900.0  # during a crossing, the fitting itself and the robot's arms confuse the view this far


def remembered(
    memory: Memory, seen: Survey, optics: Optics | None, time_s: float, robot: RobotState, settings: RobotSettings
) -> tuple[Memory, Survey, tuple[str, ...]]:
    """The new memory, the survey as it stands in that light, and any events for the log."""
    interval_s, travel_mm, odometry = memory.interval_s, 0.0, robot.odometry_mm is not None
    if memory.time_s is not None and time_s > memory.time_s:
        interval_s += 0.3 * (min(time_s - memory.time_s, 0.5) - interval_s)
    if robot.odometry_mm is not None and memory.odometry_mm is not None and robot.start_id == memory.start_id:
        travel_mm = robot.odometry_mm - memory.odometry_mm  # a restarted controller counts from a new zero
    position_mm, share = memory.position_mm + travel_mm, min(1, max(interval_s / _LOOK_S, 0.01))
    handshake, tracks, events = heard(
        memory.handshake, memory.tracks, robot, position_mm + max(settings.lens_to_wheel_mm, 0)
    )

    mount, wedge, string_log_odds, last_id = memory.mount, memory.wedge, memory.string_log_odds, memory.last_id
    if seen.wedge:
        wedge = wedge.toward(seen.wedge, 0.3 * share) if wedge and not memory.lost_frames else seen.wedge
        # By a fitting the wire bends and its edges are cluttered, which says nothing of the mount.
        in_the_open = all(abs(track.anchor_mm - position_mm) > _OPEN_WIRE_MM for track in tracks if track.id)
        if optics and optics.calibrated and not handshake.active and (in_the_open or mount.moved):
            mount = mount.seen(seen.wedge, optics.mount, share * _LOOK_S)
            seen = Survey("mount_moved") if mount.moved else seen
    if seen.string:
        string_log_odds += 0.55 * share * (log_odds(seen.string.probability) + _string_prior(seen) - string_log_odds)
    doubt_mm, crossing_id = memory.doubt_mm, handshake.offer.id if handshake.offer and handshake.active else 0
    # Right at the lens, a fitting's parts pass for anything at any range.
    at_lens = any(0 < track.id == crossing_id and position_mm < track.anchor_mm + _AT_LENS_MM for track in tracks)
    if optics and seen.health in ("ok", "no_wire") and not at_lens:
        if odometry and memory.looks > _MANY_LOOKS:
            seen = _against_earlier_looks(seen, memory.bare_until_mm - position_mm)
        seen = _with_string_as_obstacle(seen, string_log_odds, tracks, position_mm)
        novelty = min(1, 0.15 * share + abs(travel_mm) / _VIEWPOINT_MM) if odometry else share
        now = Moment(
            time_s, position_mm, share, novelty, odometry, odometry or memory.odometry_mm is not None, crossing_id
        )
        ignored_mm = max(handshake.ends_mm, position_mm + _ARMS_MM) if handshake.active else handshake.passed_mm
        found = tracking.updated(tracks, seen, optics, now, -math.inf if ignored_mm is None else ignored_mm)
        tracks, last_id = tracking.with_ids(found, position_mm, last_id, string_log_odds > 0)
        doubt_mm = first_doubt_mm(doubt_mm, seen, tracks, now)
    proven = memory.wire_proven and seen.health != "no_wire"
    if optics and seen.health == "ok":
        proven = proven or optics.mount.taper is not None or _is_a_conductor(seen)
        seen = seen if proven else Survey("no_wire", sightings=seen.sightings, string=seen.string)
    after = replace(
        memory,
        time_s=time_s,
        interval_s=interval_s,
        position_mm=position_mm,
        odometry_mm=robot.odometry_mm if odometry else memory.odometry_mm,
        start_id=robot.start_id if odometry else memory.start_id,
        wedge=wedge,
        steady=None if at_lens else seen.steady,  # a fitting at the lens would pass for the scenery
        lost_frames=memory.lost_frames + 1 if seen.health == "no_wire" and not seen.sightings else 0,
        wire_proven=proven,
        looks=min(memory.looks + share, 10) if seen.health == "ok" else max(0, memory.looks - 2 * share),
        tracks=tracks,
        last_id=last_id,
        doubt_mm=None if crossing_id else doubt_mm,
        string_log_odds=string_log_odds,
        mount=mount,
        handshake=handshake,
    )
    return after, seen, events


def _is_a_conductor(seen: Survey) -> bool:
    """With no mount to compare it with, a wedge might be a road marking or a pole. Ours runs on, or into a fitting."""
    if not seen.sightings or seen.sightings[0].anchor_mm > tracking.URGENT_MM:
        return seen.bare_to_mm > tracking.URGENT_MM
    # Only when the fitting's shape and its place on the wire both say the same.
    return seen.sightings[0].sized and max(seen.sightings[0].scores.values()) > 0.95


def _against_earlier_looks(seen: Survey, vouched_mm: float) -> Survey:
    """Near wire has been seen bare all the way in. A thing can land on it, but a faint one is likelier its strands."""
    known_mm = min(vouched_mm - _LOOKED_AT_MM, _NEAR_WIRE_MM)
    if not seen.sightings or seen.sightings[0].anchor_mm > known_mm:
        return seen
    first, *others = seen.sightings
    presence = first.presence - _SEEN_BARE_LOG_ODDS
    return replace(seen, sightings=(replace(first, presence=presence), *others) if presence > 0 else tuple(others))


def _string_prior(seen: Survey) -> float:
    """Log odds. Strings hang by clamps, and seldom by anything else; the best of several windows also flatters them."""
    by_clamp = max((sum(s.scores.get(label, 0) for label in (*CLAMPS, "damper")) for s in seen.sightings), default=0)
    return -2.8 + 3 * by_clamp


def _with_string_as_obstacle(
    seen: Survey, string_log_odds: float, tracks: tuple[Track, ...], position_mm: float
) -> Survey:
    """Our insulator close ahead means a clamp, even if none was seen."""
    string = seen.string
    if (
        not string
        or seen.sightings
        or seen.health != "ok"
        or string_log_odds < 1.5
        or string.range_mm > _STRING_NEAR_MM
    ):
        return seen
    if any(track.id and track.anchor_mm > position_mm - 500 for track in tracks):
        return seen
    return replace(seen, sightings=(Sighting(0.7 * string.range_mm, 3.0, {UNKNOWN: 1.0}, string.box),))
