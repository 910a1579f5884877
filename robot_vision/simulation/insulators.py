"""Insulator strings: cap-and-pin discs of glass or porcelain, and composite rods."""

from dataclasses import dataclass

import numpy as np

from robot_vision.simulation.shapes import RIBBED, Material, Shape, metal

_GLAZES = (
    (0.03, 0.04, 0.12),
    (0.8, 0.8, 0.8),
    (0.55, 0.6, 0.3),
    (0.4, 0.35, 0.3),
    (0.06, 0.08, 0.3),
    (0.7, 0.55, 0.35),
)


@dataclass(frozen=True)
class StringDesign:
    shed: Material
    steel: Material
    radius_mm: float
    pitch_mm: float
    count: int
    composite: bool
    ring_mm: float  # radius of the grading ring; 0 for none

    @property
    def length_mm(self) -> float:
        return self.count * self.pitch_mm


def string_design(rng: np.random.Generator) -> StringDesign:
    shed = Material(_GLAZES[rng.integers(len(_GLAZES))], rng.uniform(0.1, 0.7), RIBBED).shaded(rng.uniform(0.6, 1.2))
    if rng.random() < 0.3:
        ring_mm = rng.uniform(90, 160) * (rng.random() < 0.7)
        smooth = Material(shed.colour, 0.1)
        return StringDesign(smooth, metal(rng), rng.uniform(55, 90), rng.uniform(35, 70), 30, True, ring_mm)
    ring_mm = rng.uniform(160, 230) * (rng.random() < 0.12)
    count = int(rng.integers(6, 16))
    return StringDesign(shed, metal(rng), rng.uniform(115, 145), rng.uniform(127, 165), count, False, ring_mm)


def add_string(shape: Shape, design: StringDesign, live_end: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Build from the end at the wire toward the tower, and return the far end."""
    axis = direction / np.linalg.norm(direction)
    far_end = live_end + axis * design.length_mm
    shape.rod(live_end - axis * 50, far_end, 16 if design.composite else 11, design.steel)
    for index in range(design.count):
        at = live_end + axis * index * design.pitch_mm
        if design.composite:
            radius_mm = design.radius_mm * (1 - 0.25 * (index % 2))
            shape.cone(at, at + axis * 16, radius_mm, 16, design.shed)
        else:
            radius_mm = design.radius_mm
            shape.turned(at, axis, [(0, radius_mm), (16, radius_mm * 0.95), (45, 45)], design.shed)
            shape.turned(at, axis, [(45, 48), (85, 40), (115, 22)], design.steel)
    if design.ring_mm:
        u = np.cross(axis, (1, 0, 0))
        u *= design.ring_mm / np.linalg.norm(u)
        shape.ring(live_end + axis * 20, u, np.cross(axis, u), 14, design.steel)
        shape.rod(live_end - np.cross(axis, u), live_end + np.cross(axis, u), 8, design.steel)
    return far_end
