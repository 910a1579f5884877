"""One frame in, one decision out, with no clock, port, camera or disk."""

import math
from dataclasses import replace

import numpy as np

from robot_vision.frames.frame import Frame
from robot_vision.guidance import clearance, tracking
from robot_vision.guidance.crossing import CLAMPS, Handshake, heard, rule_for
from robot_vision.guidance.decision import Decision, Obstacle, Point, State
from robot_vision.guidance.hints import advise
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.speed import valid_s
from robot_vision.guidance.tracks import Track
from robot_vision.models.namer import UNKNOWN
from robot_vision.perception.health import fingerprint
from robot_vision.perception.optics import Optics
from robot_vision.perception.sightings import Sighting, log_odds
from robot_vision.perception.survey import Survey, survey
from robot_vision.settings.line import CrossingRule, RangeSettings

_LOOK_S = 0.1  # frames closer together than this share one look's weight
_HIDING_MM = 1000.0  # a tracked fitting this near may be why the wire cannot be found
_STRING_NEAR_MM = 1500.0


def step(setup: Setup, memory: Memory, frame: Frame, robot: RobotState) -> tuple[Decision, Memory]:
    optics, print_ = setup.optics(frame.pixels.shape), fingerprint(frame.pixels)
    if print_ == memory.fingerprint:
        seen = Survey("frozen")
    else:
        seen = survey(frame.pixels, optics, setup.namer, memory.wedge, memory.lost_frames)
    return decide(setup, replace(memory, fingerprint=print_), seen, optics, frame.index, frame.time_s, robot)


def step_without_picture(
    setup: Setup, memory: Memory, index: int, time_s: float, robot: RobotState, reason: str
) -> tuple[Decision, Memory]:
    """The decision for a frame that never came: blind, with the known obstacles still listed."""
    decision, after = decide(setup, memory, Survey("no_picture"), None, index, time_s, robot)
    return replace(decision, reason=reason), replace(after, time_s=memory.time_s, interval_s=memory.interval_s)


def decide(
    setup: Setup, memory: Memory, seen: Survey, optics: Optics | None, index: int, time_s: float, robot: RobotState
) -> tuple[Decision, Memory]:
    """The part of step() that needs no pixels."""
    settings, memory = setup.settings, _advanced(memory, robot, time_s)
    position_mm, share = memory.position_mm, min(1, memory.interval_s / _LOOK_S)
    front_mm = position_mm + max(settings.robot.lens_to_wheel_mm, 0)
    handshake, tracks, events = heard(memory.handshake, memory.tracks, robot, front_mm)
    if optics and seen.wedge and optics.calibrated and not handshake.active:
        memory = replace(memory, mount=memory.mount.seen(seen.wedge, optics.mount, memory.interval_s))
        seen = Survey("mount_moved") if memory.mount.moved else seen
    string_log_odds = memory.string_log_odds
    if seen.string:
        string_log_odds += 0.55 * share * (log_odds(seen.string.probability) - string_log_odds)
    last_id = memory.last_id
    if optics and seen.health in ("ok", "no_wire"):
        seen = _with_string_as_obstacle(seen, string_log_odds, tracks, position_mm)
        now = tracking.Moment(time_s, position_mm, share, robot.odometry_mm is not None, memory.odometry_mm is not None)
        ignored_mm = handshake.ends_mm if handshake.active else handshake.passed_mm
        found = tracking.updated(tracks, seen, optics, now, -math.inf if ignored_mm is None else ignored_mm)
        tracks, last_id = tracking.with_ids(found, position_mm, last_id)
    ahead = [track for track in tracks if track.id and not track.crossed and track.anchor_mm > position_mm]
    insulator = bool(seen.string) and string_log_odds > 0
    unexplained = insulator and not any(track.label in CLAMPS for track in ahead)
    rules = [rule_for(track, settings, unexplained) for track in ahead]
    obstacles = tuple(_listed(*pair, position_mm, time_s, settings.range) for pair in zip(ahead, rules, strict=True))

    state: State = "blind"
    bare_mm, looks = 0.0, max(0, memory.looks - 2 * share)
    if optics and seen.health == "ok":
        state, looks = "obstacle" if ahead else "clear", min(memory.looks + share, 10)
        remembered_mm = memory.bare_until_mm - position_mm if robot.odometry_mm is not None else 0
        bare_mm = clearance.seen_bare_mm(seen, optics, looks, remembered_mm)
        bare_mm = min(bare_mm, clearance.short_of_tracks_mm(ahead, position_mm))
        bare_mm = min(bare_mm, clearance.NEAR_STRING_MM) if unexplained else bare_mm
    elif seen.health == "no_wire" and obstacles and (seen.sightings or obstacles[0].range_mm < _HIDING_MM):
        state = "obstacle"
    clear_mm = int(min(_corrected_mm(bare_mm, settings.range), clearance.MAX_CLEAR_MM)) if bare_mm else 0

    valid_for_s = valid_s(robot.picture_age_s, memory.interval_s)
    memory = replace(memory, handshake=handshake)
    advice = advise(
        state, seen.health, clear_mm, obstacles, rules[0] if rules else None, valid_for_s, robot, memory, settings.robot
    )
    if not handshake.active:
        # The offer outlives a blind frame: the controller may already have acknowledged it.
        offer = advice.offer or (handshake.offer if advice.arrived_id or state == "blind" else None)
        ends_mm = ahead[0].start_mm + rules[0].length_mm if advice.offer else handshake.ends_mm
        handshake = Handshake(offer, ends_mm, handshake.passed_mm)
    decision = Decision(
        frame=index,
        time_s=time_s,
        reason=advice.reason,
        state=state,
        health=seen.health,
        clear_mm=clear_mm,
        calibrated=setup.calibrated,
        insulator=insulator,
        insulator_confidence=round(1 / (1 + math.exp(-string_log_odds)), 3) if seen.string else 0.0,
        insulator_box=optics.input_box(seen.string.box) if optics and seen.string and insulator else None,
        hint=advice.hint,
        max_speed_mm_s=advice.max_speed_mm_s,
        valid_ms=int(1000 * valid_for_s),
        offer=advice.offer,
        obstacles=obstacles,
        position_mm=round(position_mm),
        wire=_outline(seen, optics, bare_mm) if optics else (),
        events=events,
    )
    return decision, replace(
        memory,
        wedge=memory.wedge.toward(seen.wedge, 0.3 * share)
        if memory.wedge and seen.wedge
        else seen.wedge or memory.wedge,
        lost_frames=memory.lost_frames + 1 if seen.health == "no_wire" and not seen.sightings else 0,
        looks=looks,
        bare_until_mm=position_mm + bare_mm if seen.health == "ok" else memory.bare_until_mm,
        tracks=tracks,
        last_id=last_id,
        string_log_odds=string_log_odds,
        handshake=handshake,
        hint=advice.hint,
        arrived_id=advice.arrived_id,
    )


