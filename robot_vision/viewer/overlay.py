"""A decision drawn over its picture: for annotated videos, the live view and the report."""

import cv2
import numpy as np

from robot_vision.guidance.decision import Box, Decision, Obstacle
from robot_vision.perception.places import shared_area
from robot_vision.viewer.painter import Painter
from robot_vision.viewer.palette import HINT_COLOURS, INK, INSULATOR, MUTED, PAPER, STATE_COLOURS, Colour
from robot_vision.viewer.wording import metres, spoken

LAYOUT_PX = (640, 480)  # lengths below suit this size, and grow with the picture
BAR_PX = 30
MARGIN_PX = 6
MAX_REMEMBERED = 4

_Tag = tuple[str, Colour, Box]


def draw(
    pixels: np.ndarray, decision: Decision, *, captions: bool = True, max_side_px: int | None = None
) -> np.ndarray:
    """A new BGR picture with the bare wire, the boxes and, with `captions`, the decision in words."""
    small = shrink(pixels, max_side_px)
    zoom = small.shape[1] / pixels.shape[1]
    canvas = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR) if small.ndim == 2 else small.copy()
    height, width = canvas.shape[:2]
    painter = Painter(canvas, unit_px=max(0.7, min(width / LAYOUT_PX[0], height / LAYOUT_PX[1])))

    if len(decision.wire) >= 3:
        painter.area(np.array(decision.wire) * zoom / painter.unit_px, STATE_COLOURS["clear"])
    tags = _tags(decision, zoom / painter.unit_px)
    for _, colour, box in reversed(tags):
        painter.outline(box, colour)
    _place_tags(painter, tags, inset=BAR_PX if captions else 0)
    if captions:
        _caption(painter, decision)
    return canvas


def shrink(pixels: np.ndarray, max_side_px: int | None) -> np.ndarray:
    """The picture itself, or a smaller copy if its longer side is over the limit."""
    height, width = pixels.shape[:2]
    if max_side_px is None or max(height, width) <= max_side_px:
        return pixels
    zoom = max_side_px / max(height, width)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _tags(decision: Decision, zoom: float) -> list[_Tag]:
    """What is boxed, most urgent first. A remembered obstacle has no box: where it was last seen would mislead."""
    tags = [
        (_obstacle_text(obstacle), _obstacle_colour(obstacle), obstacle.box)
        for obstacle in decision.obstacles
        if obstacle.in_view
    ]
    if decision.insulator and decision.insulator_box:
        tags.append((f"insulator {decision.insulator_confidence:.0%}", INSULATOR, decision.insulator_box))
    return [(text, colour, (x0 * zoom, y0 * zoom, x1 * zoom, y1 * zoom)) for text, colour, (x0, y0, x1, y1) in tags]


def _obstacle_text(obstacle: Obstacle) -> str:
    return f"{spoken(obstacle.label)} {metres(obstacle.range_mm)}"


def _obstacle_colour(obstacle: Obstacle) -> Colour:
    return HINT_COLOURS["stop"] if obstacle.crossing == "hold" else STATE_COLOURS["obstacle"]


def _place_tags(painter: Painter, tags: list[_Tag], inset: float) -> None:
    """Put each name beside its box, where it hides least of the boxes and of the other names."""
    taken = [box for _, _, box in tags]
    for text, colour, (x0, y0, x1, y1) in tags:
        width, height = painter.chip_size(text)
        left, right = x0 - MARGIN_PX - width, x1 + MARGIN_PX
        spots = [(right, y0), (left, y0), (right, y1 - height), (left, y1 - height)]
        spots += [(x0, y1 + MARGIN_PX), (x0, y0 - MARGIN_PX - height)]
        choices = []
        for x, y in spots:
            x = max(0, min(x, painter.width - width))
            y = max(inset, min(y, painter.height - inset - height))
            choices.append((x, y, x + width, y + height))
        best = min(choices, key=lambda choice: sum(shared_area(choice, other) for other in taken))
        painter.chip(text, best[0], best[1], colour, INK)
        taken.append(best)


def _caption(painter: Painter, decision: Decision) -> None:
    width, height = painter.width, painter.height
    chip_height = painter.chip_size("")[1]
    top = (BAR_PX - chip_height) / 2
    bottom = height - BAR_PX + top
    painter.shade((0, 0, width, BAR_PX))
    painter.shade((0, height - BAR_PX, width, height))

    hint = decision.hint.upper()
    hint_x = width - MARGIN_PX - painter.chip_size(hint)[0]
    painter.chip(hint, hint_x, top, HINT_COLOURS[decision.hint], INK)
    limit = f"limit {decision.max_speed_mm_s / 1000:.2f} m/s"
    limit_x = hint_x - painter.chip_size(limit)[0]
    painter.chip(limit, limit_x, top, None, PAPER)
    x = painter.chip(decision.state.upper(), MARGIN_PX, top, STATE_COLOURS[decision.state], INK)
    seen = spoken(decision.health) if decision.state == "blind" else f"bare wire {metres(decision.clear_mm)}"
    painter.chip("" if seen == "ok" else seen, x, top, None, PAPER, max_width=limit_x - x)

    stamp = f"{'' if decision.calibrated else 'uncalibrated   '}{decision.time_s:.1f} s"
    stamp_x = width - painter.chip_size(stamp)[0]
    painter.chip(stamp, stamp_x, bottom, None, MUTED if decision.calibrated else STATE_COLOURS["obstacle"])
    painter.chip(spoken(decision.reason), 0, bottom, None, PAPER, max_width=stamp_x)

    remembered = [obstacle for obstacle in decision.obstacles if not obstacle.in_view]
    for row, obstacle in enumerate(remembered[:MAX_REMEMBERED]):
        y = BAR_PX + MARGIN_PX + row * (chip_height + 2)
        painter.chip(f"{_obstacle_text(obstacle)}, out of view", MARGIN_PX, y, INK, _obstacle_colour(obstacle))
