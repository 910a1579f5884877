"""Things that do not belong on a wire. Their variety teaches the model that anything at all is an obstacle."""

import numpy as np

from robot_vision.simulation.hardware import ALONG, Conductor, Hardware
from robot_vision.simulation.shapes import Material, metal, paint


def _rag(rng: np.random.Generator, r: float, made: Hardware) -> None:
    u, cloth = rng.uniform, paint(rng)
    width_mm, wind = u(60, 450), rng.normal(0, 0.2)
    made.body.rod((0, 0, 0), ALONG * width_mm * u(0.3, 1), r + u(1, 5), cloth)
    for side in (-1, 1)[: rng.choice((1, 2), p=(0.2, 0.8))]:
        down, deep = np.meshgrid(np.linspace(0, 1, 8), np.linspace(0, 1, 5), indexing="ij")
        length_mm, flare = u(80, 600), side * u(0, 0.3) + wind
        folds = u(10, 50) * np.sin(deep * u(3, 9) + down * u(0, 7) + u(0, 6)) * np.sqrt(down)
        x = side * (r + 2) + down * (flare * length_mm + (deep - 0.5) * rng.normal(0, 110)) + folds
        grid = np.dstack([x, -down * length_mm * (1 + rng.normal(0, 0.25) * deep), deep * width_mm])
        made.body.sheet(grid, cloth)


def _twigs(rng: np.random.Generator, r: float, made: Hardware) -> None:
    """From one fallen branch to a whole nest."""
    bark, count = paint(rng).shaded(0.5), int(rng.choice((2, 5, 30)))
    for _ in range(count):
        middle = rng.normal(0, r + count, 3) * (1, 1, 0) + ALONG * rng.uniform(20, 80)
        reach = rng.normal(0, 400 / count**0.5, 3) * (1, 1, 0.15)
        bend = middle + reach + rng.normal(0, 30, 3)
        made.body.tube([middle - reach * rng.random(), middle, bend], rng.uniform(3, 4 + 24 / count), bark)
    made.body.ball(ALONG * r * 1.6, r * 1.6, bark)


def _lumps(rng: np.random.Generator, r: float, made: Hardware) -> None:
    """Ice, a bird, a tangled bag."""
    skin, size_mm = paint(rng), rng.uniform(1.6, 5) * r
    at = np.array([0, 0, size_mm])
    drift = rng.normal(0, 0.6, 3) * (1, 1.5, 0) + (0, 0, 0.3)
    for _ in range(rng.integers(2, 9)):
        made.body.ball(at, size_mm * rng.uniform(0.6, 1.1), skin.shaded(rng.uniform(0.6, 1.3)))
        at = at + size_mm * (drift + rng.normal(0, 0.45, 3) * (1, 1, 0.3))


def _clutter(rng: np.random.Generator, r: float, made: Hardware) -> None:
    """Hardware of no known kind."""
    made.roll_rad, steel = rng.choice((0, rng.uniform(-3, 3))), metal(rng) if rng.random() < 0.5 else paint(rng)
    for index in range(rng.integers(1, 5)):
        size_mm = rng.uniform(3 * r, 240, 3)
        centre = size_mm * (rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5), 0.5 + 0.2 * index)
        made.body.block(centre, size_mm, steel.shaded(rng.uniform(0.3, 1.4)))


def _dangling(rng: np.random.Generator, r: float, made: Hardware) -> None:
    """A kite or a balloon on its cord, or a broken strand."""
    cord, tip = paint(rng), np.array([rng.normal(0, 110), -rng.uniform(90, 420), rng.uniform(30, 120)])
    made.body.rod((0, 0, 0), ALONG * rng.uniform(20, 90), r + rng.uniform(4, 9), cord)
    made.body.tube([ALONG * 10, tip * (0.8, 0.4, 0.5), tip], rng.uniform(3, 9), cord)
    if rng.random() < 0.7:
        a, b, c = tip + rng.normal(0, 110, (3, 3)) * (1, 1, 0.1) - (0, 90, 0)
        made.body.quad(tip, a, b, c, paint(rng))


def _break(rng: np.random.Generator, r: float, made: Hardware) -> None:
    """The wire just stops, as it seems to behind anything that matches the backdrop."""
    made.body.rod((0, 0, 0), ALONG * 5, r, Material((0.2, 0.2, 0.2)))
    made.wire_ends_mm = 0


def debris(rng: np.random.Generator, wire: Conductor) -> Hardware:
    made, kinds = Hardware(), (_rag, _rag, _rag, _twigs, _lumps, _lumps, _clutter, _clutter, _dangling, _break)
    kinds[rng.integers(len(kinds))](rng, wire.radius_mm, made)
    return made