def _advanced(memory: Memory, robot: RobotState, time_s: float) -> Memory:
    """Carry the clock and the position forward. A restarted controller counts from a new zero."""
    interval_s = memory.interval_s
    if memory.time_s is not None and time_s > memory.time_s:
        interval_s += 0.3 * (min(time_s - memory.time_s, 0.5) - interval_s)
    if robot.odometry_mm is None:
        return replace(memory, time_s=time_s, interval_s=interval_s)
    continues = memory.odometry_mm is not None and robot.start_id == memory.start_id
    position_mm = memory.position_mm + (robot.odometry_mm - (memory.odometry_mm or 0) if continues else 0)
    return replace(
        memory,
        time_s=time_s,
        interval_s=interval_s,
        position_mm=position_mm,
        odometry_mm=robot.odometry_mm,
        start_id=robot.start_id,
    )


def _with_string_as_obstacle(
    seen: Survey, string_log_odds: float, tracks: tuple[Track, ...], position_mm: float
) -> Survey:
    """Our insulator close ahead means a clamp, even if none was seen."""
    string = seen.string
    if not string or seen.sightings or seen.health != "ok" or string_log_odds < 3 or string.range_mm > _STRING_NEAR_MM:
        return seen
    if any(track.id and -500 < track.anchor_mm - position_mm for track in tracks):
        return seen
    return replace(seen, sightings=(Sighting(0.7 * string.range_mm, 1.0, {UNKNOWN: 1.0}, string.box),))


def _corrected_mm(range_mm: float, correction: RangeSettings) -> float:
    return max(0.0, correction.scale * range_mm + correction.offset_mm)


def _listed(track: Track, rule: CrossingRule, position_mm: float, time_s: float, correction: RangeSettings) -> Obstacle:
    label = track.label
    return Obstacle(
        id=track.id,
        label=label,
        confidence=round(track.scores.get(label, 0), 3),
        range_mm=round(_corrected_mm(track.start_mm - position_mm, correction)),
        range_sigma_mm=round(track.sigma_mm * correction.scale),
        crossing=rule.crossing,
        box=track.box,
        in_view=track.seen_s == time_s,
        scores={name: round(score, 3) for name, score in track.scores.items()},
    )


def _outline(seen: Survey, optics: Optics, bare_mm: float) -> tuple[Point, ...]:
    if not seen.wedge or bare_mm <= seen.steps_mm[0]:
        return ()
    near_px = seen.wedge.border_px(optics.size_px[::-1])
    far_px = near_px * optics.range_mm(seen.wedge, near_px) / bare_mm
    corners = ((near_px, -1), (far_px, -1), (far_px, 1), (near_px, 1))
    return tuple(optics.to_input(*seen.wedge.points_px(reach_px, side)) for reach_px, side in corners)


def warm_up(setup: Setup) -> None:
    """Load or compile every kernel, so that no real frame waits for one."""
    from robot_vision.features.colour import ball_colour_share
    from robot_vision.guidance.ranging import fit_range

    rows, columns = np.mgrid[:480, :640]
    wedge = np.where(abs(columns - 320) < 0.08 * (240 - rows), 40, 200).astype(np.uint8)
    pixels = np.dstack([wedge] * 3)
    nominal = replace(setup, lens=None, settings=type(setup.settings)())
    survey(pixels, nominal.optics(pixels.shape), setup.namer)
    fit_range(np.array([(0.0, 1000.0)]), 0.0, 1e4)
    ball_colour_share(pixels, (0, 0, 100, 100))
