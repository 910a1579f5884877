"""A calibrated lens: between pixels and rays.

Rays are in the camera's frame: x right, y down, z ahead. The centre of the top left pixel is (0, 0).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calibration.errors import CalibrationError

SHAPE_TOLERANCE = 0.01  # 1640x1232 and 640x480 show the same view, and differ in shape by 0.2%
FOCUS_TOLERANCE_DIOPTRES = 0.1
_LEAST_SLOPE = 0.05  # where the radial polynomial gets this flat, it is about to fold back


@dataclass(frozen=True)
class Lens:
    width_px: int
    height_px: int
    fx_px: float
    fy_px: float
    cx_px: float
    cy_px: float
    distortion: tuple[float, ...] = ()  # in OpenCV's order
    fisheye: bool = False
    # How the camera was set, as JSON values: sensor, sensor_size, crop, flip, lens_position. Empty when unknown.
    camera_mode: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def for_size(self, width_px: int, height_px: int) -> "Lens":
        """The same view at another size. Another shape means another crop, which is refused."""
        same = (width_px, height_px) == (self.width_px, self.height_px)
        return self if same else _resized(self, width_px, height_px)

    def check_mode(self, camera_mode: Mapping[str, Any]) -> None:
        """Refuse a camera that is set otherwise than at calibration. Only keys known on both sides count."""
        changes = [
            f"{key} was {then}, is {camera_mode[key]}"
            for key, then in self.camera_mode.items()
            if key in camera_mode and not _same_setting(then, camera_mode[key])
        ]
        if changes:
            raise CalibrationError(
                f"the camera is set otherwise than at calibration ({'; '.join(changes)}): set it back or recalibrate"
            )

    def project(self, rays: ArrayLike) -> np.ndarray:
        """Pixels [..., 2] of rays or points [..., 3]. What lies behind a pinhole lens gives NaN."""
        rays = np.asarray(rays, np.float64)
        x, y, z = rays[..., 0], rays[..., 1], rays[..., 2]
        if self.fisheye:
            across = np.maximum(np.hypot(x, y), 1e-12)
            to_plane = np.arctan2(across, z) / across
        else:
            to_plane = 1 / np.where(z > 0, z, np.nan)
        x, y = x * to_plane, y * to_plane
        if any(self.distortion):
            gain = self._radial_gain(np.minimum(x * x + y * y, self._fold_radius**2))
            shift_x, shift_y = self._decentring(x, y)
            x, y = x * gain + shift_x, y * gain + shift_y
        return np.stack([x * self.fx_px + self.cx_px, y * self.fy_px + self.cy_px], axis=-1)

    def unproject(self, pixels: ArrayLike) -> np.ndarray:
        """Rays [..., 3] of length 1 through pixels [..., 2]."""
        pixels = np.asarray(pixels, np.float64)
        x, y = (pixels[..., 0] - self.cx_px) / self.fx_px, (pixels[..., 1] - self.cy_px) / self.fy_px
        if any(self.distortion):
            x, y = self._undistorted(x, y)
        radius = np.hypot(x, y)
        if self.fisheye:
            across = np.sinc(radius / np.pi)
            return np.stack([x * across, y * across, np.cos(radius)], axis=-1)
        z = 1 / np.hypot(radius, 1)
        return np.stack([x * z, y * z, z], axis=-1)

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx_px, 0, self.cx_px], [0, self.fy_px, self.cy_px], [0, 0, 1]], np.float64)

    @property
    def view_deg(self) -> tuple[float, float]:
        """The angles from edge to edge, across and down."""
        right, bottom = self.width_px - 0.5, self.height_px - 0.5
        edges = self.unproject([(-0.5, self.cy_px), (right, self.cy_px), (self.cx_px, -0.5), (self.cx_px, bottom)])
        across, down = np.degrees(np.arccos(edges[:, 2])).reshape(2, 2).sum(axis=1)
        return float(across), float(down)

    @cached_property
    def _terms(self) -> tuple[float, ...]:
        return (*self.distortion, *[0.0] * 12)[:12]

    def _radial_gain(self, r2: np.ndarray) -> np.ndarray:
        k = self._terms
        if self.fisheye:
            return 1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])))
        gain = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))
        return gain / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]))) if any(k[5:8]) else gain

    @cached_property
    def _is_decentred(self) -> bool:
        return not self.fisheye and any(self._terms[2:4] + self._terms[8:])

    def _decentring(self, x: np.ndarray, y: np.ndarray) -> tuple[Any, Any]:
        if not self._is_decentred:
            return 0.0, 0.0
        p1, p2, *_, s1, s2, s3, s4 = self._terms[2:]
        r2, shared = x * x + y * y, 2 * (p1 * y + p2 * x)
        return x * shared + r2 * (p2 + s1 + s2 * r2), y * shared + r2 * (p1 + s3 + s4 * r2)

    @cached_property
    def _radii(self) -> np.ndarray:
        return np.linspace(0, np.pi, 8192) if self.fisheye else np.tan(np.linspace(0, 1.55, 8192))

    @cached_property
    def _fold_radius(self) -> float:
        """A fitted polynomial turns back outside the picture, and would draw things into it that are not in view.

        From here outwards the gain is held, so that each ray has its own pixel.
        """
        radii = self._radii
        folding = np.diff(radii * self._radial_gain(radii**2)) < _LEAST_SLOPE * np.diff(radii)
        return float(radii[np.argmax(folding)] if folding.any() else radii[-1])

    @cached_property
    def _inverse_gain(self) -> tuple[np.ndarray, np.ndarray]:
        gain = self._radial_gain(np.minimum(self._radii, self._fold_radius) ** 2)
        return self._radii * gain, 1 / gain

    def _undistorted(self, seen_x: np.ndarray, seen_y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = seen_x, seen_y
        for _ in range(30):
            undo = np.interp(np.hypot(x, y), *self._inverse_gain)
            ideal = x * undo, y * undo
            if not self._is_decentred:
                break
            shift_x, shift_y = self._decentring(*ideal)
            before, x, y = (x, y), seen_x - shift_x, seen_y - shift_y
            if not (np.hypot(x - before[0], y - before[1]) > 1e-6).any():
                break
        return ideal


@lru_cache(maxsize=8)  # asked for on every frame, and a lens keeps tables
def _resized(lens: Lens, width_px: int, height_px: int) -> Lens:
    across, down = width_px / lens.width_px, height_px / lens.height_px
    if abs(across / down - 1) > SHAPE_TOLERANCE:
        raise CalibrationError(
            f"the lens was calibrated at {lens.width_px}x{lens.height_px}, and a picture of {width_px}x{height_px} "
            "is another crop of the view: calibrate at this size, or use a size of the same shape"
        )
    return replace(
        lens,
        width_px=width_px,
        height_px=height_px,
        fx_px=lens.fx_px * across,
        fy_px=lens.fy_px * down,
        cx_px=(lens.cx_px + 0.5) * across - 0.5,
        cy_px=(lens.cy_px + 0.5) * down - 0.5,
    )


def _same_setting(then: Any, now: Any) -> bool:
    if isinstance(then, float) and isinstance(now, int | float):
        return abs(then - now) <= FOCUS_TOLERANCE_DIOPTRES
    return bool(then == (list(now) if isinstance(now, tuple) else now))
