"""The robot's camera in a scene."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numba import njit

from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Box
from robot_vision.simulation import raster
from robot_vision.simulation.scenes import Scene
from robot_vision.simulation.shapes import COLUMNS, A, B, C, Shape, moved

_SOLID_WITHIN_MM = 25_000  # farther fittings are a few pixels at most
_WIRE_KNOTS_MM = np.geomspace(100, 40_000, 22)
_PHASE_KNOTS_MM = np.geomspace(1500, 200_000, 12)
_NOISE_SHIFTS = 200_000
_LEVELS = 16_383
_TO_LINEAR = (np.arange(256, dtype=np.float32) / 255) ** 2.2
_FROM_LINEAR = (255 * (np.arange(_LEVELS + 1) / _LEVELS) ** (1 / 2.2)).astype(np.float32)


@dataclass(frozen=True)
class Pose:
    """World to camera: x right, y down, z forward."""

    rotation: np.ndarray
    shift_mm: np.ndarray


@njit(cache=True, fastmath=True, nogil=True)
def _expose(light: np.ndarray, veil: float, noise: np.ndarray, noise_levels: float, curve: np.ndarray) -> np.ndarray:
    flat = light.reshape(-1)
    pixels = np.empty(flat.size, np.uint8)
    for i in range(flat.size):
        level = curve[np.uint32(min(max(flat[i] + veil, 0.0), 1.0) * _LEVELS)] + noise[i // 3] * noise_levels
        pixels[i] = np.uint8(min(max(level + 0.5, 0.0), 255.0))
    return pixels.reshape(light.shape)


@cache
def _noise_bank(count: int) -> np.ndarray:
    """Fresh noise would cost a quarter of a frame's time, so each frame reads this from another place."""
    return np.random.default_rng(0).standard_normal(count, np.float32)


