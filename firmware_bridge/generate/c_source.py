"""The C structs, and the functions that check, unpack and pack them."""

import re
from collections.abc import Iterator

from firmware_bridge import framing, messages
from firmware_bridge.layout import FLAG, Choice, Field, Integer, Slots, layout_of
from firmware_bridge.messages import HEADER_SIZE, KINDS, ControllerMessage, DecisionMessage, ObstacleEntry

NOTICE = "/* Written by `python -m firmware_bridge.generate` from messages.py. Do not edit. */"
RECORDS: tuple[type, ...] = (ObstacleEntry, DecisionMessage, ControllerMessage)
_CHECK = "bool rv_is_decision_message(const uint8_t *payload, uint8_t size)"
_UNPACK = "void rv_unpack_decision_message(const uint8_t *payload, rv_decision_message *message)"
_PACK = "void rv_pack_controller_message(uint8_t *payload, const rv_controller_message *message)"


def c_name(record: type) -> str:
    return "rv" + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", record.__name__)


def short_name(wire: Integer) -> str:
    return f"{'i' if wire.signed else 'u'}{8 * wire.size}"


def choices() -> list[Choice]:
    wires = (field.wire for record in RECORDS for field in layout_of(record).fields)
    return list(dict.fromkeys(wire for wire in wires if isinstance(wire, Choice) and wire != FLAG))


def header() -> str:
    offsets = {field.name: HEADER_SIZE + field.offset for field in layout_of(DecisionMessage).fields}
    constants = {
        **{name: getattr(messages, name) for name in ("VERSION", "BAUD", "PERIOD_MS", "SILENCE_MS", "MAX_OBSTACLES")},
        "MAX_PAYLOAD": framing.MAX_PAYLOAD,
        "FRAME_OVERHEAD": framing.OVERHEAD,
        "START_ID_OFFSET": offsets["start_id"],
        "SEQUENCE_OFFSET": offsets["sequence"],
    }
    lines = [NOTICE, "#ifndef RV_MESSAGES_H", "#define RV_MESSAGES_H", "", "#include <stdbool.h>", ""]
    lines += ['#include "rv_bytes.h"', "", "#ifdef __cplusplus", 'extern "C" {', "#endif", ""]
    lines += [f"#define RV_{name} {value}u" for name, value in constants.items()]
    for record, kind in KINDS.items():
        lines.append(f"#define {c_name(record).upper()}_KIND {kind}u")
        lines.append(f"#define {c_name(record).upper()}_SIZE {HEADER_SIZE + layout_of(record).size}u")
    for wire in choices():
        names = [f"    RV_{wire.name}_{value} = {code}".upper() for code, value in enumerate(wire.values)]
        lines += ["", "enum {", ",\n".join(names), "};"]
    for record in RECORDS:
        members = (line for field in layout_of(record).fields for line in _members(field))
        lines += ["", "typedef struct {", *members, f"}} {c_name(record)};"]
    lines += ["", "/* For rv_client.c. Unpack only a payload that has passed the check. */"]
    lines += [f"{_CHECK};", f"{_UNPACK};", f"{_PACK};", "", "#ifdef __cplusplus", "}", "#endif", "", "#endif", ""]
    return "\n".join(lines)


def source() -> str:
    checks = ["size == RV_DECISION_MESSAGE_SIZE", "payload[1] == RV_DECISION_MESSAGE_KIND"]
    reads, writes = [], ["payload[0] = RV_VERSION;", "payload[1] = RV_CONTROLLER_MESSAGE_KIND;"]
    for member, wire, at in _scalars(DecisionMessage, "message->", HEADER_SIZE):
        if isinstance(wire, Choice):
            checks.append(f"payload[{at}] < {len(wire.values)}")
        if isinstance(wire, Integer) and wire.size > 1:
            reads.append(f"{member} = rv_get_{short_name(wire)}(payload + {at});")
        else:
            reads.append(f"{member} = payload[{at}]{' != 0' * (wire == FLAG)};")
    for member, wire, at in _scalars(ControllerMessage, "message->", HEADER_SIZE):
        if isinstance(wire, Integer) and wire.size > 1:
            bits = 8 * wire.size
            writes.append(f"rv_put_u{bits}(payload + {at}, {f'(uint{bits}_t)' * wire.signed}{member});")
        else:
            writes.append(f"payload[{at}] = {member};")
    bodies = {_CHECK: ["return " + " &&\n           ".join(checks) + ";"], _UNPACK: reads, _PACK: writes}
    lines = [NOTICE, '#include "rv_messages.h"', ""]
    for signature, body in bodies.items():
        lines += [signature, "{", *(f"    {line}" for line in body), "}", ""]
    return "\n".join(lines)


def _members(field: Field) -> Iterator[str]:
    wire = field.wire
    if isinstance(wire, Slots):
        yield f"    uint8_t {field.name}_count;"
        yield f"    {c_name(wire.record)} {field.name}[{wire.capacity}]; /* {field.meaning} */"
    elif isinstance(wire, Integer):
        yield f"    {'u' * (not wire.signed)}int{8 * wire.size}_t {field.name}; /* {field.meaning} */"
    elif wire == FLAG:
        yield f"    bool {field.name}; /* {field.meaning} */"
    else:
        yield f"    uint8_t {field.name}; /* RV_{wire.name.upper()}_*. {field.meaning} */"


def _scalars(record: type, prefix: str, start: int) -> Iterator[tuple[str, Integer | Choice, int]]:
    """Each C member with its wire type and offset, arrays unrolled."""
    for field in layout_of(record).fields:
        wire, at = field.wire, start + field.offset
        if isinstance(wire, Slots):
            yield f"{prefix}{field.name}_count", Choice("count", tuple(range(wire.capacity + 1))), at
            for index in range(wire.capacity):
                slot_at = at + 1 + index * layout_of(wire.record).size
                yield from _scalars(wire.record, f"{prefix}{field.name}[{index}].", slot_at)
        else:
            yield prefix + field.name, wire, at
