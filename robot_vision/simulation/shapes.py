"""Solid shapes from cones, spheres and triangles. Millimetres; x to the right, y up, z along the wire."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

CONE, SPHERE, TRIANGLE = 0, 1, 2
PLAIN, STRANDED, RIBBED = 0, 1, 2
# Columns of a solid's row. Cones and spheres keep their two radii where a triangle has its third corner.
KIND, A, B, C, COLOUR, GLOSS, PATTERN, COLUMNS = 0, 1, 4, 7, 10, 13, 14, 15


@dataclass(frozen=True)
class Material:
    colour: tuple[float, float, float]  # reflectance of blue, green and red
    gloss: float = 0.3
    pattern: int = PLAIN

    def shaded(self, factor: float) -> "Material":
        blue, green, red = self.colour
        return replace(self, colour=(blue * factor, green * factor, red * factor))


def metal(rng: np.random.Generator) -> Material:
    """Anything from bright new zinc to blackened or rusty steel."""
    grey = float(np.exp(rng.uniform(np.log(0.06), np.log(0.8))))
    warmth = rng.uniform(0.2, 0.6) if rng.random() < 0.1 else rng.normal(0, 0.03)
    return Material((grey * (1 - warmth), grey, grey * (1 + warmth)), rng.uniform(0, 0.9))


def paint(rng: np.random.Generator) -> Material:
    blue, green, red = rng.uniform(0.1, 0.95, 3) ** 2 if rng.random() < 0.7 else np.full(3, rng.uniform(0.02, 0.9))
    return Material((blue, green, red), rng.uniform(0, 0.4))


class Shape:
    def __init__(self) -> None:
        self._rows: list[list[float]] = []

    def _add(self, kind: int, a: ArrayLike, b: ArrayLike, c: ArrayLike, material: Material) -> None:
        corners = [value for corner in (a, b, c) for value in np.asarray(corner, float).tolist()]
        self._rows.append([kind, *corners, *material.colour, material.gloss, material.pattern])

    def cone(self, a: ArrayLike, b: ArrayLike, a_radius_mm: float, b_radius_mm: float, material: Material) -> None:
        self._add(CONE, a, b, (a_radius_mm, b_radius_mm, 0), material)

    def rod(self, a: ArrayLike, b: ArrayLike, radius_mm: float, material: Material) -> None:
        self.cone(a, b, radius_mm, radius_mm, material)

    def ball(self, centre: ArrayLike, radius_mm: float, material: Material) -> None:
        self._add(SPHERE, centre, centre, (radius_mm, radius_mm, 0), material)

    def quad(self, a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, material: Material) -> None:
        self._add(TRIANGLE, a, b, c, material)
        self._add(TRIANGLE, a, c, d, material)

    def sheet(self, grid_mm: np.ndarray, material: Material) -> None:
        """A surface through a grid of points."""
        for i, j in np.ndindex(grid_mm.shape[0] - 1, grid_mm.shape[1] - 1):
            self.quad(grid_mm[i, j], grid_mm[i + 1, j], grid_mm[i + 1, j + 1], grid_mm[i, j + 1], material)

    def block(self, centre: ArrayLike, size_mm: ArrayLike, material: Material) -> None:
        half = np.diag(np.asarray(size_mm, float) / 2)
        for axis, side in ((0, -1), (0, 1), (1, -1), (1, 1), (2, -1)):  # the far face is never seen
            middle, u, v = np.add(centre, side * half[axis]), half[axis - 1], half[axis - 2]
            self.quad(middle - u - v, middle + u - v, middle + u + v, middle - u + v, material)

    def tube(self, points: ArrayLike, radius_mm: float, material: Material) -> None:
        for a, b in pairwise(np.asarray(points, float)):
            self.rod(a, b + (b - a) * 0.08, radius_mm, material)  # the overlap closes the bend

    def turned(self, origin: ArrayLike, axis: ArrayLike, profile_mm: ArrayLike, material: Material) -> None:
        """A body of revolution; the profile is pairs of distance along the axis and radius."""
        for (start, start_radius), (end, end_radius) in pairwise(np.asarray(profile_mm, float)):
            a, b = np.add(origin, np.multiply(axis, start)), np.add(origin, np.multiply(axis, end))
            self.cone(a, b, start_radius, end_radius, material)

    def ring(self, centre: ArrayLike, u_mm: ArrayLike, v_mm: ArrayLike, radius_mm: float, material: Material) -> None:
        turn = np.linspace(0, 2 * np.pi, 17)[:, None]
        self.tube(np.cos(turn) * np.asarray(u_mm) + np.sin(turn) * np.asarray(v_mm) + centre, radius_mm, material)

    def bolt(self, a: ArrayLike, b: ArrayLike, radius_mm: float, material: Material) -> None:
        """A shank from a to b, with a nut near b."""
        span = np.subtract(b, a)
        along = span / np.linalg.norm(span) * radius_mm
        self.rod(a, b, radius_mm, material)
        self.rod(b - 3 * along, b - along, 1.8 * radius_mm, material)

    def solids(self, roll_rad: float = 0.0) -> np.ndarray:
        """One row a solid, turned about the wire."""
        cos, sin = np.cos(roll_rad), np.sin(roll_rad)
        rows = np.array(self._rows, float).reshape(-1, COLUMNS)
        return moved(rows, np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]), np.zeros(3))


def moved(solids: np.ndarray, matrix: np.ndarray, shift_mm: np.ndarray) -> np.ndarray:
    result = solids.copy()
    flat = solids[:, KIND] == TRIANGLE
    for column, rows in ((A, slice(None)), (B, slice(None)), (C, flat)):
        result[rows, column : column + 3] = solids[rows, column : column + 3] @ matrix.T + shift_mm
    return result


def extreme_points(solids: np.ndarray) -> np.ndarray:
    """Points whose bounding box is close to that of the solids, seen from any direction near the wire's."""
    flat, round_ = solids[solids[:, KIND] == TRIANGLE], solids[solids[:, KIND] != TRIANGLE]
    axis = round_[:, B:C] - round_[:, A:B]
    axis /= np.maximum(np.linalg.norm(axis, axis=1, keepdims=True), 1e-9)
    points = [flat[:, A:COLOUR].reshape(-1, 3)]
    for direction in np.vstack([np.eye(3), -np.eye(3)]):
        outward = direction - axis * (axis @ direction)[:, None]
        outward /= np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-9)
        points += [round_[:, A:B] + outward * round_[:, C, None], round_[:, B:C] + outward * round_[:, C + 1, None]]
    return np.vstack(points)
