"""Whether our own insulator string is in view: it can only hang above our wire, or continue it."""

from dataclasses import dataclass

import numpy as np

from robot_vision.features.windows import Planes
from robot_vision.models.namer import Machine
from robot_vision.perception import places
from robot_vision.perception.optics import Optics
from robot_vision.perception.places import Box
from robot_vision.perception.wedge import Wedge

_RANGES_MM = np.geomspace(950, 4900, 4)


@dataclass(frozen=True, slots=True)
class StringSighting:
    probability: float
    range_mm: float  # coarse
    box: Box


def find_string(planes: Planes, wedge: Wedge, optics: Optics, machine: Machine) -> StringSighting:
    where = places.for_string(wedge, _RANGES_MM, optics.mount.focal_px, optics.diameter_mm)
    probabilities, values = machine.judge(planes, where)
    best = int(probabilities[:, 1].argmax())
    box = places.decode_boxes(where[best : best + 1], values[best : best + 1])[0]
    return StringSighting(float(probabilities[best, 1]), float(_RANGES_MM[best]), tuple(box.tolist()))
