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
class Mark:
    """A fitting in a view."""

    label: str
    box: Box
    range_mm: float
    anchor_reach_px: float = 0.0  # where it first touches the wire
    end_reach_px: float = 0.0  # where the wire leaves it; 0 when it never does


@dataclass(frozen=True)
class View:
    jpeg: np.ndarray
    marks: tuple[Mark, ...]  # nearest first
    wedge: Wedge | None = None
    focal_px: float = 0.0  # 0 for a real picture, whose lens is not known
    diameter_mm: float = 0.0
    string: Mark | None = None  # our own insulators

    @property
    def pixels(self) -> np.ndarray:
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR))


def as_jpeg(pixels: np.ndarray, quality: int = 95) -> np.ndarray:
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]


def view_of(scene: Scene, position_mm: float, time_s: float, quality: int = 90) -> View:
    camera = Camera(scene)
    pose, jpeg = camera.pose(position_mm, time_s), as_jpeg(camera.picture(position_mm, time_s), quality)
    apex = camera.project(pose, np.array([0, scene.sag.slope(position_mm + 1000), 1]) * 1e9)
    toward = camera.wire_px(pose, position_mm + 500) - apex
    taper = math.tan(math.asin(scene.conductor.radius_mm / math.hypot(*scene.offset_mm)))
    wedge = Wedge(apex[0], apex[1], math.atan2(toward[1], toward[0]), taper)
    marks, string = [], None
    for fitting in scene.fittings:
        anchor_px, end_px = (wedge.reach_px(*camera.wire_px(pose, at)) for at in (fitting.anchor_mm, fitting.end_mm))
        box, goes_on = camera.box(pose, fitting.outline_mm), scene.wire_ends_mm > fitting.end_mm + 1000
        marks.append(Mark(fitting.label, box, fitting.start_mm - position_mm, anchor_px, end_px * goes_on))
        if len(outline_mm := fitting.string_outline_mm):
            string = Mark("insulator", camera.box(pose, outline_mm), outline_mm[:, 2].min() - position_mm)
    return View(jpeg, tuple(marks), wedge, scene.lens.fx_px, 2 * scene.conductor.radius_mm, string)


def simulated_views(numbers: range, photos: Sequence[np.ndarray] = ()) -> Iterator[View]:
    """A few views of each numbered scene, each with its own mount, light and scenery."""
    rng = np.random.default_rng([FIRST_TRAINING_SEED, numbers.start])
    landscapes = [backdrop.landscape(rng) for _ in range(4 + len(numbers) // 20)]
    for number in numbers:
        scene = approach(FIRST_TRAINING_SEED + number, _LABELS[number % len(_LABELS)])
        for _ in range(VIEWS_A_SCENE):
            weather, offset_mm = random_weather(rng), random_offset_mm(rng)
            range_mm = rng.uniform(700, 3400) if rng.random() < 0.55 else math.exp(rng.uniform(5.1, 8.4))
            if rng.random() < 0.08:  # a camera well off the wire, tilted toward it, as on a test rig
                offset_mm, range_mm = (rng.normal(0, 20), rng.uniform(150, 380)), rng.uniform(350, 1300)
                tilt_rad = np.array([math.atan(offset_mm[1] / range_mm) * rng.uniform(0.6, 1.2), 0, 0])
                weather = replace(weather, tilt_rad=weather.tilt_rad + tilt_rad)
            if photos and rng.random() < 0.25:
                scenery = backdrop.from_photo(rng, photos[int(rng.integers(len(photos)))])
            else:
                scenery = np.roll(landscapes[rng.integers(len(landscapes))], rng.integers(-120, 120), axis=1)
            varied = replace(scene, weather=weather, offset_mm=offset_mm, photo=scenery)
            yield view_of(varied, APPROACH_MM - range_mm, rng.uniform(0, 100), int(rng.integers(70, 98)))
