"""Robot's-view pictures with their truth, for the namer to learn from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from robot_vision.guidance.decision import Box
from robot_vision.perception.wedge import Wedge
from robot_vision.simulation import backdrop
from robot_vision.simulation.camera import Camera
from robot_vision.simulation.scenes import APPROACH_MM, Scene, approach, random_offset_mm
from robot_vision.simulation.weather import random_weather

# Seeds below this are kept for tests and benchmarks.
FIRST_TRAINING_SEED = 1_000_000
VIEWS_A_SCENE = 4
_LABELS = (
    *("damper", "tension_clamp", "suspension_clamp", "splice", "unknown") * 3,
    *("damper", "tension_clamp", "marker_ball", "spacer", None),
)


@dataclass(frozen=True)
class View:
    jpeg: np.ndarray
    label: str | None  # None for bare wire
    box: Box | None
    wedge: Wedge | None = None
    anchor_reach_px: float = 0.0  # where the fitting first touches the wire
    range_mm: float = math.inf
    focal_px: float = 0.0
    diameter_mm: float = 0.0
    string_box: Box | None = None
    string_range_mm: float = math.inf

    @property
    def pixels(self) -> np.ndarray:
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR))


def view_of(scene: Scene, position_mm: float, time_s: float, quality: int = 90) -> View:
    camera = Camera(scene)
    pose, jpeg = camera.pose(position_mm, time_s), camera.picture(position_mm, time_s)
    jpeg = cv2.imencode(".jpg", jpeg, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    apex = camera.project(pose, np.array([0, scene.sag.slope(position_mm + 1000), 1]) * 1e9)
    toward = camera.wire_px(pose, position_mm + 500) - apex
    taper = math.tan(math.asin(scene.conductor.radius_mm / math.hypot(*scene.offset_mm)))
    wedge = Wedge(apex[0], apex[1], math.atan2(toward[1], toward[0]), taper)
    view = View(jpeg, None, None, wedge, focal_px=scene.lens.fx_px, diameter_mm=2 * scene.conductor.radius_mm)
    if scene.fittings:
        first = scene.fittings[0]
        reach_px, box = wedge.reach_px(*camera.wire_px(pose, first.anchor_mm)), camera.box(pose, first.outline_mm)
        view = replace(
            view, label=first.label, box=box, anchor_reach_px=reach_px, range_mm=first.start_mm - position_mm
        )
    for outline_mm in (fitting.string_outline_mm for fitting in scene.fittings if len(fitting.string_outline_mm)):
        range_mm = outline_mm[:, 2].min() - position_mm
        view = replace(view, string_box=camera.box(pose, outline_mm), string_range_mm=range_mm)
    return view


def simulated_views(numbers: range, photos: Sequence[np.ndarray] = ()) -> Iterator[View]:
    """A few views of each numbered scene, each with its own mount, light and scenery."""
    rng = np.random.default_rng([FIRST_TRAINING_SEED, numbers.start])
    landscapes = [backdrop.landscape(rng) for _ in range(4 + len(numbers) // 20)]
    for number in numbers:
        scene = approach(FIRST_TRAINING_SEED + number, _LABELS[number % len(_LABELS)])
        for _ in range(VIEWS_A_SCENE):
            weather, offset_mm = random_weather(rng), random_offset_mm(rng)
            range_mm = rng.uniform(900, 3600) if rng.random() < 0.6 else math.exp(rng.uniform(5.7, 8.4))
            if rng.random() < 0.08:  # a camera well off the wire, tilted toward it, as on a test rig
                offset_mm, range_mm = (rng.normal(0, 20), rng.uniform(150, 380)), rng.uniform(350, 1300)
                tilt_rad = np.array([math.atan(offset_mm[1] / range_mm) * rng.uniform(0.6, 1.2), 0, 0])
                weather = replace(weather, tilt_rad=weather.tilt_rad + tilt_rad)
            if photos and rng.random() < 0.35:
                scenery = backdrop.from_photo(rng, photos[rng.integers(len(photos))])
            else:
                scenery = np.roll(landscapes[rng.integers(len(landscapes))], rng.integers(-120, 120), axis=1)
            varied = replace(scene, weather=weather, offset_mm=offset_mm, photo=scenery)
            yield view_of(varied, APPROACH_MM - range_mm, rng.uniform(0, 100), int(rng.integers(70, 98)))
