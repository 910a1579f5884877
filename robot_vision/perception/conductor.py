"""Finding our wire: the one that comes in from the picture's border, wide, and narrows toward the way ahead."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from robot_vision.features.windows import Planes, cut_windows
from robot_vision.perception.wedge import Wedge
from robot_vision.perception.wire_fit import fit_edges
from robot_vision.perception.wire_search import ROWS_A_SLICE, SLICE_PX, STEP_PX, find_edge_pairs, surprise

MAX_TILT_RAD = 0.2  # of the camera from the wire's direction, sway included
MAX_ROLL_RAD = 0.17
TAPERS = (0.018, 0.19)  # from a thin wire 0.35 m off to a thick one 0.1 m off
_MIN_EDGE_PX = 24.0
_SWAY_PX = 25.0
_FITS_TRIED = 4
_RIVAL_SHARE = 0.8
_MAX_SLICES = 45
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

    It starts round the last frame's wedge, and goes on along the mount's direction or else each of `bearings_rad`.
    """
    tilt_px = MAX_TILT_RAD * mount.focal_px
    known_rad = mount.bearing_rad
    if last:
        start = Wedge(last.apex_x_px, last.apex_y_px, last.bearing_rad if known_rad is None else known_rad, last.taper)
        for wire in islice(_find_along(planes, mount, start, 2 * _SWAY_PX, MAX_ROLL_RAD), 2):
            if not mount.taper or math.dist(mount.centre_px, wire.wedge.apex_px) < tilt_px:
                yield wire
    if known_rad is not None:
        yield from _find_along(planes, mount, Wedge(*mount.centre_px, known_rad, 0.1), tilt_px, MAX_ROLL_RAD)
        return
    starts = (Wedge(*mount.centre_px, bearing_rad, 0.1) for bearing_rad in bearings_rad)
    wires = [wire for start in starts for wire in islice(_find_along(planes, mount, start, tilt_px, math.pi / 8), 2)]
    yield from sorted(wires, key=lambda wire: -wire.score)


def _find_along(planes: Planes, mount: Mount, start: Wedge, play_px: float, roll_rad: float) -> Iterator[Wire]:
    """Wedges whose apex lies within `play_px` of `start`'s, and whose bearing within `roll_rad`."""
    border_px = start.border_px(planes.shape) - 2
    tapers = (0.85 * mount.taper, 1.15 * mount.taper) if mount.taper else TAPERS
    # A test rig's camera may look up at its wire, whose apex then lies outside the picture.
    farthest_px = border_px + play_px if mount.taper else max(border_px + 2 * play_px, 1.3 * planes.shape[0])
    # Steel or a string beside the wire offers a third edge, and the pair with the usual width is the likelier.
    apex_px = (border_px - play_px, farthest_px, border_px, play_px / 2)
    rows = min(max(4, int((border_px - 30) / SLICE_PX)), _MAX_SLICES) * ROWS_A_SLICE
    columns = 2 * int((play_px + max(border_px, 0) * (roll_rad / 2 + (mount.taper or start.taper))) / STEP_PX)
    place = np.array([[start.apex_x_px, start.apex_y_px, start.bearing_rad, 1, 1, 0]], float)
    layout = (place, (columns, rows), 1, STEP_PX, border_px - rows * STEP_PX / 2, False)
    bands = cut_windows(planes.grey, 0, *layout), cut_windows(planes.tint, 1, *layout)
    pairs: list[list[float]] = []
    for pair in find_edge_pairs(*bands, roll_rad + tapers[1], tapers, apex_px).tolist():
        if pair[0] <= 2 or len(pairs) == _FITS_TRIED:
            break
        if all(abs(pair[1] - other[1]) + abs(pair[2] - other[2]) > 2.5 for other in pairs):
            pairs.append(pair)
    # Close rivals are ranked by their fits, unless the best lands where it should. The rest wait to be asked for.
    rivals = sum(pair[0] > _RIVAL_SHARE * pairs[0][0] for pair in pairs)
    fits = (_fitted(planes, mount, start, pair, tapers, apex_px) for pair in pairs)
    wires = list(islice(fits, 1))
    if not (wires and wires[0] and _is_as_expected(wires[0].wedge, start)):
        wires += islice(fits, max(rivals - 1, 0))
    yield from sorted(filter(None, wires), key=lambda wire: -wire.score)
    yield from sorted(filter(None, fits), key=lambda wire: -wire.score)


def _is_as_expected(wedge: Wedge, start: Wedge) -> bool:
    moved_px = start.reach_px(*wedge.apex_px)
    return abs(moved_px) < _SWAY_PX / 2 and abs(wedge.taper / start.taper - 0.98) < 0.05


def _fitted(
    planes: Planes, mount: Mount, start: Wedge, pair: list[float], tapers: tuple, apex_px: tuple
) -> Wire | None:
    (score, *guess, length_px), (nearest_px, farthest_px, border_px, _) = pair, apex_px
    out_x, out_y = math.cos(start.bearing_rad), math.sin(start.bearing_rad)
    origin = (start.apex_x_px + out_x * border_px, start.apex_y_px + out_y * border_px)
    axes, edges = (-out_x, -out_y, -out_y, out_x), (planes.grey[0], planes.tint[0])
    line, *found_px, contrast, spread = fit_edges(edges, origin, axes, np.array(guess), length_px, mount.taper or 0.0)
    centre_px, half_px, lean, taper = line.tolist()
    if min(found_px) < _MIN_EDGE_PX or not tapers[0] <= taper <= tapers[1] * 1.1:
        return None
    inward_px = half_px / taper
    aside_px = centre_px + lean * inward_px
    if not nearest_px <= inward_px <= farthest_px or abs(aside_px) > (border_px - nearest_px) * max(
        1, inward_px / border_px
    ):
        return None
    apex_x, apex_y = (origin[i] + axes[i] * inward_px + axes[i + 2] * aside_px for i in (0, 1))
    wedge = Wedge(apex_x, apex_y, start.bearing_rad - math.atan(lean), taper / (1 + lean * lean))
    score = 0.5 * score + (sum(found_px) + 2 * min(found_px)) / 40 / surprise(inward_px, apex_px)
    if mount.taper:
        score /= 1 + (4 * (wedge.taper / mount.taper - 0.98)) ** 2
    return Wire(wedge, min(found_px), contrast, spread, score)
