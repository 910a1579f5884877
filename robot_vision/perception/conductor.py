"""Finding our wire: the one that comes in from the picture's border, wide, and narrows toward the way ahead."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from robot_vision.features.windows import Planes, cut_windows
from robot_vision.perception.wedge import Wedge
from robot_vision.perception.wire_fit import fit_edges
from robot_vision.perception.wire_search import ROWS_A_SLICE, SLICE_PX, STEP_PX, find_edge_pairs

MAX_TILT_RAD = 0.2  # of the camera from the wire's direction, sway included
MAX_ROLL_RAD = 0.17
TAPERS = (0.018, 0.19)  # from a thin wire 0.35 m off to a thick one 0.1 m off
_MIN_EDGE_PX = 24.0
BEARINGS_RAD = tuple(math.radians(degrees) for degrees in (-90, 90, 0, 180, -45, -135, 45, 135))


@dataclass(frozen=True, slots=True)
class Mount:
    """How the wire should appear."""

    centre_px: tuple[float, float]
    focal_px: float
    bearing_rad: float | None = None
    taper: float | None = None


@dataclass(frozen=True, slots=True)
class Wire:
    wedge: Wedge
    edge_px: float  # length over which the fainter edge was found
    contrast: float  # grey levels across two pixels of an edge
    spread: float  # 1 for a crisp edge, toward 3 for a smeared one
    score: float


def find_wires(
    planes: Planes, mount: Mount, last: Wedge | None = None, bearings_rad: Sequence[float] = BEARINGS_RAD
) -> Iterator[Wire]:
    """Wedges that could be our wire, likeliest first. The search goes only as far as they are asked for.

    Without a known mount, the last frame's direction is searched, and then each of `bearings_rad`.
    """
    if mount.bearing_rad is not None:
        yield from _find_along(planes, mount, mount.bearing_rad, MAX_ROLL_RAD, last)
        return
    if last:
        yield from _find_along(planes, mount, last.bearing_rad, MAX_ROLL_RAD, last)
    wires = [
        wire for bearing_rad in bearings_rad for wire in _find_along(planes, mount, bearing_rad, math.pi / 8, None)
    ]
    yield from sorted(wires, key=lambda wire: -wire.score)


def _find_along(planes: Planes, mount: Mount, bearing_rad: float, roll_rad: float, last: Wedge | None) -> list[Wire]:
    (centre_x, centre_y), out_x, out_y = mount.centre_px, math.cos(bearing_rad), math.sin(bearing_rad)
    border_px, tilt_px = (
        Wedge(centre_x, centre_y, bearing_rad, 0).border_px(planes.shape) - 2,
        MAX_TILT_RAD * mount.focal_px,
    )
    expected_px = border_px - (
        Wedge(centre_x, centre_y, bearing_rad, 0).reach_px(last.apex_x_px, last.apex_y_px) if last else 0
    )
    if mount.taper:
        tapers, apex_px = (
            (0.85 * mount.taper, 1.15 * mount.taper),
            (border_px - tilt_px, border_px + tilt_px, expected_px),
        )
    else:
        tapers, apex_px = TAPERS, (border_px - tilt_px, 2.7 * border_px, expected_px)
    rows = max(4, int((border_px - 30) / SLICE_PX)) * ROWS_A_SLICE
    columns = 2 * int((tilt_px + border_px * (roll_rad / 2 + (mount.taper or 0.1))) / STEP_PX)
    place = np.array([[centre_x, centre_y, bearing_rad, 1, 1, 0]], float)
    layout = (place, (columns, rows), 1, STEP_PX, border_px - rows * STEP_PX / 2, False)
    bands = cut_windows(planes.grey, 0, *layout), cut_windows(planes.tint, 1, *layout)
    origin, axes = (centre_x + out_x * border_px, centre_y + out_y * border_px), (-out_x, -out_y, -out_y, out_x)
    pairs = find_edge_pairs(*bands, roll_rad + tapers[1], tapers, apex_px)
    wires: list[Wire] = []
    tried: list[tuple[float, float]] = []
    for score, centre_px, half_px, lean, taper, length_px in pairs.tolist():
        if len(tried) == 4 or score < (0.6 * pairs[0, 0] if wires else 2):
            break
        if any(abs(centre_px - centre) + abs(half_px - half) < 2.5 for centre, half in tried):
            continue
        tried.append((centre_px, half_px))
        guess = np.array([centre_px, half_px, lean, taper])
        line, left_px, right_px, contrast, spread = fit_edges(
            (planes.grey[0], planes.tint[0]), origin, axes, guess, length_px, mount.taper or 0.0
        )
        centre_px, half_px, lean, taper = line.tolist()
        if min(left_px, right_px) < _MIN_EDGE_PX or not tapers[0] <= taper <= tapers[1] * 1.1:
            continue
        inward_px = half_px / taper
        aside_px = centre_px + lean * inward_px
        if not apex_px[0] <= inward_px <= apex_px[1] or abs(aside_px) > tilt_px * max(1, inward_px / border_px):
            continue
        apex_x, apex_y = (origin[i] + axes[i] * inward_px + axes[i + 2] * aside_px for i in (0, 1))
        wedge = Wedge(apex_x, apex_y, bearing_rad - math.atan(lean), taper / (1 + lean * lean))
        score = 0.5 * score + (left_px + right_px + 2 * min(left_px, right_px)) / 40
        if mount.taper:
            score /= 1 + (4 * (wedge.taper / mount.taper - 1)) ** 2
        if last:
            score *= 1 + 0.25 * math.exp(-math.hypot(apex_x - last.apex_x_px, apex_y - last.apex_y_px) / 20)
        wires.append(Wire(wedge, min(left_px, right_px), contrast, spread, score))
    return sorted(wires, key=lambda wire: -wire.score)
