"""Lattice towers and other phases, as straight bars: rows of two end points and a width."""

from itertools import pairwise

import numpy as np


def _truss(start: np.ndarray, end: np.ndarray, bays: int, chord_mm: float) -> list[list[float]]:
    """Four chords from the corners `start` to the corners `end`, braced on every face."""
    rings = np.linspace(start, end, bays + 1)
    bars = [[*a, *b, chord_mm] for a, b in zip(start, end, strict=True)]
    for bay, (here, there) in enumerate(pairwise(rings)):
        for corner in range(4):
            one, other = (corner, corner - 1) if bay % 2 else (corner - 1, corner)
            bars += [[*here[one], *there[other], chord_mm * 0.55], [*here[one], *here[other], chord_mm * 0.5]]
    return bars


def tower(rng: np.random.Generator, dead_end: bool) -> np.ndarray:
    """A tower whose cross-arm holds our wire at the origin."""
    u = rng.uniform
    chord_mm, half_mm, depth_mm, side = u(70, 140), u(450, 900), u(700, 1500), rng.choice((-1, 1))
    low_mm = -u(0, 0.8) * depth_mm * (dead_end and rng.random() < 0.5)
    z_mm, mast_mm = half_mm * dead_end, side * u(2000, 4200)
    square = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) * half_mm
    section = np.array([(0, 0, -half_mm), (0, 0, half_mm), (0, depth_mm, half_mm), (0, depth_mm, -half_mm)])
    section += (0, low_mm, z_mm)
    portal, bars = rng.random() < 0.5, []
    for x_mm in (mast_mm, -side * u(2000, 4200)) if portal else (mast_mm,):
        waist = square + (x_mm, low_mm + depth_mm, z_mm)
        bars += _truss(square * 2.5 + (x_mm, -22_000, z_mm), waist, 13, chord_mm * 1.2)
        bars += _truss(waist, square * 0.1 + (x_mm, u(4000, 8000), z_mm), 4, chord_mm)
    if portal:
        bars += _truss(section + (-7000, 0, 0), section + (7000, 0, 0), int(rng.integers(10, 22)), chord_mm)
    else:
        for y_mm, x_mm in ((0, 0), (0, 2 * mast_mm), (-4500, 0), (4500, 0), (-4500, 2 * mast_mm)):
            tip = section * 0.1 + (x_mm, y_mm, 0)
            bars += _truss(tip, section + (mast_mm, y_mm, 0), int(rng.integers(3, 7)), chord_mm)
    return np.array(bars)


def other_phases(rng: np.random.Generator) -> np.ndarray:
    """Where the neighbouring wires lie: rows of x and y from ours."""
    count = rng.integers(2, 7)
    turn, distance_mm = rng.uniform(0, 2 * np.pi, count), rng.uniform(2500, 9000, count)
    return np.column_stack([np.cos(turn), np.sin(turn)]) * distance_mm[:, None]
