"""A calibrated lens."""

from dataclasses import dataclass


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
