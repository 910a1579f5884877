"""What all things on a simulated wire share. The wire runs along z, and a thing's nearest point is near z = 0."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from robot_vision.simulation.shapes import Material, Shape, metal

ALONG = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Conductor:
    radius_mm: float
    material: Material
    partners_mm: tuple[tuple[float, float], ...] = ()  # the other wires of a bundle


@dataclass
class Hardware:
    body: Shape = field(default_factory=Shape)  # what the robot would hit
    string: Shape = field(default_factory=Shape)  # its insulators
    trim: Shape = field(default_factory=Shape)  # links, jumpers and the like
    anchor_mm: float = 0.0  # where it first touches the wire
    roll_rad: float = 0.0
    wire_ends_mm: float | None = None
    tower_mm: np.ndarray | None = None  # where it hangs from the tower


Design = Callable[[np.random.Generator, Conductor], Hardware]


def finish(rng: np.random.Generator, wire: Conductor) -> Material:
    """Half of all fittings have weathered to the wire's own tone, which is the hard case."""
    return replace(wire.material.shaded(rng.uniform(0.7, 1.6)), pattern=0) if rng.random() < 0.5 else metal(rng)


def trough(body: Shape, path_mm: np.ndarray, wall_mm: float, rim_rad: float, steel: Material) -> None:
    """An open channel under the wire. The path is rows of z, y and inner radius; the rim is up from the bottom."""
    turn = np.linspace(-rim_rad, rim_rad, 8)
    z, y, inner = (column[:, None] for column in path_mm.T)
    inside, outside = (
        np.dstack([radius * np.sin(turn), y - radius * np.cos(turn), z + 0 * turn])
        for radius in (inner, inner + wall_mm)
    )
    mouth, rims = np.stack([inside[0], outside[0]]), [np.stack([inside[:, k], outside[:, k]]) for k in (0, -1)]
    for sheet in (inside, outside, mouth, *rims):
        body.sheet(sheet, steel)
