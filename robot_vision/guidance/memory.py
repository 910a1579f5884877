"""What step() carries from one frame to the next."""

from dataclasses import dataclass
from functools import cache

from pydantic import ConfigDict, TypeAdapter, with_config

from robot_vision.guidance.crossing import Handshake
from robot_vision.guidance.decision import Hint
from robot_vision.guidance.mount_watch import MountWatch
from robot_vision.guidance.tracks import Track
from robot_vision.perception.steadying import Steady
from robot_vision.perception.wedge import Wedge


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True, slots=True)
class Memory:
    time_s: float | None = None  # of the last picture
    interval_s: float = 0.1  # between pictures, lately
    fingerprint: int | None = None
    position_mm: float = 0.0
    odometry_mm: float | None = None  # the last reading, and the controller's start that it belongs to
    start_id: int = 0
    wedge: Wedge | None = None
    steady: Steady | None = None
    lost_frames: int = 0
    wire_proven: bool = False
    looks: float = 0.0  # independent looks at the wire since the last blind spell
    bare_until_mm: float = 0.0
    tracks: tuple[Track, ...] = ()
    last_id: int = 0
    doubt_mm: float | None = None  # where the wire stops looking bare, short of the nearest of them
    string_log_odds: float = -2.0
    mount: MountWatch = MountWatch()  # noqa: RUF009 (frozen)
    handshake: Handshake = Handshake()  # noqa: RUF009 (frozen)
    hint: Hint = "stop"
    arrived_id: int = 0  # the obstacle at whose stand-off the robot is

    def to_json(self) -> bytes:
        return _adapter().dump_json(self)

    @staticmethod
    def from_json(text: bytes | str) -> "Memory":
        return _adapter().validate_json(text)


@cache
def _adapter() -> TypeAdapter[Memory]:
    return TypeAdapter(Memory)
