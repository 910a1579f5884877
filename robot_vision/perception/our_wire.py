"""Choosing our wire among the wedges, giving it its true width, and walking along it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice

from robot_vision.features.windows import Planes
from robot_vision.models.namer import Machine
from robot_vision.perception import sway
from robot_vision.perception.conductor import Wire
from robot_vision.perception.optics import Optics
from robot_vision.perception.steadying import Steady, fused
from robot_vision.perception.walk import Walk, walk_along
from robot_vision.perception.wedge import Wedge

_WIRES_TRIED = 4
_MAX_ASTRAY, _SURELY_ON = 0.4, 0.1
_THIN_PX, _JUMP_PX = 2.0, 16.0  # a misfit of the width, and a jump of the apex, that each make a wedge doubtful
_GLANCE = 2  # with a mount, the first walk only checks the wedge and its width, so it takes every other step
_GAUGE_LASTS, _AS_EXPECTED_PX = 4, 6.0  # pictures, while the apex lands this near where it should


def our_wire(
    planes: Planes, wires: Iterable[Wire], optics: Optics, machine: Machine, last: Wedge | None, expected: Steady | None
) -> tuple[Wire, Walk, Steady | None] | None:
    """`wires` come likeliest first. `last` is where ours has lately been; `expected` allows for the sway."""
    wires, taper, scenery = iter(wires), optics.mount.taper, planes.grey[sway.LEVEL]
    if not (first := next(wires, None)):
        return None
    if taper and expected and expected.gauge_age < _GAUGE_LASTS:
        seen = first.wedge.moved_back(expected.gauge_px, taper)
        if math.dist(seen.apex_px, expected.wedge.apex_px) < _AS_EXPECTED_PX:
            steady = fused(replace(expected, gauge_age=expected.gauge_age + 1), seen, scenery)
            if (walk := walk_along(planes, steady.wedge, optics, machine)) and walk.astray < _SURELY_ON:
                return first, walk, steady
    if not (found := _least_doubtful(planes, chain([first], wires), optics, machine, last)):
        return None
    wire, walk = found
    back_px = _widening_px(walk, taper or wire.wedge.taper)
    seen = wire.wedge.moved_back(back_px, taper or wire.wedge.taper)
    if not taper:
        return wire, replace(walk, wedge=seen, reaches_px=[reach_px + back_px for reach_px in walk.reaches_px]), None
    steady = replace(fused(expected, seen, scenery), gauge_px=back_px, gauge_age=1)
    # Windows of the right size judge better, and a wedge that is too thin would end the walk short.
    walk = walk_along(planes, steady.wedge, optics, machine)
    return (wire, walk, steady) if walk else None


def _least_doubtful(
    planes: Planes, wires: Iterable[Wire], optics: Optics, machine: Machine, last: Wedge | None
) -> tuple[Wire, Walk] | None:
    """The wedge that the SVM, too, takes for a wire. Tower steel and road markings make wedges as well."""
    best, least = None, math.inf
    for tried, wire in enumerate(islice(wires, _WIRES_TRIED)):
        walk = walk_along(planes, wire.wedge, optics, machine, _GLANCE if optics.mount.taper else 1)
        if walk and walk.astray < _MAX_ASTRAY:
            jump = math.dist(last.apex_px, wire.wedge.apex_px) / _JUMP_PX if last else 0
            doubt = 6 * walk.astray + abs(walk.too_thin_px) / _THIN_PX + min(1.5, jump**2) + 0.3 * tried
            best, least = ((wire, walk), doubt) if doubt < least else (best, least)
        if best and (least < 1.3 or tried):  # a second opinion only when the first is doubtful
            break
    return best


def _widening_px(walk: Walk, taper: float) -> float:
    """How far back the apex must move for a wedge of this taper to have the width that the SVM saw."""
    back_px = (walk.wedge.taper * walk.gauged_px + walk.too_thin_px / 2) / taper - walk.gauged_px
    return max(back_px, -0.5 * walk.reaches_px[-1])
