"""What lies where in a segment. docs/recordings.md describes it for other tools."""

import struct
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from calibration.lens import Lens
from robot_vision.guidance.robot_state import RobotState
from robot_vision.settings.schema import Settings

FORMAT_VERSION = 1
METADATA_NAME = "robot-vision"

MEMORY = "/memory"
PICTURE = "/camera/compressed"
SENT = "/serial/sent"
RECEIVED = "/serial/received"
BOOKMARK = "/bookmark"
INPUTS = "/inputs"
DECISION = "/decision"  # the last message of each cycle

Origin = Literal["camera", "bench"]
PictureFate = Literal["kept", "never_came", "lost"]

# ROS 2's message for a picture, which robotics viewers can show.
PICTURE_TYPE = "sensor_msgs/msg/CompressedImage"
PICTURE_DEFINITION = f"""std_msgs/Header header
string format
uint8[] data
{"=" * 80}
MSG: std_msgs/Header
builtin_interfaces/Time stamp
string frame_id
{"=" * 80}
MSG: builtin_interfaces/Time
int32 sec
uint32 nanosec
""".encode()
_CDR_START = struct.Struct("<4siII8sI")  # byte order, seconds, nanoseconds, "camera", length of the format's name


class Header(BaseModel, frozen=True):
    """Each segment repeats it, and so replays alone."""

    origin: Origin
    model_id: int
    settings: Settings
    lens: Lens | None


@dataclass(frozen=True, slots=True)
class Inputs:
    number: int  # counts the run's cycles, so a gap shows what the recorder lost
    picture: PictureFate
    robot: RobotState
    latency_s: float | None
    link: str


def pack_picture(encoded: bytes, time_ns: int) -> bytes:
    kind = b"png\0" if encoded.startswith(b"\x89PNG") else b"jpeg\0"
    start = _CDR_START.pack(b"\0\1\0\0", *divmod(time_ns, 10**9), len(b"camera\0"), b"camera", len(kind))
    return b"".join((start, kind, bytes(-len(kind) % 4), struct.pack("<I", len(encoded)), encoded))


def unpack_picture(message: bytes) -> bytes:
    length = _CDR_START.unpack_from(message)[-1]
    return message[_CDR_START.size + length + -length % 4 + 4 :]
