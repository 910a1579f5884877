"""Where the wire lies, from the two edges that it shows the lens.

Each edge spans a plane through the lens that touches the wire. The planes meet along the wire's direction, the angle
between them gives the distance to its axis, and their bisector points at that axis. None of this depends on how the
camera is tilted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.errors import CalibrationError

LEAST_FRAMES = 3
LEAST_AGREEING = 0.5  # of all the frames
MOST_DOUBT = 0.025  # one standard error, as a share of the distance
_AGREEMENT = (0.15, np.radians(12))  # in distance and in direction; sway rolls the camera by a few degrees
_INDEPENDENT_FRAMES = 12  # neighbours in a video share their background and their sway, and so their errors


@dataclass(frozen=True)
class MountFit:
    right_mm: float
    up_mm: float
    doubt_mm: float  # one standard error
    sway_deg: float  # standard deviation of the roll
    aim_deg: tuple[float, float]  # where the wire vanishes: right of the camera's axis, and above it
    frames_used: int
    frames: int


def fit_mount(edge_rays: Sequence[np.ndarray | None], diameter_mm: float) -> MountFit:
    """For each frame, rays [2 edges, points, 3] along the wire's edges, or None where no wire was found."""
    seen = np.array([_locate(rays, diameter_mm) for rays in edge_rays if rays is not None]).reshape(-1, 2, 2)
    offsets, aims = seen[:, 0, 0] + 1j * seen[:, 0, 1], seen[:, 1]
    needed = max(LEAST_FRAMES, LEAST_AGREEING * len(edge_rays))
    if len(offsets) < needed:
        raise CalibrationError(
            f"the wire was found in {len(offsets)} of {len(edge_rays)} frames, and at least {np.ceil(needed):.0f} are "
            "needed: film some seconds of bare wire, in daylight, with the camera looking along it"
        )
    # As logarithms of ratios, the real part is the difference in distance and the imaginary part that in direction.
    apart = np.log(offsets[:, None] / offsets)
    agree = (abs(apart.real) < _AGREEMENT[0]) & (abs(apart.imag) < _AGREEMENT[1])
    typical = np.argmin(np.minimum(abs(apart), _AGREEMENT[0]).sum(axis=0))
    used = agree[:, typical]
    if used.sum() < needed:
        raise CalibrationError(
            f"only {used.sum()} of {len(edge_rays)} frames agree on where the wire lies: "
            "film bare wire against a plain background, with no other wire near"
        )
    spread = apart[used, typical]
    # The mean suits the direction, which swings evenly; the median suits the distance, whose errors have outliers.
    offset = offsets[typical] * np.exp(np.median(spread.real) + 1j * spread.imag.mean())
    doubt = np.std(spread, ddof=1) / np.sqrt(min(used.sum(), _INDEPENDENT_FRAMES))
    if doubt > MOST_DOUBT:
        raise CalibrationError(
            f"the wire's place is uncertain by {doubt:.1%} (limit {MOST_DOUBT:.1%}): "
            "film for longer, against a plain background, and let the robot stop swinging"
        )
    right_deg, up_deg = np.degrees(np.median(aims[used], axis=0)).tolist()
    sway_deg = float(np.degrees(spread.imag.std()))
    place_mm = float(offset.real), float(offset.imag), float(doubt * abs(offset))
    return MountFit(*place_mm, sway_deg, (right_deg, up_deg), int(used.sum()), len(edge_rays))


def _locate(edge_rays: np.ndarray, diameter_mm: float) -> np.ndarray:
    """One frame's right and up in millimetres, then its aim in radians."""
    normals = np.linalg.svd(edge_rays)[2][:, -1]
    middles = edge_rays.mean(axis=1)
    normals *= np.sign(np.sum(normals * middles[::-1], axis=1, keepdims=True))  # each toward the other edge
    along = np.cross(*normals)
    along *= np.sign(along[2]) / np.linalg.norm(along)
    toward = normals.sum(axis=0)  # its length is twice the sine of half the angle between the planes
    to_axis_mm = toward * diameter_mm / (toward @ toward)
    # Turn the camera to look straight along the wire, without rolling it.
    right_mm, down_mm = to_axis_mm[:2] - along[:2] * to_axis_mm[2] / (1 + along[2])
    return np.array([(right_mm, -down_mm), np.arctan2(along[:2] * (1, -1), along[2])])
