"""A stretch of line with its fittings, its camera mount and its weather, all drawn from one seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibration.lens import Lens
from robot_vision.settings.line import ConductorSettings
from robot_vision.settings.schema import Settings
from robot_vision.simulation import backdrop, towers
from robot_vision.simulation.debris import debris
from robot_vision.simulation.fittings import DESIGNS
from robot_vision.simulation.hardware import Conductor
from robot_vision.simulation.shapes import STRANDED, extreme_points, metal, moved
from robot_vision.simulation.weather import Weather, random_weather

APPROACH_MM = 5000.0
SPAN_MM = 200_000.0


@dataclass(frozen=True)
class Fitting:
    label: str
    start_mm: float  # its nearest point, along the line
    anchor_mm: float  # where it first touches the wire
    end_mm: float
    outline_mm: np.ndarray  # points that bound its body
    string_outline_mm: np.ndarray  # and its insulators; empty when it has none
    solids: np.ndarray


@dataclass(frozen=True)
class Sag:
    """Parabolic spans. One of them ends at `support_mm`."""

    support_mm: float
    catenary_mm: float
    grade: float

    def height_mm(self, position_mm: np.ndarray | float) -> np.ndarray:
        into_mm = np.mod(np.subtract(position_mm, self.support_mm), SPAN_MM)
        return into_mm * (into_mm - SPAN_MM) / (2 * self.catenary_mm) + np.multiply(self.grade, position_mm)

    def slope(self, position_mm: float) -> float:
        """Over a robot's length behind this place, so that the view tips smoothly past a clamp."""
        return float(self.height_mm(position_mm) - self.height_mm(position_mm - 400)) / 400


@dataclass(frozen=True)
class Scene:
    seed: int
    conductor: Conductor
    offset_mm: tuple[float, float]  # the wire's axis from the lens: right, up
    lens: Lens
    sag: Sag
    fittings: tuple[Fitting, ...]
    wire_ends_mm: float
    towers_mm: np.ndarray  # bars of lattice steel
    phases_mm: np.ndarray
    weather: Weather
    photo: np.ndarray | None = None  # scenery to use in place of a drawn landscape

    @property
    def settings(self) -> Settings:
        right_mm, up_mm = self.offset_mm
        diameter_mm = 2 * self.conductor.radius_mm
        return Settings(conductor=ConductorSettings(diameter_mm=diameter_mm, right_mm=right_mm, up_mm=up_mm))

    @cached_property
    def scenery(self) -> np.ndarray:
        return backdrop.landscape(np.random.default_rng([self.seed, 1])) if self.photo is None else self.photo

    def truth(self, position_mm: float) -> tuple[str | None, float]:
        """The label of the next fitting ahead of the lens, and its range."""
        ahead = [fitting for fitting in self.fittings if fitting.start_mm > position_mm]
        return (ahead[0].label, ahead[0].start_mm - position_mm) if ahead else (None, float("inf"))


def random_offset_mm(rng: np.random.Generator) -> tuple[float, float]:
    """Mostly below the wire, often above it, sometimes beside it."""
    turn = rng.choice((rng.normal(0, 0.2), rng.normal(np.pi, 0.2), rng.uniform(-np.pi, np.pi)), p=(0.52, 0.33, 0.15))
    distance_mm = float(np.exp(rng.uniform(np.log(92), np.log(230))))
    return distance_mm * float(np.sin(turn)), distance_mm * float(np.cos(turn))


def _random_conductor(rng: np.random.Generator, bundled: bool) -> Conductor:
    gap_mm = rng.uniform(380, 480) * rng.choice((-1, 1))
    down_mm = -abs(gap_mm)
    bundles = (((gap_mm, 0),), ((gap_mm, 0),), ((gap_mm, 0), (gap_mm, down_mm), (0, down_mm)))
    partners_mm = bundles[rng.integers(3)] if bundled else ()
    return Conductor(rng.uniform(7.5, 16.5), replace(metal(rng), pattern=STRANDED), partners_mm)


