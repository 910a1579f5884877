"""Everything that one picture shows."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from robot_vision.features.windows import MIN_SIDE_PX, UPRIGHT_RAD, Planes
from robot_vision.models.namer import Namer
from robot_vision.perception import sway
from robot_vision.perception.closeup import boxes_over_middle
from robot_vision.perception.conductor import BEARINGS_RAD, find_wires
from robot_vision.perception.health import Health, is_blurred, is_glare, picture_health
from robot_vision.perception.insulator import StringSighting, find_string
from robot_vision.perception.optics import Optics
from robot_vision.perception.our_wire import our_wire
from robot_vision.perception.sightings import Sighting, backed_by_colour, by_shape, name_suspects, sized
from robot_vision.perception.steadying import Steady, carried
from robot_vision.perception.wedge import Wedge

_PLAINLY_NOT_BARE = 0.1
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
        return self.steps_mm[max(index - 1, 0)]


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
    steady = carried(steady, planes.grey[sway.LEVEL], optics.mount)
    bearings_rad = BEARINGS_RAD[lost_frames % _SEARCH_TURNS :: _SEARCH_TURNS] if lost_frames else BEARINGS_RAD
    wires = find_wires(planes, optics.mount, last, bearings_rad)
    if not (found := our_wire(planes, wires, optics, namer.walk, last, steady)):
        return replace(_without_wire(planes, optics, namer, last, lost_frames), steady=steady)
    wire, walk, steady = found
    if is_blurred(planes, wire):
        return Survey("blurred")
    sightings = [backed_by_colour(sighting, pixels) for sighting in name_suspects(planes, walk, optics, namer)]
    if sightings and sightings[0].scores["marker_ball"] > 0.3 and is_glare(planes, sightings[0].box):
        return Survey("glare")
    if sightings and not optics.calibrated:
        sightings[0] = sized(planes, sightings[0], optics, namer)
    steps_mm = tuple(optics.range_mm(walk.wedge, reach_px) for reach_px in walk.reaches_px)
    string = find_string(planes, walk.wedge, optics, namer.string)
    return Survey("ok", walk.wedge, steps_mm, tuple(walk.bare), tuple(sightings), string, steady)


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
