"""The byte tables of docs/protocol.md."""

import re
from collections.abc import Iterator

from firmware_bridge.framing import OVERHEAD
from firmware_bridge.generate.c_source import choices, short_name
from firmware_bridge.layout import Choice, Integer, layout_of
from firmware_bridge.messages import HEADER_SIZE, KINDS, VERSION, ControllerMessage, DecisionMessage, ObstacleEntry

_BLOCK = re.compile(r"(?<=<!-- generated from messages.py -->\n).*?(?=<!-- end of generated -->)", re.DOTALL)
_TITLES: dict[type, str] = {
    DecisionMessage: "Decision message, to the controller",
    ObstacleEntry: "Obstacle slot",
    ControllerMessage: "Controller message, to vision",
}


def with_tables(page: str) -> str:
    lines = [line for record in _TITLES for line in _table(record)]
    lines += ["### Codes", "", "| Type | Codes |", "|---|---|", "| flag | 0 no, 1 yes |"]
    for wire in choices():
        lines.append(f"| {wire.name} | {', '.join(f'{code} `{value}`' for code, value in enumerate(wire.values))} |")
    page, count = _BLOCK.subn(lambda _: "\n".join(lines) + "\n", page)
    if count != 1:
        raise ValueError("the page must have one pair of markers round its generated tables")
    return page


def _table(record: type) -> Iterator[str]:
    layout, start = layout_of(record), HEADER_SIZE * (record in KINDS)
    size = start + layout.size
    yield from (f"### {_TITLES[record]}", "", f"{size} bytes{f', {size + OVERHEAD} on the line' * bool(start)}.", "")
    yield from ("| Offset | Type | Field | Meaning |", "|---|---|---|---|")
    if start:
        yield from (f"| 0 | u8 | version | {VERSION} |", f"| 1 | u8 | kind | {KINDS[record]} |")
    for field in layout.fields:
        wire = field.wire
        if isinstance(wire, Integer):
            kind = short_name(wire)
        else:
            kind = wire.name if isinstance(wire, Choice) else f"u8 count, then {wire.capacity} slots"
        yield f"| {start + field.offset} | {kind} | `{field.name}` | {field.meaning} |"
    yield ""