def line(
    seed: int,
    layout: Sequence[tuple[str, float]],
    offset_mm: tuple[float, float] | None = None,
    photo: np.ndarray | None = None,
) -> Scene:
    """A line with these labels at these positions, in order. `unknown` gives a foreign object."""
    rng = np.random.default_rng([seed, 0])
    conductor = _random_conductor(rng, rng.random() < 0.05 or any(label == "spacer" for label, _ in layout))
    offset_mm, focal_px = offset_mm or random_offset_mm(rng), rng.uniform(480, 680)
    lens = Lens(640, 480, focal_px, focal_px, rng.normal(319.5, 4), rng.normal(239.5, 4))
    # Just behind the middle of a clamp, so that the wire is straight up to it.
    supports_mm = [at_mm + 150 for label, at_mm in layout if label == "suspension_clamp"]
    support_mm = supports_mm[0] if supports_mm else max([0, *(at for _, at in layout)]) + rng.uniform(15_000, 150_000)
    support_mm = min(support_mm, SPAN_MM - 5000)  # or the span would begin ahead of the robot, at a kink with no clamp
    sag = Sag(support_mm, rng.uniform(1.0e6, 2.5e6), rng.normal(0, 0.03))
    fittings, ends_mm, steel = [], float("inf"), []
    for label, at_mm in layout:
        made = DESIGNS.get(label, debris)(rng, conductor)
        body, string, trim = (shape.solids(made.roll_rad) for shape in (made.body, made.string, made.trim))
        nearest_mm = min(extreme_points(body)[:, 2].min(), made.anchor_mm)
        shear = np.eye(3)
        shear[1, 2] = sag.slope(at_mm)
        origin = np.array([0, sag.height_mm(at_mm), at_mm]) - shear[:, 2] * nearest_mm
        body, string, trim = (moved(solids, shear, origin) for solids in (body, string, trim))
        outline, anchor_mm = extreme_points(body), origin[2] + made.anchor_mm
        solids = np.vstack([body, string, trim])
        fittings.append(Fitting(label, at_mm, anchor_mm, outline[:, 2].max(), outline, extreme_points(string), solids))
        if made.wire_ends_mm is not None:
            ends_mm = min(ends_mm, origin[2] + made.wire_ends_mm)
        if made.tower_mm is not None and rng.random() < 0.9:
            top = shear @ made.tower_mm + origin
            steel.append(towers.tower(rng, label == "tension_clamp") + np.r_[top, top, 0])
    for at_mm in (support_mm, support_mm + SPAN_MM)[bool(supports_mm) :]:
        if at_mm < ends_mm:  # distant towers, which stand right behind the far wire
            top = np.array([0, sag.height_mm(at_mm) + 1500, at_mm])
            steel.append(towers.tower(rng, False) + np.r_[top, top, 0])
    towers_mm = np.vstack([np.empty((0, 7)), *steel])
    weather, phases_mm = random_weather(rng), towers.other_phases(rng)
    return Scene(seed, conductor, offset_mm, lens, sag, tuple(fittings), ends_mm, towers_mm, phases_mm, weather, photo)


def approach_layout(rng: np.random.Generator, label: str | None) -> list[tuple[str, float]]:
    """One fitting 5 m ahead, and whatever usually stands behind it."""
    layout = [(label, APPROACH_MM)] if label else []
    if label == "damper" and rng.random() < 0.8:
        layout.append((str(rng.choice(("suspension_clamp", "tension_clamp"))), APPROACH_MM + rng.uniform(900, 3000)))
    if label == "suspension_clamp" and rng.random() < 0.5:
        layout.append(("damper", APPROACH_MM + rng.uniform(900, 2500)))
    return layout


def approach(seed: int, label: str | None, offset_mm: tuple[float, float] | None = None) -> Scene:
    return line(seed, approach_layout(np.random.default_rng([seed, 2]), label), offset_mm)
