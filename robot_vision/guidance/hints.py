"""What the robot should do now, given what is known of the wire ahead."""

from dataclasses import dataclass

from robot_vision.guidance.crossing import offer_for
from robot_vision.guidance.decision import CrossingOffer, Hint, Obstacle, State
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.speed import speed_limit_mm_s
from robot_vision.perception.health import REASONS, Health
from robot_vision.settings.line import CrossingRule, RobotSettings

MARGIN_MM = 50.0  # of bare wire that is left after the worst-case stop
_ARRIVED_MM = 45.0  # the last of an approach would otherwise take for ever
_BACKED_OFF_MM = 200.0  # so that noise in the range does not undo an arrival
_SURE_EVIDENCE = 6.0  # one look gives at most 5, and is never enough to cross on
_HIDDEN_MM = 450.0  # a fitting that hides the wire is crossed from up to this much before its stand-off


@dataclass(frozen=True, slots=True)
class Advice:
    hint: Hint
    reason: str
    max_speed_mm_s: int = 0
    offer: CrossingOffer | None = None
    arrived_id: int = 0


def advise(
    state: State,
    health: Health,
    clear_mm: int,
    obstacles: tuple[Obstacle, ...],
    rule: CrossingRule | None,
    valid_for_s: float,
    robot: RobotState,
    memory: Memory,
    settings: RobotSettings,
) -> Advice:
    """`rule` is that of the nearest obstacle."""
    offer, front_mm = memory.handshake.offer, max(settings.lens_to_wheel_mm, 0)
    # An acknowledged crossing may go on with a picture that swings, but not with a dead camera.
    if offer and memory.handshake.active and health not in ("no_picture", "frozen"):
        return Advice("cross", f"crossing {offer.id}: {offer.crossing}", 0, offer, offer.id)
    if state == "blind":
        return Advice("stop", REASONS[health], arrived_id=memory.arrived_id)
    if robot.crossing == "active":
        return Advice("stop", "the controller is in a crossing that was not offered")
    room_mm, reason = clear_mm - front_mm - MARGIN_MM, f"bare wire for {clear_mm / 1000:.2f} m"
    if rule:
        nearest = obstacles[0]
        reason = f"{nearest.label} {nearest.id} at {nearest.range_mm / 1000:.2f} m"
        to_standoff_mm = nearest.range_mm - front_mm - rule.standoff_mm
        room_mm = min(room_mm, to_standoff_mm)
        slack_mm = _BACKED_OFF_MM if memory.arrived_id == nearest.id else _ARRIVED_MM
        if room_mm < slack_mm and to_standoff_mm < _HIDDEN_MM + slack_mm:
            if rule.crossing == "hold":
                return Advice("stop", f"{reason}: hold for an operator", arrived_id=nearest.id)
            if next(track for track in memory.tracks if track.id == nearest.id).evidence < _SURE_EVIDENCE:
                return Advice("stop", f"{reason}: looking again", arrived_id=nearest.id)
            fresh = offer_for(obstacles, rule, settings.lens_to_wheel_mm)
            return Advice("cross", f"{reason}: {rule.crossing}", 0, fresh, nearest.id)
    speed_mm_s = speed_limit_mm_s(room_mm, valid_for_s, robot, settings)
    if speed_mm_s == 0:
        return Advice("stop", reason if robot.picture_age_s < valid_for_s else "the picture is too old")
    open_mm_s = speed_limit_mm_s(1700 - front_mm, valid_for_s, robot, settings)
    free = speed_mm_s >= open_mm_s * (0.8 if memory.hint == "proceed" else 1)
    return Advice("proceed" if free and not rule else "slow", reason, speed_mm_s)
