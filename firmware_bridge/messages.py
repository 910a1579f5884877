"""The one definition of both messages.

After a change here, raise VERSION and run `python -m firmware_bridge.generate`, which rewrites the C header,
the golden vectors and the tables in docs/protocol.md.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from firmware_bridge.layout import FLAG, I16, I32, U8, U16, U32, Slots, choice, layout_of

VERSION = 1
BAUD = 115200
PERIOD_MS = 50  # the longest that either side goes without sending
SILENCE_MS = 200  # three messages in a row may be lost; after that the other side counts as gone
MAX_OBSTACLES = 3

# A value's code is its index. Code 0 is the cautious one, so that zeroed memory allows nothing.
State = Literal["blind", "clear", "obstacle"]
Hint = Literal["stop", "proceed", "slow", "cross"]
Health = Literal[
    "no_picture", "ok", "dark", "glare", "blurred", "fogged", "covered", "frozen", "mount_moved", "no_wire"
]
Label = Literal[
    "unknown", "insulator", "tension_clamp", "suspension_clamp", "damper", "spacer", "splice", "marker_ball", "other"
]
Crossing = Literal["hold", "roll_over", "step_over", "dead_end"]
Direction = Literal["still", "forward", "reverse"]
Phase = Literal["none", "active", "done"]
Status = Literal[
    "no_vision", "go", "crossing", "silent", "wrong_version", "unpaired", "stale", "bench", "uncalibrated",
    "old_picture", "told_to_stop", "clear_used_up", "travel_used_up", "offer_withdrawn",
]  # fmt: skip

LABEL = choice("label", Label)
CROSSING = choice("crossing", Crossing)


@dataclass(frozen=True, slots=True)
class ObstacleEntry:
    id: Annotated[int, U16, "Stays the same while this start of vision tracks it; never 0"]
    label: Annotated[Label, LABEL, "`other` is a class that the user trained"] = "unknown"
    confidence_percent: Annotated[int, U8, "In the label"] = 0
    range_mm: Annotated[int, U16, "Best estimate from the lens to its nearest point"] = 0
    crossing: Annotated[Crossing, CROSSING, "How to pass it"] = "hold"


@dataclass(frozen=True, slots=True)
class DecisionMessage:
    """From vision. The defaults allow no motion. A Session fills in the first five fields."""

    start_id: Annotated[int, U32, "Random for each start of vision; never 0"] = 0
    sequence: Annotated[int, U32, "One more in each message, repeats included"] = 0
    controller_id: Annotated[int, U32, "The controller start that the next two fields refer to; 0 if none is heard"] = 0
    picture_ms: Annotated[int, U32, "The controller's clock at the exposure, never later than the truth"] = 0
    picture_odometry_mm: Annotated[int, I32, "The controller's odometry at the exposure"] = 0
    valid_ms: Annotated[int, U16, "The message holds until the picture is this old"] = 200
    frame: Annotated[int, U16, "Low bits of the frame's number in the recording"] = 0
    model_id: Annotated[int, U32, "Changes with any weight of the model"] = 0
    live: Annotated[bool, FLAG, "From the camera; 0 for bench data (replay, a video, a scenario)"] = False
    calibrated: Annotated[bool, FLAG, "0 when ranges rest on nominal optics and wire size"] = False
    health: Annotated[Health, choice("health", Health), "Of the picture"] = "no_picture"
    state: Annotated[State, choice("state", State), "What is on our wire"] = "blind"
    hint: Annotated[Hint, choice("hint", Hint), "What to do now"] = "stop"
    insulator: Annotated[bool, FLAG, "An insulator string of our wire is in view"] = False
    clear_mm: Annotated[int, U16, "Wire ahead of the lens that was seen bare; a lower bound"] = 0
    lens_to_wheel_mm: Annotated[int, I16, "How far the leading wheel is ahead of the lens"] = 0
    max_speed_mm_s: Annotated[int, U16, "Lets the robot brake within `clear_mm`"] = 0
    offer_id: Annotated[int, U16, "The obstacle whose crossing may be acknowledged; 0 for none"] = 0
    offer_crossing: Annotated[Crossing, CROSSING, "The manoeuvre on offer"] = "hold"
    offer_speed_mm_s: Annotated[int, U16, "Speed cap during that crossing"] = 0
    offer_travel_mm: Annotated[int, U16, "The most it may advance from the acknowledgement; 0 at a dead end"] = 0
    obstacles: Annotated[tuple[ObstacleEntry, ...], Slots(ObstacleEntry, MAX_OBSTACLES), "Nearest first"] = ()


@dataclass(frozen=True, slots=True)
class ControllerMessage:
    """From the motion controller."""

    start_id: Annotated[int, U32, "Different for each start of the controller; never 0"] = 0
    sequence: Annotated[int, U32, "One more in each message"] = 0
    vision_id: Annotated[int, U32, "The start of vision heard last, whose obstacle ids are meant below; 0 if none"] = 0
    echo_sequence: Annotated[int, U16, "Low bits of the newest decision message's sequence"] = 0
    echo_held_ms: Annotated[int, U8, "Time since that message arrived; 255 for that or more"] = 255
    clock_ms: Annotated[int, U32, "The controller's clock"] = 0
    odometry_mm: Annotated[int, I32, "Rises in the direction that the camera looks; any zero"] = 0
    speed_mm_s: Annotated[int, U16, "Measured, without sign"] = 0
    direction: Annotated[Direction, choice("direction", Direction), "Of that speed"] = "still"
    phase: Annotated[Phase, choice("phase", Phase), "Of the crossing; `done` stays until the next one"] = "none"
    crossing_id: Annotated[int, U16, "The obstacle that `phase` speaks of"] = 0
    release_id: Annotated[int, U16, "The obstacle whose hold an operator has released; 0 for none"] = 0
    bookmark: Annotated[int, U8, "One more for each moment that the recording should keep"] = 0
    allowed_mm_s: Annotated[int, U16, "The client's answer to how fast the robot may go"] = 0
    status: Annotated[Status, choice("status", Status), "The reason for that answer"] = "no_vision"
    accepts_bench: Annotated[bool, FLAG, "The firmware has opted in to bench data"] = False
    accepts_uncalibrated: Annotated[bool, FLAG, "The firmware has opted in to uncalibrated data"] = False
    rejected: Annotated[int, U16, "Frames that the controller has dropped, for any reason"] = 0

    @property
    def velocity_mm_s(self) -> int:
        return -self.speed_mm_s if self.direction == "reverse" else self.speed_mm_s


Message = DecisionMessage | ControllerMessage
KINDS: dict[type, int] = {DecisionMessage: 1, ControllerMessage: 2}
HEADER_SIZE = 2  # version, kind


@dataclass(frozen=True, slots=True)
class WrongVersion:
    """An intact frame in another version of the protocol. The first byte is the version in all of them."""

    version: int


def pack(message: Message) -> bytes:
    record: type = type(message)
    return bytes([VERSION, KINDS[record]]) + layout_of(record).pack(message)


def unpack(payload: bytes) -> Message | WrongVersion:
    """Raises ValueError for a payload that is neither message."""
    if payload and payload[0] != VERSION:
        return WrongVersion(payload[0])
    for record, kind in KINDS.items():
        if payload[1:HEADER_SIZE] == bytes([kind]):
            return layout_of(record).unpack(payload[HEADER_SIZE:])
    raise ValueError("no such kind of message")
