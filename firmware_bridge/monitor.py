"""Messages as a person, or a script, wants to read them."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from firmware_bridge.framing import Damaged
from firmware_bridge.messages import VERSION, ControllerMessage, DecisionMessage, Message, WrongVersion

Item = Message | WrongVersion | Damaged
_KINDS = {
    DecisionMessage: "decision",
    ControllerMessage: "controller",
    WrongVersion: "wrong_version",
    Damaged: "damaged",
}


class NewsFilter:
    """Tells a new decision from a repeat."""

    def __init__(self) -> None:
        self._last: DecisionMessage | None = None

    def __call__(self, message: DecisionMessage) -> bool:
        last, self._last = self._last, replace(message, sequence=0)
        return self._last != last


def read_capture(path: Path) -> Iterator[bytes]:
    """The raw bytes of a file, then a zero to end whatever was cut off."""
    with path.open("rb") as capture:
        yield from iter(lambda: capture.read(1 << 16), b"")
    yield b"\0"


def interleave(traffic: Iterable[tuple[bytes, bytes]]) -> Iterator[bytes]:
    """One stream from pairs of bytes sent and received. Only the latter can end in the middle of a frame."""
    unfinished = b""
    for sent, received in traffic:
        finished, zero, unfinished = (unfinished + received).rpartition(b"\0")
        yield finished + zero + sent


def kind_of(item: Item) -> str:
    return _KINDS[type(item)]


def to_json(item: Item) -> dict[str, Any]:
    return {"kind": kind_of(item), **({"hex": item.data.hex()} if isinstance(item, Damaged) else asdict(item))}


def describe(item: Item) -> str:
    if isinstance(item, Damaged):
        return f"damaged     {item.data[:60]!r}"  # escaped, so that noise cannot steer the terminal
    if isinstance(item, WrongVersion):
        return f"version {item.version}, where this release reads version {VERSION}"
    words = describe_decision(item) if isinstance(item, DecisionMessage) else _describe_controller(item)
    return f"{kind_of(item):<11} #{item.sequence} {words}"


def describe_decision(message: DecisionMessage) -> str:
    words = [f"{message.state}, {message.hint}, clear {message.clear_mm} mm, limit {message.max_speed_mm_s} mm/s"]
    words += [
        f"{entry.label} {entry.id} at {entry.range_mm} mm ({entry.confidence_percent}%, {entry.crossing})"
        for entry in message.obstacles
    ]
    remarks = {
        f"offers {message.offer_crossing} of {message.offer_id} over {message.offer_travel_mm} mm": message.offer_id,
        "insulator": message.insulator,
        message.health: message.health != "ok",
        "bench": not message.live,
        "uncalibrated": not message.calibrated,
        "hears no controller": not message.controller_id,
    }
    return "; ".join(words + [remark for remark, applies in remarks.items() if applies])


def _describe_controller(message: ControllerMessage) -> str:
    text = (
        f"at {message.odometry_mm} mm, {message.velocity_mm_s} mm/s; allows {message.allowed_mm_s} ({message.status})"
    )
    text += f"; crossing {message.crossing_id} {message.phase}" * (message.phase != "none")
    text += f"; releases {message.release_id}" * bool(message.release_id)
    return text + f"; rejected {message.rejected}" * bool(message.rejected)
