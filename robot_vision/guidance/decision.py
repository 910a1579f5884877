"""What step() concludes from a frame."""

from dataclasses import dataclass, field
from typing import Any, Literal

from robot_vision.perception.health import Health
from robot_vision.perception.places import Box
from robot_vision.settings.line import Crossing

Point = tuple[float, float]
State = Literal["clear", "obstacle", "blind"]
Hint = Literal["proceed", "slow", "stop", "cross"]


@dataclass(frozen=True, slots=True)
class Obstacle:
    id: int  # 1 to 65535, then 1 again
    label: str
    confidence: float
    range_mm: int  # from the lens to its nearest point
    range_sigma_mm: int
    crossing: Crossing
    box: Box  # where it was last seen, in pixels of the input picture
    in_view: bool = True  # seen in this frame, not just remembered
    scores: dict[str, float] = field(default_factory=dict)  # label to probability, over all frames so far


@dataclass(frozen=True, slots=True)
class CrossingOffer:
    """The manoeuvre that the hint `cross` invites the controller to acknowledge."""

    id: int
    crossing: Crossing
    speed_mm_s: int
    travel_mm: int  # the most that the robot may advance from where it acknowledges; 0 at a dead end


@dataclass(frozen=True, slots=True)
class Decision:
    """The defaults allow no motion."""

    frame: int
    time_s: float
    reason: str
    state: State = "blind"
    health: Health = "ok"
    clear_mm: int = 0
    calibrated: bool = False
    insulator: bool = False
    insulator_confidence: float = 0.0
    insulator_box: Box | None = None
    hint: Hint = "stop"
    max_speed_mm_s: int = 0
    valid_ms: int = 200  # the speed limit holds until the picture is this old
    offer: CrossingOffer | None = None  # set exactly when the hint is `cross`
    obstacles: tuple[Obstacle, ...] = ()
    position_mm: int = 0  # of the lens along the line since the start, across controller restarts
    wire: tuple[Point, ...] = ()  # outline of the wire that was seen bare
    events: tuple[str, ...] = ()  # worth a line in the log, such as an operator's release

    def to_json(self) -> dict[str, Any]:
        record = _fields(self)
        record["offer"] = self.offer and _fields(self.offer)
        record["obstacles"] = [_fields(obstacle) for obstacle in self.obstacles]
        return record


def _fields(instance: Any) -> dict[str, Any]:
    # dataclasses.asdict copies deeply, which costs a tenth of a whole step.
    return {name: getattr(instance, name) for name in instance.__slots__}
