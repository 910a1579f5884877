"""Ground truth: what was really on the wire in each frame."""

from dataclasses import dataclass
from pathlib import Path

from robot_vision.errors import InputError
from robot_vision.guidance.decision import Box
from robot_vision.tables import Row, identifier, read_table

BARE = "none"
_HEADINGS = {"class": "label", "distance_mm": "range_mm", "frame_number": "frame", "frame_index": "frame"}
_LABELS = {"bare": BARE, "clear": BARE, "foreign": "unknown"}


@dataclass(frozen=True, slots=True)
class Truth:
    label: str  # of the nearest thing on the wire, or BARE
    range_mm: float | None = None
    box: Box | None = None
    insulator: bool | None = None


def read_truth(path: Path) -> dict[int, Truth]:
    """By frame number, in rising order. Frames with no row are not scored."""
    truths: dict[int, Truth] = {}
    # range_mm must be named even if it stays empty: under another heading it would be passed over unnoticed.
    for row in read_table(path, ("frame", "label", "range_mm"), _HEADINGS):
        frame = row.number("frame")
        if frame is None or frame < 0 or not frame.is_integer():
            raise row.error(f"frame must be a whole number from 0, not {row.text('frame')!r}")
        if int(frame) in truths:
            raise row.error(f"frame {int(frame)} has a row already; give only the nearest thing on the wire")
        truths[int(frame)] = _truth(row)
    if not truths:
        raise InputError(f"{path} has no rows")
    return dict(sorted(truths.items()))


def _truth(row: Row) -> Truth:
    label, range_mm = identifier(row.text("label")), row.number("range_mm")
    if not label:
        raise row.error(f"the label is empty; for bare wire, write {BARE}")
    label = _LABELS.get(label, label)
    if label == BARE:
        return Truth(BARE, insulator=row.flag("insulator"))
    if range_mm is not None and range_mm <= 0:
        raise row.error(f"range_mm must be above 0, not {row.text('range_mm')!r}")
    x0, y0, x1, y1 = corners = [row.number(name) for name in ("x0", "y0", "x1", "y1")]
    if corners == [None] * 4:
        return Truth(label, range_mm, None, row.flag("insulator"))
    if x0 is None or y0 is None or x1 is None or y1 is None or x1 < x0 or y1 < y0:
        raise row.error("a box needs all of x0, y0 (top left) and x1, y1 (bottom right)")
    return Truth(label, range_mm, (x0, y0, x1, y1), row.flag("insulator"))