class Camera:
    def __init__(self, scene: Scene) -> None:
        self.scene, lens = scene, scene.lens
        self._size_px = (lens.width_px, lens.height_px)
        self._matrix = np.array([[lens.fx_px, 0, lens.cx_px], [0, lens.fy_px, lens.cy_px], [0, 0, 1]])
        self._depth = np.empty((lens.height_px * raster.SAMPLES, lens.width_px * raster.SAMPLES), np.float32)
        self._rng = np.random.default_rng([scene.seed, 3])
        self._noise = _noise_bank(lens.width_px * lens.height_px + _NOISE_SHIFTS)

    def pose(self, position_mm: float, time_s: float, swing_rad: float = 0.0) -> Pose:
        """`swing_rad` adds the lurch of a robot that is moving its arms."""
        sag, (right_mm, up_mm) = self.scene.sag, self.scene.offset_mm
        pitch, yaw, roll = self.scene.weather.attitude_rad(time_s) + swing_rad * np.array([0.7, 0.4, 1])
        # The robot rolls about the wire and takes the lens with it.
        body = cv2.Rodrigues(np.array([0, 0, roll]))[0] @ cv2.Rodrigues(np.array([sag.slope(position_mm), 0, 0]))[0]
        mount = np.diag([1, -1, 1]) @ cv2.Rodrigues(np.array([pitch, yaw, 0]))[0]
        on_wire = np.array([0, sag.height_mm(position_mm), position_mm])
        return Pose(mount @ body, mount @ (np.array([right_mm, up_mm, 0]) - body @ on_wire))

    def project(self, pose: Pose, points_mm: np.ndarray) -> np.ndarray:
        seen = (points_mm @ pose.rotation.T + pose.shift_mm) @ self._matrix.T
        return seen[..., :2] / np.maximum(seen[..., 2:], raster.NEAR_MM)

    def wire_px(self, pose: Pose, position_mm: float) -> np.ndarray:
        """Where the wire's axis at this place along the line appears."""
        return self.project(pose, np.array([0, self.scene.sag.height_mm(position_mm), position_mm]))

    def box(self, pose: Pose, outline_mm: np.ndarray) -> Box:
        """Not clipped to the picture."""
        points = self.project(pose, outline_mm)
        (x0, y0), (x1, y1) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return x0, y0, x1, y1

    def picture(self, position_mm: float, time_s: float, swing_rad: float = 0.0) -> np.ndarray:
        scene, weather, lens = self.scene, self.scene.weather, self.scene.lens
        pose = self.pose(position_mm, time_s, swing_rad)
        distant = self._scenery(pose)
        self._draw_bars(distant, pose, position_mm)
        light = cv2.LUT(distant, _TO_LINEAR)
        near = [f.solids for f in scene.fittings if -4000 < f.start_mm - position_mm < _SOLID_WITHIN_MM]
        solids = moved(np.vstack([self._wires(position_mm), *near]), pose.rotation, pose.shift_mm)
        optics = (float(lens.fx_px), float(lens.cx_px), float(lens.cy_px))
        raster.draw_solids(light, solids, optics, self._lighting(pose, position_mm), self._depth)
        turn_rad = weather.attitude_rad(time_s + weather.exposure_s) - weather.attitude_rad(time_s)
        down, across = (self._smear(abs(angle) * lens.fx_px) for angle in turn_rad[:2])
        light = cv2.sepFilter2D(light, -1, across * weather.gain, down)
        noise = self._noise[self._rng.integers(_NOISE_SHIFTS) :]
        return _expose(light, weather.veil, noise, weather.noise_levels, _FROM_LINEAR)

    def _smear(self, motion_px: float) -> np.ndarray:
        """Defocus, motion during the exposure, and the sharpening that cameras add, along one axis."""
        sigma_px, sharpening = np.hypot(self.scene.weather.blur_px, motion_px / 3.5), self.scene.weather.sharpening
        return (1 + sharpening / 2) * cv2.getGaussianKernel(5, sigma_px) - sharpening / 2 * cv2.getGaussianKernel(
            5, 1.6
        )

    def _scenery(self, pose: Pose) -> np.ndarray:
        scenery, focal_px = self.scene.scenery, self.scene.lens.fx_px
        flat = np.array([[focal_px, 0, scenery.shape[1] / 2], [0, -focal_px, scenery.shape[0] / 2], [0, 0, 1]])
        matrix, flags = flat @ pose.rotation.T @ np.linalg.inv(self._matrix), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(scenery, matrix, self._size_px, flags=flags, borderMode=cv2.BORDER_REFLECT)

    def _draw_bars(self, picture: np.ndarray, pose: Pose, position_mm: float) -> None:
        scene, z_mm = self.scene, position_mm + _PHASE_KNOTS_MM
        knots = np.column_stack([0 * z_mm, scene.sag.height_mm(z_mm), z_mm])
        wires = np.column_stack([knots[:-1], knots[1:], np.full(len(z_mm) - 1, 2 * scene.conductor.radius_mm)])
        bars = np.vstack([scene.towers_mm, *(wires + (x, y, 0, x, y, 0, 0) for x, y in scene.phases_mm)])
        ends = bars[:, :6].reshape(-1, 2, 3)
        depths_mm = ends @ pose.rotation[2] + pose.shift_mm[2]
        ends_px, widths_px = self.project(pose, ends), bars[:, 6] * scene.lens.fx_px / np.abs(depths_mm).mean(axis=1)
        shown = (depths_mm.min(axis=1) > 500) & (widths_px > 0.1)
        lit = 0.6 + 0.8 * (np.arange(len(bars)) * 0.618 % 1)  # each bar catches the light differently
        greys = scene.weather.steel_grey * lit + np.minimum(depths_mm[:, 0] / 2000, 50)
        raster.draw_bars(picture, np.column_stack([ends_px.reshape(-1, 4), widths_px, greys])[shown])

    def _wires(self, position_mm: float) -> np.ndarray:
        scene, wire = self.scene, self.scene.conductor
        z_mm = np.unique(np.minimum(np.r_[position_mm + _WIRE_KNOTS_MM, scene.sag.support_mm], scene.wire_ends_mm))
        z_mm = z_mm[(z_mm > position_mm) & (z_mm <= position_mm + _WIRE_KNOTS_MM[-1])]
        if len(z_mm) < 2:
            return np.empty((0, COLUMNS))
        piece = Shape()
        piece.rod((0, 0, 0), (0, 0, 1), wire.radius_mm, wire.material)
        rows, knots = piece.solids().repeat(len(z_mm) - 1, axis=0), np.c_[0 * z_mm, scene.sag.height_mm(z_mm), z_mm]
        rows[:, A:B], rows[:, B:C] = knots[:-1], knots[1:] + (0, 0, 0.5)
        return np.vstack([rows, *(moved(rows, np.eye(3), np.array([x, y, 0])) for x, y in wire.partners_mm)])

    def _lighting(self, pose: Pose, position_mm: float) -> np.ndarray:
        weather = self.scene.weather
        directions = np.array([weather.sun, (0, 1, 0), (0, 0, 1)]) @ pose.rotation.T
        pitch_mm = weather.lay_ratio * 2 * self.scene.conductor.radius_mm / abs(weather.strands)
        strands = (weather.strands, pitch_mm, weather.groove, position_mm, weather.mottle, weather.glint, weather.notch)
        return np.r_[directions.ravel(), weather.sun_colour, weather.sky_colour, weather.ground_colour, strands]


def film(scene: Scene, start_mm: float, speed_mm_s: float, count: int, fps: float = 10) -> Iterator[Frame]:
    """Frames from a robot that moves at a steady speed, whatever it sees."""
    camera = Camera(scene)
    for index in range(count):
        yield Frame(camera.picture(start_mm + speed_mm_s * index / fps, index / fps), index, index / fps)
