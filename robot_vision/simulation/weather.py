"""Light, wind and the camera's flaws."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Weather:
    sun: np.ndarray  # unit vector toward it
    sun_colour: np.ndarray
    sky_colour: np.ndarray
    ground_colour: np.ndarray
    gain: float  # above 1 the sky burns out
    veil: float  # stray light in the lens
    steel_grey: float
    blur_px: float
    sharpening: float
    noise_levels: float
    exposure_s: float
    strands: int
    lay_ratio: float  # length of one turn of a strand, in wire diameters
    groove: float
    glint: float  # above 1 the strands' crests are thin bright lines
    notch: float  # depth of the grooves in the outline, in radii
    mottle: float
    tilt_rad: np.ndarray  # pitch, yaw and roll of the mount
    sway_rad: np.ndarray  # two waves for each of those
    sway_hz: np.ndarray
    sway_phase: np.ndarray

    def attitude_rad(self, time_s: float) -> np.ndarray:
        return self.tilt_rad + (self.sway_rad * np.sin(2 * np.pi * self.sway_hz * time_s + self.sway_phase)).sum(axis=0)


def random_weather(rng: np.random.Generator) -> Weather:
    u = rng.uniform
    bearing, height = u(0, 2 * np.pi), u(0.15, 1.2)
    daylight = float(np.exp(u(np.log(0.3), np.log(1.2))))  # low: the camera has exposed for a bright sky
    return Weather(
        sun=np.array([np.cos(height) * np.sin(bearing), np.sin(height), np.cos(height) * np.cos(bearing)]),
        sun_colour=np.array([0.85, 0.95, 1]) * daylight * u(0.3, 1.6) * (rng.random() < 0.55),
        sky_colour=np.array([u(1, 1.3), 1, u(0.8, 1)]) * daylight,
        ground_colour=np.array([u(0.6, 1), 1, u(0.7, 1)]) * daylight * u(0.06, 0.35),
        gain=float(np.exp(rng.normal(0.1, 0.35))),
        veil=u(0, 0.1) ** 2,
        steel_grey=u(25, 150),
        blur_px=u(0.4, 0.9),
        sharpening=u(0, 0.7) * (rng.random() < 0.5),
        noise_levels=u(0.7, 2.2) ** 2,
        exposure_s=u(0.001, 0.012),
        strands=int(rng.integers(12, 27) * rng.choice((-1, 1))),
        lay_ratio=u(10, 15),
        groove=u(0.25, 0.9),
        glint=u(1, 2.2) ** 2,
        notch=u(0, 0.3),
        mottle=u(0, 0.25),
        tilt_rad=np.radians(rng.normal(0, (1.8, 1.2, 0.8))),
        sway_rad=np.radians(u(0.1, 1, (2, 3)) * ((0.7, 0.5, 2.2), (0.3, 0.2, 0.3))),
        sway_hz=u(0.5, 1, (2, 3)) * ((1.0,), (3.0,)),
        sway_phase=u(0, 2 * np.pi, (2, 3)),
    )
