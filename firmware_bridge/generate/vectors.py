"""The golden vectors: one conversation with a controller, for any implementation to repeat byte for byte.

The expected answers are written here. Only the bytes of the reports come from the reference controller.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, get_args

from firmware_bridge.controller import Controller, ReferenceController
from firmware_bridge.framing import encode, frame
from firmware_bridge.generate.c_source import NOTICE
from firmware_bridge.layout import I32, U32, Choice, Slots, layout_of
from firmware_bridge.messages import VERSION, DecisionMessage, ObstacleEntry, Status, pack

Call = Literal["nothing", "acknowledge", "finish", "release", "bookmark"]
START_ID = 0xC0FFEE01
# Both wrap during the conversation, and so does the sequence.
_CLOCK_ZERO_MS = U32.highest - 250
_ODOMETRY_ZERO_MM = I32.highest - 100


@dataclass(frozen=True)
class Vector:
    """Feed `receive`, make the call, ask for the allowed speed, and then for a report."""

    about: str
    now_ms: int
    odometry_mm: int
    speed_mm_s: int
    receive: bytes
    accepted: DecisionMessage | None
    call: Call
    call_id: int
    allowed_mm_s: int
    status: Status
    report: bytes = b""

    def run(self, controller: Controller) -> "Vector":
        """The same step, with this controller's answers."""
        accepted = controller.feed(self.receive, self.now_ms)
        if self.call == "acknowledge":
            controller.acknowledge(self.call_id, self.now_ms, self.odometry_mm)
        elif self.call == "finish":
            controller.finish(self.now_ms)
        elif self.call == "release":
            controller.release(self.call_id)
        elif self.call == "bookmark":
            controller.bookmark()
        return replace(
            self,
            accepted=accepted[-1] if accepted else None,
            allowed_mm_s=controller.allowed_speed(self.now_ms, self.odometry_mm),
            status=controller.status,
            report=controller.report(self.now_ms, self.odometry_mm, self.speed_mm_s),
        )


class _Script:
    def __init__(self) -> None:
        self.vectors: list[Vector] = []
        self.ms = self.mm = self.speed_mm_s = 0
        self.base = DecisionMessage(
            start_id=0x5EED0001, sequence=U32.highest - 3, controller_id=START_ID, valid_ms=300, model_id=0xA1B2C3D4,
            live=True, calibrated=True, health="ok", state="clear", hint="proceed", clear_mm=2000,
            lens_to_wheel_mm=120, max_speed_mm_s=800,
        )  # fmt: skip
        self._reference = ReferenceController(START_ID)

    def message(self, age_ms: int = 20, **changes: Any) -> DecisionMessage:
        self.ms += 50
        self.base = replace(self.base, sequence=U32.wrap(self.base.sequence + 1), frame=self.base.frame + 1)
        picture_ms, at_mm = U32.wrap(_CLOCK_ZERO_MS + self.ms - age_ms), I32.wrap(_ODOMETRY_ZERO_MM + self.mm)
        return replace(self.base, picture_ms=picture_ms, picture_odometry_mm=at_mm, **changes)

    def step(
        self,
        about: str,
        receive: DecisionMessage | bytes,
        status: Status,
        allowed_mm_s: int = 0,
        call: Call = "nothing",
        call_id: int = 0,
    ) -> None:
        data, accepted = (receive, None) if isinstance(receive, bytes) else (encode(receive), receive)
        now_ms, odometry_mm = U32.wrap(_CLOCK_ZERO_MS + self.ms), I32.wrap(_ODOMETRY_ZERO_MM + self.mm)
        vector = Vector(
            about, now_ms, odometry_mm, self.speed_mm_s, data, accepted, call, call_id, allowed_mm_s, status
        )
        self.vectors.append(replace(vector, report=vector.run(self._reference).report))


