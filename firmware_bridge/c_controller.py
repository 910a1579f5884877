"""The C client, compiled for this machine, behind the same interface as the reference controller."""

import ctypes
import os
import re
import shlex
import subprocess
import tempfile
from ctypes import POINTER, c_bool, c_char_p, c_int16, c_int32, c_size_t, c_uint8, c_uint16, c_uint32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, get_args

from firmware_bridge.errors import BridgeError
from firmware_bridge.framing import MAX_PAYLOAD, OVERHEAD
from firmware_bridge.layout import I16, Choice, Integer, Slots, layout_of
from firmware_bridge.messages import DecisionMessage, Phase, Status
from firmware_bridge.start_id import new_start_id

C_FOLDER = Path(__file__).with_name("c")
STRICT_FLAGS = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror")
_UP_TO_A_ZERO = re.compile(rb"[^\0]+\0*|\0+")
_SIZE_PROBE = '#include "rv_client.h"\nconst size_t rv_client_size = sizeof(rv_client);\n'


class CController:
    """A Controller. `sources` is the folder of the library; the first use of each compiles it, with $CC or cc."""

    def __init__(
        self,
        start_id: int | None = None,
        *,
        accept_bench: bool = False,
        accept_uncalibrated: bool = False,
        sources: Path = C_FOLDER,
    ) -> None:
        self._c = _load(sources)
        self._client = ctypes.create_string_buffer(c_size_t.in_dll(self._c, "rv_client_size").value)
        self._frame = ctypes.create_string_buffer(MAX_PAYLOAD + OVERHEAD)
        self.decision: DecisionMessage | None = None
        options = accept_bench | accept_uncalibrated << 1
        self._c.rv_init(self._client, new_start_id() if start_id is None else start_id, options)

    @property
    def status(self) -> Status:
        return get_args(Status)[self._c.rv_status(self._client)]

    @property
    def phase(self) -> Phase:
        return get_args(Phase)[self._c.rv_phase(self._client)]

    @property
    def rejected(self) -> int:
        return self._c.rv_rejected(self._client)

    def feed(self, data: bytes, now_ms: int) -> list[DecisionMessage]:
        accepted = []
        for piece in _UP_TO_A_ZERO.findall(data):  # a frame at a time, since the client keeps only the newest
            if self._c.rv_feed(self._client, piece, len(piece), now_ms):
                self.decision = _to_python(DecisionMessage, self._c.rv_decision(self._client).contents)
                accepted.append(self.decision)
        return accepted

    def allowed_speed(self, now_ms: int, odometry_mm: int) -> int:
        return self._c.rv_allowed_speed(self._client, now_ms, odometry_mm)

    def report(self, now_ms: int, odometry_mm: int, speed_mm_s: int) -> bytes:
        size = self._c.rv_report(self._client, now_ms, odometry_mm, I16.clamp(speed_mm_s), self._frame)
        return self._frame.raw[:size]

    def acknowledge(self, obstacle_id: int, now_ms: int, odometry_mm: int) -> bool:
        return self._c.rv_acknowledge(self._client, obstacle_id, now_ms, odometry_mm)

    def finish(self, now_ms: int) -> None:
        self._c.rv_finish(self._client, now_ms)

    def release(self, obstacle_id: int) -> bool:
        return self._c.rv_release(self._client, obstacle_id)

    def bookmark(self) -> None:
        self._c.rv_bookmark(self._client)


@cache
def _load(sources: Path) -> ctypes.CDLL:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    with tempfile.TemporaryDirectory() as scratch:
        output = str(Path(scratch, "rv_client.so"))
        command = [*compiler, *STRICT_FLAGS, "-O2", "-shared", "-fPIC", f"-I{sources}", "-o", output]
        command += [*map(str, sorted(sources.glob("*.c"))), "-x", "c", "-"]
        try:
            subprocess.run(command, input=_SIZE_PROBE, text=True, capture_output=True, check=True)
        except FileNotFoundError as error:
            raise BridgeError(f"the C client needs a compiler, and there is no {compiler[0]}") from error
        except subprocess.CalledProcessError as error:
            raise BridgeError(f"the C client does not compile:\n{error.stderr}") from error
        library = ctypes.CDLL(output)
    # ctypes cuts integers to their width, which is the wrap that a real clock or odometer has.
    signatures: dict[str, tuple[Any, ...]] = {
        "rv_init": (None, c_uint32, c_uint8),
        "rv_feed": (c_bool, c_char_p, c_size_t, c_uint32),
        "rv_allowed_speed": (c_uint16, c_uint32, c_int32),
        "rv_report": (c_uint8, c_uint32, c_int32, c_int16, c_void_p),
        "rv_acknowledge": (c_bool, c_uint16, c_uint32, c_int32),
        "rv_finish": (None, c_uint32),
        "rv_release": (c_bool, c_uint16),
        "rv_bookmark": (None,),
        "rv_decision": (POINTER(_structure(DecisionMessage)),),
        "rv_status": (c_uint8,),
        "rv_phase": (c_uint8,),
        "rv_rejected": (c_uint16,),
    }
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, [c_void_p, *arguments]
    return library


def _structure(record: type) -> Any:
    members: list[tuple[str, Any]] = []
    for field in layout_of(record).fields:
        wire = field.wire
        if isinstance(wire, Slots):
            members += [(f"{field.name}_count", c_uint8), (field.name, _structure(wire.record) * wire.capacity)]
        elif isinstance(wire, Integer):
            members.append((field.name, getattr(ctypes, f"c_{'u' * (not wire.signed)}int{8 * wire.size}")))
        else:
            members.append((field.name, c_uint8))
    return type(record.__name__, (ctypes.Structure,), {"_fields_": members})


def _to_python(record: type, structure: Any) -> Any:
    values = []
    for field in layout_of(record).fields:
        wire, value = field.wire, getattr(structure, field.name)
        if isinstance(wire, Slots):
            value = tuple(_to_python(wire.record, slot) for slot in value[: getattr(structure, f"{field.name}_count")])
        values.append(wire.values[value] if isinstance(wire, Choice) else value)
    return record(*values)
