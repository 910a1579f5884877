"""The wire's outline, measured more carefully than guidance has time for.

A wire's rim mirrors what lies behind it, and its strands notch it, so its strongest edge lies inside its outline by
up to a tenth of its width. Here each edge is taken where the last change of colour dies out.
"""

import cv2
import numpy as np

from robot_vision.perception.wedge import Wedge

_BANDS = [(start, start + 0.17) for start in np.linspace(0.2, 0.8, 6)]  # as shares of the wire in view
_STEP_PX = 0.25
_FAINTEST = 0.25  # of the strongest change; a camera's sharpening leaves a halo that is fainter
_MOST_NARROWING = 0.05  # an outline cannot lie far inside the strongest edge: more is the background's doing
_BLUR_PX = 1.3  # how far that much of an edge spreads. It moves both edges alike, and so hardly bears on the result


def outline_px(pixels: np.ndarray, wedge: Wedge) -> np.ndarray:
    """Points [2 edges, bands, (x, y)] on a straight line along each edge."""
    border_px = wedge.border_px(pixels.shape)
    bands = [np.linspace(far * border_px, near * border_px, 40) for far, near in _BANDS]
    reaches_px = np.mean(bands, axis=1)
    one, other = np.triu_indices(len(bands), 1)
    edges = []
    for side in (-1, 1):
        outside_px = np.array([_outside_px(pixels, wedge, side, band) for band in bands]) - _BLUR_PX
        # Theil and Sen's line: a band or two may have caught something in the background.
        slope = np.median((outside_px[one] - outside_px[other]) / (reaches_px[one] - reaches_px[other]))
        slope = max(slope, -_MOST_NARROWING * wedge.taper)
        line_px = slope * reaches_px + np.median(outside_px - slope * reaches_px)
        edges.append(_points_px(wedge, reaches_px, side * (1 + line_px / (wedge.taper * reaches_px))))
    return np.array(edges)


def _points_px(wedge: Wedge, reaches_px: np.ndarray, half_widths: np.ndarray) -> np.ndarray:
    axis, edge = (np.stack(wedge.points_px(reaches_px, side), axis=-1) for side in (0, 1))
    return axis + (edge - axis) * half_widths[..., None]


def _outside_px(pixels: np.ndarray, wedge: Wedge, side: int, reaches_px: np.ndarray) -> float:
    """How far outside the wedge's edge the outline lies, along one band of the wire."""
    half_px = wedge.taper * reaches_px.mean()
    across_px, limit_px = np.arange(-3, 8 + 0.25 * half_px, _STEP_PX), 2 + 0.2 * half_px
    places = _points_px(wedge, reaches_px[:, None], side * (1 + across_px / half_px)).astype(np.float32)
    strip = cv2.remap(pixels, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    colours = np.atleast_3d(strip).mean(axis=0)  # averaging along the wire removes strands and most background
    change = cv2.GaussianBlur(np.linalg.norm(np.gradient(colours, axis=0), axis=1), (0, 0), 1.5).ravel()
    strongest, background = change[across_px < 2].max(), change[across_px > limit_px].mean()
    least = np.clip(2 * background, _FAINTEST * strongest, 0.8 * strongest)
    last = np.flatnonzero((change >= least) & (across_px < limit_px))[-1]
    return across_px[last] + _STEP_PX * np.clip((change[last] - least) / (change[last] - change[last + 1] + 1e-9), 0, 1)
