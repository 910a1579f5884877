"""The colours of the overlay and of both web pages. A word always goes with them, for colour-blind readers."""

Colour = tuple[int, int, int]  # blue, green, red

INK: Colour = (32, 24, 16)
PAPER: Colour = (255, 255, 255)
MUTED: Colour = (216, 208, 200)
INSULATOR: Colour = (255, 168, 208)
RUST: Colour = (255, 240, 0)  # cyan, which stands out on brown

_GREEN: Colour = (151, 220, 61)
_AMBER: Colour = (61, 194, 255)
_RED: Colour = (107, 107, 255)
_BLUE: Colour = (255, 190, 92)

STATE_COLOURS = {"clear": _GREEN, "obstacle": _AMBER, "blind": _RED}
HINT_COLOURS = {"proceed": _GREEN, "slow": _AMBER, "stop": _RED, "cross": _BLUE}