def vectors() -> list[Vector]:
    script = _Script()
    step, message = script.step, script.message
    step("power-up", b"", "no_vision")
    step("boot text", b"Booting Linux\r\nlogin: ", "no_vision")
    step("vision has not heard us", message(controller_id=0), "unpaired")
    step("bare wire", earlier := message(), "go", 800)
    script.speed_mm_s = 790
    step("one flipped bit", encode(message(max_speed_mm_s=900)).replace(b"\x84\x03", b"\x84\x07"), "go", 800)
    step("stop, as the sequence wraps", message(hint="stop", max_speed_mm_s=0), "told_to_stop")
    step("replayed", encode(earlier), "told_to_stop")
    step("blind", message(state="blind", health="glare"), "told_to_stop")
    step("bench", message(live=False), "bench")
    step("uncalibrated", message(calibrated=False), "uncalibrated")
    step("delayed", message(age_ms=300), "stale")
    step("from the future", message(age_ms=-1), "stale")
    step("another version", frame(bytes([VERSION + 1]) + pack(message())[1:]), "wrong_version")
    step("too short", frame(pack(message())[:-1]), "wrong_version")
    step("the lens leads the wheel", message(lens_to_wheel_mm=-80), "go", 800)
    script.mm += 1999
    step("the last millimetre", b"", "go", 800, "bookmark")
    script.mm += 1
    step("the clear distance is used up", b"", "clear_used_up")
    script.ms, script.speed_mm_s = script.ms + 200, -60
    step("silence, while reversing", b"", "silent")
    script.speed_mm_s = 0
    obstacles = (
        ObstacleEntry(65535, "unknown", 40, 420, "hold"),
        ObstacleEntry(1, "damper", 97, 1100, "step_over"),
        ObstacleEntry(2, "tension_clamp", 100, 2300, "dead_end"),
    )
    script.base = replace(script.base, state="obstacle", insulator=True, max_speed_mm_s=0, obstacles=obstacles)
    step("an operator releases a hold", message(hint="stop"), "told_to_stop", 0, "release", 65535)
    offer: dict[str, Any] = {"hint": "cross", "offer_id": 65535, "offer_speed_mm_s": 150, "offer_travel_mm": 600}
    step("the wrong id", message(**offer), "told_to_stop", 0, "acknowledge", 1)
    step("the id on offer", message(**offer), "crossing", 150, "acknowledge", 65535)
    script.mm += 599
    step("the picture swings", message(state="blind", health="no_wire", **offer), "crossing", 150)
    step("vision takes the offer back", message(hint="stop"), "offer_withdrawn")
    script.mm += 1
    step("the travel is used up", message(**offer), "travel_used_up")
    step("done", b"", "old_picture", 0, "finish")
    step("the same offer again", message(**offer), "told_to_stop", 0, "acknowledge", 65535)
    step("a fresh picture", message(hint="slow", max_speed_mm_s=300), "go", 300)
    script.base = replace(script.base, start_id=0x5EED0002, sequence=0, max_speed_mm_s=500)
    step("vision has restarted", message(), "old_picture")
    step("its next picture", message(), "go", 500)
    return script.vectors


def as_json() -> str:
    steps = ",\n".join(json.dumps(asdict(vector), default=bytes.hex) for vector in vectors())
    return f'{{"version": {VERSION}, "start_id": {START_ID}, "steps": [\n{steps}\n]}}\n'


def as_c_header() -> str:
    steps = vectors()
    calls = ", ".join(f"RV_CALL_{call.upper()}" for call in get_args(Call))
    rows = "\n".join(line for vector in steps for line in _c_row(vector))
    return f"""{NOTICE}
/* For each step: feed `receive`, make the call, ask for the allowed speed, and then for a report. */
#ifndef RV_VECTORS_H
#define RV_VECTORS_H

#include "rv_client.h"

#ifndef RV_VECTOR_STORAGE
#define RV_VECTOR_STORAGE /* PROGMEM on an AVR */
#endif

#define RV_VECTOR_START_ID 0x{START_ID:08X}u
#define RV_VECTOR_COUNT {len(steps)}u

enum {{ {calls} }};

typedef struct {{
    uint32_t now_ms;
    int32_t odometry_mm;
    int16_t speed_mm_s;
    uint8_t call;
    uint16_t call_id;
    uint16_t allowed_mm_s;
    uint8_t status;
    uint8_t receive_size;
    uint8_t receive[{max(len(vector.receive) for vector in steps)}];
    bool accepted;
    rv_decision_message decision; /* if accepted */
    uint8_t report_size;
    uint8_t report[RV_REPORT_SIZE];
}} rv_vector;

static const rv_vector rv_vectors[RV_VECTOR_COUNT] RV_VECTOR_STORAGE = {{
{rows}
}};

#endif
"""


def _c_row(vector: Vector) -> Iterator[str]:
    yield f"    /* {vector.about} */"
    yield (
        f"    {{{vector.now_ms}u, {vector.odometry_mm}, {vector.speed_mm_s}, RV_CALL_{vector.call.upper()}, "
        f"{vector.call_id}u, {vector.allowed_mm_s}, RV_STATUS_{vector.status.upper()},"
    )
    yield f"     {_c_bytes(vector.receive)},"
    yield f"     {str(bool(vector.accepted)).lower()}, {_c_record(vector.accepted or DecisionMessage())},"
    yield f"     {_c_bytes(vector.report)}}},"


def _c_bytes(data: bytes) -> str:
    return f"{len(data)}, {{{','.join(map(str, data)) or 0}}}"


def _c_record(record: Any) -> str:
    values = []
    for field in layout_of(record.__class__).fields:
        wire, value = field.wire, getattr(record, field.name)
        if isinstance(wire, Slots):
            slots = (*value, *[ObstacleEntry(0)] * (wire.capacity - len(value)))
            values += [str(len(value)), f"{{{', '.join(map(_c_record, slots))}}}"]
        else:
            values.append(
                str(wire.values.index(value)) if isinstance(wire, Choice) else f"{value}{'u' * (not wire.signed)}"
            )
    return f"{{{', '.join(values)}}}"
