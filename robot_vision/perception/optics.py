"""From pixels to millimetres, with a calibration or with nominal figures."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from calibration.lens import Lens
from robot_vision.perception.conductor import Mount
from robot_vision.perception.places import Box, clipped
from robot_vision.perception.wedge import Wedge
from robot_vision.settings.line import ConductorSettings

NOMINAL_DIAMETER_MM = 24.0
NOMINAL_FOCAL_WIDTHS = 0.9  # 58 degrees across the picture's longer side
_WORKING_SIDE_PX = 480


@dataclass(frozen=True, eq=False)
class Optics:
    """Perception works on square pixels, and on large pictures after shrinking them."""

    size_px: tuple[int, int]
    zoom: tuple[float, float]  # input pixels a working pixel, across and down
    mount: Mount
    stretch: list[float]  # by distance from the centre in pixels: what undoes the lens's distortion
    diameter_mm: float
    distance_mm: float | None  # from the lens to the wire's axis
    calibrated: bool

    def working(self, pixels: np.ndarray) -> np.ndarray:
        if self.zoom == (1, 1):
            return np.ascontiguousarray(pixels)
        return cv2.resize(pixels, self.size_px, interpolation=cv2.INTER_AREA)

    def to_input(self, x_px: float, y_px: float) -> tuple[float, float]:
        return round(float(x_px) * self.zoom[0], 1), round(float(y_px) * self.zoom[1], 1)

    def input_box(self, box: Box) -> Box:
        x0, y0, x1, y1 = clipped(box, self.size_px[::-1])
        return (*self.to_input(x0, y0), *self.to_input(x1, y1))

    @property
    def width_by_range(self) -> float:
        """The wire's width in pixels times its range in millimetres, which is the same all along it."""
        return self.mount.focal_px * self.diameter_mm

    def range_mm(self, wedge: Wedge, reach_px: float) -> float:
        """Along the wire, from the lens to the place that appears at this reach."""
        x_px = wedge.apex_x_px + reach_px * math.cos(wedge.bearing_rad)
        y_px = wedge.apex_y_px + reach_px * math.sin(wedge.bearing_rad)
        (ax, ay), (x, y) = self._ray(wedge.apex_x_px, wedge.apex_y_px), self._ray(x_px, y_px)
        tangent = math.hypot(ay - y, x - ax, ax * y - ay * x) / (1 + ax * x + ay * y)
        return (self.distance_mm or self.diameter_mm / (2 * wedge.taper)) / max(tangent, 1e-6)

    def _ray(self, x_px: float, y_px: float) -> tuple[float, float]:
        x_px, y_px = x_px - self.mount.centre_px[0], y_px - self.mount.centre_px[1]
        gain = self.stretch[min(int(math.hypot(x_px, y_px)), len(self.stretch) - 1)] / self.mount.focal_px
        return x_px * gain, y_px * gain


@lru_cache(maxsize=8)
def optics_for(width_px: int, height_px: int, lens: Lens | None, wire: ConductorSettings) -> Optics:
    calibrated = bool(lens and wire.offset_mm and wire.diameter_mm)
    focal_px = NOMINAL_FOCAL_WIDTHS * max(width_px, height_px)
    nominal = Lens(width_px, height_px, focal_px, focal_px, (width_px - 1) / 2, (height_px - 1) / 2)
    lens = lens.for_size(width_px, height_px) if lens else nominal
    shrink = max(1, int(min(width_px, height_px) / _WORKING_SIDE_PX + 0.3))  # whole factors are the quick ones
    aspect = lens.fy_px / lens.fx_px if abs(lens.fy_px / lens.fx_px - 1) > 0.01 else 1
    size_px = (max(1, round(width_px / shrink)), max(1, round(height_px / shrink / aspect)))
    zoom = (width_px / size_px[0], height_px / size_px[1])
    focal_px, centre_px = lens.fx_px / zoom[0], (lens.cx_px / zoom[0], lens.cy_px / zoom[1])
    radii_px = np.arange(max(size_px)) + 0.5
    rays = lens.unproject(np.column_stack([lens.cx_px + radii_px * zoom[0], np.full(len(radii_px), lens.cy_px)]))
    stretch = rays[:, 0] / np.maximum(rays[:, 2], 0.2) * focal_px / radii_px
    mount, distance_mm = Mount(centre_px, focal_px), None
    if wire.offset_mm:
        (right_mm, up_mm), distance_mm = wire.offset_mm, math.hypot(*wire.offset_mm)
        taper = wire.diameter_mm and math.tan(math.asin(wire.diameter_mm / 2 / distance_mm))
        mount = Mount(centre_px, focal_px, math.atan2(-up_mm, right_mm), taper)
    diameter_mm = wire.diameter_mm or NOMINAL_DIAMETER_MM
    return Optics(size_px, zoom, mount, stretch.tolist(), diameter_mm, distance_mm, calibrated)
