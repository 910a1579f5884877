"""One frame in, one decision out, with no clock, port, camera or disk."""

import math
from dataclasses import replace

import numpy as np

from robot_vision.features.colour import ball_colour_share
from robot_vision.features.windows import UPRIGHT_RAD, Planes
from robot_vision.frames.frame import Frame
from robot_vision.guidance import clearance
from robot_vision.guidance.crossing import CLAMPS, offered, rule_for
from robot_vision.guidance.decision import Decision, Obstacle, Point, State
from robot_vision.guidance.hints import advise
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.ranging import fit_range
from robot_vision.guidance.remembering import remembered
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.speed import valid_s
from robot_vision.guidance.tracks import Track
from robot_vision.perception import sway
from robot_vision.perception.health import fingerprint
from robot_vision.perception.optics import Optics, optics_for
from robot_vision.perception.survey import Survey, survey
from robot_vision.perception.wedge import Wedge
from robot_vision.settings.line import ConductorSettings, CrossingRule, RangeSettings

_STRING_BEHIND_MM = 2000.0  # the most by which a string's coarse range can exceed its clamp's
_HIDING_MM = 1000.0  # a tracked fitting this near may be why the wire cannot be found


def step(setup: Setup, memory: Memory, frame: Frame, robot: RobotState) -> tuple[Decision, Memory]:
    """Start with `Memory()`, and pass on the memory that each call returns."""
    optics, mark = setup.optics(frame.pixels.shape), fingerprint(frame.pixels)
    if mark == memory.fingerprint:
        seen = Survey("frozen")
    else:
        seen = survey(frame.pixels, optics, setup.namer, memory.wedge, memory.lost_frames, memory.steady)
    return decide(setup, replace(memory, fingerprint=mark), seen, optics, frame.index, frame.time_s, robot)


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
    settings = setup.settings
    memory, seen, events = remembered(memory, seen, optics, time_s, robot, settings.robot)
    position_mm, string = memory.position_mm, seen.string if memory.string_log_odds > 0 else None
    ahead = [track for track in memory.tracks if track.id and not track.crossed and track.anchor_mm > position_mm]
    unexplained = bool(string) and not any(track.label in CLAMPS for track in ahead)
    string_mm = string.range_mm if string and unexplained else math.inf
    rules = [
        rule_for(track, settings, track.anchor_mm - position_mm > string_mm - _STRING_BEHIND_MM) for track in ahead
    ]
    obstacles = tuple(_listed(*pair, position_mm, time_s, settings.range) for pair in zip(ahead, rules, strict=True))

    state: State = "blind"
    bare_mm = 0.0
    if optics and seen.health == "ok":
        state = "obstacle" if ahead else "clear"
        bare_mm = clearance.bare_mm(seen, optics, memory, ahead, unexplained, robot.odometry_mm is not None)
        if not (ahead or bare_mm):  # a wedge with nothing bare on it may be no wire at all
            state, seen = "blind", replace(seen, health="no_wire")
    elif seen.health == "no_wire" and obstacles and (obstacles[0].in_view or obstacles[0].range_mm < _HIDING_MM):
        state = "obstacle"
    clear_mm = int(min(bare_mm, _corrected_mm(bare_mm, settings.range)))  # a correction never lengthens it

    valid_for_s, rule = valid_s(robot.picture_age_s, memory.interval_s), rules[0] if rules else None
    advice = advise(state, seen.health, clear_mm, obstacles, rule, valid_for_s, robot, memory, settings.robot)
    decision = Decision(
        frame=index,
        time_s=time_s,
        reason=advice.reason,
        state=state,
        health=seen.health,
        clear_mm=clear_mm,
        calibrated=setup.calibrated,
        insulator=bool(string),
        insulator_confidence=round(1 / (1 + math.exp(-memory.string_log_odds)), 3) if seen.string else 0.0,
        insulator_box=optics.input_box(string.box) if optics and string else None,
        hint=advice.hint,
        max_speed_mm_s=advice.max_speed_mm_s,
        valid_ms=int(1000 * valid_for_s),
        offer=advice.offer,
        obstacles=obstacles,
        position_mm=round(position_mm),
        wire=_outline(seen, optics, bare_mm) if optics else (),
        events=events,
    )
    ends_mm = ahead[0].start_mm + rule.length_mm if rule else 0
    return decision, replace(
        memory,
        bare_until_mm=position_mm + bare_mm if seen.health == "ok" else memory.bare_until_mm,
        handshake=offered(memory.handshake, advice.offer, ends_mm),
        hint=advice.hint,
        arrived_id=advice.arrived_id,
    )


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
    rows, columns = np.mgrid[:480, :640]
    pixels = np.dstack([np.where(abs(columns - 320) < 0.08 * (240 - rows), 40, 200).astype(np.uint8)] * 3)
    optics = optics_for(640, 480, None, ConductorSettings())
    survey(pixels, optics, setup.namer)
    scenery = Planes.of(pixels).grey[sway.LEVEL]
    sway.apex_shift(scenery, scenery, Wedge(320.0, 240.0, UPRIGHT_RAD, 0.08), optics.mount)
    fit_range(np.array([(0.0, 1000.0)]), 0.0, 1e4)
    ball_colour_share(pixels, (0, 0, 100, 100))
