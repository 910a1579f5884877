"""Everything that one picture shows."""

import math
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from robot_vision.features.windows import MIN_SIDE_PX, UPRIGHT_RAD, Planes
from robot_vision.models.namer import Namer
from robot_vision.perception import sway
from robot_vision.perception.closeup import boxes_over_middle
from robot_vision.perception.conductor import BEARINGS_RAD, Wire, find_wires
from robot_vision.perception.health import Health, is_blurred, is_glare, picture_health
from robot_vision.perception.insulator import StringSighting, find_string
from robot_vision.perception.optics import Optics
from robot_vision.perception.sightings import Sighting, backed_by_colour, by_shape, name_suspects, sized
from robot_vision.perception.steadying import Steady, carried, fused
from robot_vision.perception.walk import Walk, walk_along
from robot_vision.perception.wedge import Wedge

_WIRES_TRIED = 4
_MAX_ASTRAY = 0.4
_THIN_PX, _JUMP_PX = 2.0, 16.0  # a misfit of the width, and a jump of the apex, that each make a wedge doubtful
_PLAINLY_NOT_BARE = 0.1
_GLANCE = 2  # with a mount, this walk only checks the wedge and its width, so it takes every other step
_SEARCH_TURNS = 4  # a search that keeps failing is spread over this many frames


@dataclass(frozen=True, slots=True)
class Survey:
    health: Health
    wedge: Wedge | None = None
    steps_mm: tuple[float, ...] = ()  # the ranges at which the wire was judged, nearest first
    bare: tuple[float, ...] = ()  # and the probability at each that it is bare
    sightings: tuple[Sighting, ...] = ()
    string: StringSighting | None = None
    steady: Steady | None = None  # for the next picture

    @property
    def bare_to_mm(self) -> float:
        """The last step before the wire is plainly not bare, whatever the namer makes of that."""
        plain = (index for index, pair in enumerate(pairwise(self.bare)) if max(pair) < _PLAINLY_NOT_BARE)
        index = next(plain, len(self.bare))
        return self.steps_mm[index - 1] if index else 0


def our_wire(
    planes: Planes, optics: Optics, namer: Namer, last: Wedge | None = None, lost_frames: int = 0
) -> tuple[Wire, Walk] | None:
    """The wedge that the SVM, too, takes for a wire. Tower steel and road markings make wedges as well."""
    bearings_rad = BEARINGS_RAD[lost_frames % _SEARCH_TURNS :: _SEARCH_TURNS] if lost_frames else BEARINGS_RAD
    best, least = None, math.inf
    for tried, wire in enumerate(islice(find_wires(planes, optics.mount, last, bearings_rad), _WIRES_TRIED)):
        walk = walk_along(planes, wire.wedge, optics, namer.walk, _GLANCE if optics.mount.taper else 1)
        if walk and walk.astray < _MAX_ASTRAY:
            jump_px = (
                math.dist((last.apex_x_px, last.apex_y_px), (wire.wedge.apex_x_px, wire.wedge.apex_y_px)) if last else 0
            )
            doubt = (
                6 * walk.astray + abs(walk.too_thin_px) / _THIN_PX + min(1.5, (jump_px / _JUMP_PX) ** 2) + 0.3 * tried
            )
            best, least = ((wire, walk), doubt) if doubt < least else (best, least)
        if best and (least < 1.3 or tried):  # a second opinion only when the first is doubtful
            break
    return best


def survey(
    pixels: np.ndarray,
    optics: Optics,
    namer: Namer,
    last: Wedge | None = None,
    lost_frames: int = 0,
    steady: Steady | None = None,
) -> Survey:
    """`last` is where the wire was last seen, and `lost_frames` how many frames have failed to show it since."""
    if min(optics.size_px) < MIN_SIDE_PX:
        return Survey("no_picture")
    pixels = optics.working(pixels)
    planes = Planes.of(pixels)
    if (health := picture_health(planes)) != "ok":
        return Survey(health)
    scenery = planes.grey[sway.LEVEL]
    steady = carried(steady, scenery, optics.mount)
    if not (found := our_wire(planes, optics, namer, last, lost_frames)):
        return replace(_without_wire(planes, optics, namer, last, lost_frames), steady=steady)
    wire, walk = found
    if is_blurred(planes, wire):
        return Survey("blurred")
    walk = _with_apex(walk, _widened(walk, optics.mount.taper))
    if optics.mount.taper:
        steady = fused(steady, walk.wedge, scenery)
        # Windows of the right size judge better, and a wedge that is too thin would end the walk short.
        walk = walk_along(planes, steady.wedge, optics, namer.walk) or _with_apex(walk, steady.wedge)
    sightings = [backed_by_colour(sighting, pixels) for sighting in name_suspects(planes, walk, optics, namer)]
    if sightings and sightings[0].scores["marker_ball"] > 0.3 and is_glare(planes, sightings[0].box):
        return Survey("glare")
    if sightings and not optics.calibrated:
        sightings[0] = sized(planes, sightings[0], optics, namer)
    steps_mm = tuple(optics.range_mm(walk.wedge, reach_px) for reach_px in walk.reaches_px)
    string = find_string(planes, walk.wedge, optics, namer.string)
    return Survey("ok", walk.wedge, steps_mm, tuple(walk.bare), tuple(sightings), string, steady)


def _widened(walk: Walk, true_taper: float | None) -> Wedge:
    """Move the apex so that the wedge has the width which the SVM saw, and the mount's taper. Ranges rest on it."""
    wedge, taper = walk.wedge, true_taper or walk.wedge.taper
    back_px = (wedge.taper * walk.gauged_px + walk.too_thin_px / 2) / taper - walk.gauged_px
    return Wedge(*wedge.points_px(-back_px), wedge.bearing_rad, taper)


def _with_apex(walk: Walk, wedge: Wedge) -> Walk:
    """The same steps, measured from another apex on the same axis, which is kept well beyond the last of them."""
    back_px = max(-walk.wedge.reach_px(wedge.apex_x_px, wedge.apex_y_px), -0.5 * walk.reaches_px[-1])
    wedge = Wedge(*walk.wedge.points_px(-back_px), wedge.bearing_rad, wedge.taper)
    return replace(walk, wedge=wedge, reaches_px=[reach_px + back_px for reach_px in walk.reaches_px])


def _without_wire(planes: Planes, optics: Optics, namer: Namer, last: Wedge | None, lost_frames: int) -> Survey:
    """A fitting may be hiding the wire."""
    mount, sighting = optics.mount, None
    if lost_frames % _SEARCH_TURNS == 0:
        sighting = by_shape(planes, boxes_over_middle(*planes.shape), optics, namer)
    usual = Wedge(
        *mount.centre_px, UPRIGHT_RAD if mount.bearing_rad is None else mount.bearing_rad, mount.taper or 0.08
    )
    string = find_string(planes, last or usual, optics, namer.string)
    return Survey("no_wire", sightings=(sighting,) if sighting else (), string=string)
