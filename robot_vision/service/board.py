"""The board's heat and power supply, and what they do to the speed limit."""

from dataclasses import dataclass
from pathlib import Path

HOT_C = 80.0  # a Pi starts to slow its cores here
VERY_HOT_C = 85.0
COOLED_BY_C = 3.0  # keeps the limit from flickering
_LOW_VOLTAGE, _SLOWED = 0b0001, 0b1110  # the firmware's present flags; higher bits are history


@dataclass(frozen=True)
class Board:
    temperature_c: float | None = None
    speed_share: float = 1.0  # of the speed that the picture allows
    trouble: str = ""


def read_board(before: Board | None = None, root: Path = Path("/")) -> Board:
    """The measured age of a picture shows a slow board only afterwards. These signs come first."""
    millidegrees = _number(root, "sys/class/thermal/thermal_zone0/temp", 10)
    temperature_c = None if millidegrees is None else millidegrees / 1000
    flags = _number(root, "sys/devices/platform/soc*/*firmware/get_throttled", 16) or 0
    for limit_c, share in ((VERY_HOT_C, 0.25), (HOT_C, 0.5)):
        was_over = before is not None and before.speed_share <= share and "hot" in before.trouble
        if temperature_c is not None and temperature_c >= limit_c - (COOLED_BY_C if was_over else 0):
            return Board(temperature_c, share, "the board is very hot" if share < 0.5 else "the board is hot")
    if flags & _LOW_VOLTAGE:
        return Board(temperature_c, 0.5, "the supply voltage is low")
    if flags & _SLOWED:
        return Board(temperature_c, 0.5, "the board is throttled")
    return Board(temperature_c)


def _number(root: Path, pattern: str, base: int) -> int | None:
    try:
        return int(next(root.glob(pattern)).read_text(), base)
    except (StopIteration, OSError, ValueError):  # not a Pi
        return None
