"""How each obstacle is passed, and the handshake about it with the controller."""

from dataclasses import dataclass, replace

from robot_vision.guidance.decision import CrossingOffer, Obstacle
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.tracks import Track
from robot_vision.labels import label_key
from robot_vision.models.namer import UNKNOWN
from robot_vision.settings.line import DEFAULT_CROSSINGS, CrossingRule
from robot_vision.settings.schema import Settings

CLAMPS = ("suspension_clamp", "tension_clamp")
_WHOLE_MM = 550.0  # nearer, too little of a fitting is in view to cross on its name
_GAP_MM = 100  # left between the wheel and the next obstacle when a crossing ends


@dataclass(frozen=True, slots=True)
class Handshake:
    offer: CrossingOffer | None = None
    ends_mm: float = 0.0  # position along the line of the far end of the fitting on offer
    passed_mm: float | None = None  # and of the last one crossed
    active: bool = False


def rule_for(track: Track, settings: Settings, unexplained_string: bool) -> CrossingRule:
    """`unexplained_string` is our insulator near this track, with no clamp named."""
    label = track.label
    # The nose of a compression dead end looks like a splice. Only a damper stands close to a clamp.
    if (unexplained_string and label != "damper") or not track.on_wire or track.farthest_mm < _WHOLE_MM:
        label = UNKNOWN
    rules = DEFAULT_CROSSINGS | settings.crossings
    rule = rules.get(label_key(label), rules[UNKNOWN])
    if track.released and rule.crossing == "hold":  # not even an operator's word drives the robot off a dead end
        return rule.model_copy(update={"crossing": "dead_end" if track.may_be_dead_end else "step_over"})
    return rule


def offer_for(obstacles: tuple[Obstacle, ...], rule: CrossingRule, lens_to_wheel_mm: float) -> CrossingOffer:
    """For the nearest obstacle. The travel takes the leading wheel past it, but never onto the next."""
    travel_mm = obstacles[0].range_mm + rule.length_mm - lens_to_wheel_mm
    for behind in obstacles[1:2]:
        travel_mm = min(travel_mm, behind.range_mm - behind.range_sigma_mm - _GAP_MM - max(lens_to_wheel_mm, 0))
    travel_mm = 0 if rule.crossing == "dead_end" else max(travel_mm, 0)
    return CrossingOffer(obstacles[0].id, rule.crossing, int(rule.speed_mm_s), int(travel_mm))


def offered(handshake: Handshake, offer: CrossingOffer | None, ends_mm: float) -> Handshake:
    """The last offer is kept even when it is not repeated, since the controller may already have acknowledged it."""
    return replace(handshake, offer=offer, ends_mm=ends_mm) if offer and not handshake.active else handshake


def heard(
    handshake: Handshake, tracks: tuple[Track, ...], robot: RobotState, front_mm: float
) -> tuple[Handshake, tuple[Track, ...], tuple[str, ...]]:
    """Follow the controller's side of the handshake. `front_mm` is where the robot's front is along the line."""
    events, offer = [], handshake.offer
    for track in tracks:
        if track.id and track.id == robot.release_id and not track.released:
            events.append(f"an operator released the hold at {track.label} {track.id}")
            tracks = tuple(replace(other, released=True) if other is track else other for other in tracks)
    ours = offer is not None and robot.crossing_id == offer.id
    if offer and ours and robot.crossing == "active":
        events += [] if handshake.active else [f"crossing {offer.id} began: {offer.crossing}"]
        handshake = replace(handshake, active=True)
    elif offer and handshake.active:
        done = ours and robot.crossing == "done"
        events.append(f"crossing {offer.id} {'is done' if done else 'was broken off'}")
        # The controller's word is not enough: odometry must show that the robot got there.
        reached = done and any(track.id == offer.id and track.start_mm < front_mm for track in tracks)
        tracks = tuple(
            replace(track, crossed=reached, released=False) if track.id == offer.id else track for track in tracks
        )
        handshake = Handshake(passed_mm=min(handshake.ends_mm, front_mm + _GAP_MM) if reached else handshake.passed_mm)
    if any(track.crossed and track.start_mm > front_mm for track in tracks):  # the robot has reversed over it
        tracks = tuple(replace(track, crossed=track.crossed and track.start_mm <= front_mm) for track in tracks)
        handshake = replace(handshake, passed_mm=None)
    return handshake, tracks, tuple(events)
