"""Averaging the wire's apex over many pictures, with the camera's sway taken out.

Every range is measured from the apex, and one picture places it five times less well than it does the wire's edges.
"""

from dataclasses import dataclass, replace

import numpy as np

from robot_vision.perception.conductor import Mount
from robot_vision.perception.sway import apex_shift
from robot_vision.perception.wedge import Wedge

_WIDTH_NOISE_PX = 0.35
_FLOW_GAIN = 2.0  # patches share their errors, so the flow is less sure than its fit says
_DRIFT_PX = 0.06  # a picture, as the wire sags away from the scenery
_OUTLIER_GAIN = 0.5
_YIELDING = 0.001  # pictures that keep disagreeing win in the end
_MOST_PX = 60.0
_GROSS_PX, _MOST_PROTESTS, _THIN_PROTEST = 4.5, 4, 0.5  # a misfit of the width, and pictures in a row that show it


@dataclass(frozen=True, slots=True)
class Steady:
    wedge: Wedge
    variance_px2: float  # of the apex, along the wire
    scenery: bytes  # the small grey picture that the wedge belongs to
    gauge_px: float = 0.0  # how far the SVM last moved the edges' apex back
    gauge_age: int = 0  # in pictures
    protests: float = 0.0


def carried(steady: Steady | None, scenery: np.ndarray, mount: Mount) -> Steady | None:
    """Where the apex must be in a new picture."""
    if not steady or len(steady.scenery) != scenery.size:
        return None
    before, wedge = np.frombuffer(steady.scenery, np.uint8).reshape(scenery.shape), steady.wedge
    right_px, down_px, variance_px2 = apex_shift(before, scenery, wedge, mount)
    wedge = Wedge(wedge.apex_x_px + right_px, wedge.apex_y_px + down_px, wedge.bearing_rad, wedge.taper)
    variance_px2 = steady.variance_px2 + _FLOW_GAIN * variance_px2 + _DRIFT_PX**2
    return replace(steady, wedge=wedge, variance_px2=variance_px2, scenery=scenery.tobytes())


def fused(expected: Steady | None, seen: Wedge, scenery: np.ndarray) -> Steady:
    """A Kalman update along the wire, in which an outlier counts little. Across the wire one picture is enough."""
    noise_px2 = (_WIDTH_NOISE_PX / (2 * seen.taper)) ** 2
    miss_px = seen.reach_px(*expected.wedge.apex_px) if expected else 0
    # A wire that is wider than expected means that ranges are too long, so that is believed sooner.
    protest = (1.0 if miss_px > 0 else _THIN_PROTEST) * (abs(2 * seen.taper * miss_px) > _GROSS_PX)
    protests = expected.protests + protest if expected and protest else 0.0
    if not expected or abs(miss_px) > _MOST_PX or protests >= _MOST_PROTESTS:
        return Steady(seen, noise_px2, scenery.tobytes())
    variance_px2 = expected.variance_px2 + _YIELDING * miss_px**2
    gain = variance_px2 / (variance_px2 + noise_px2 + _OUTLIER_GAIN * miss_px**2)
    wedge = seen.moved_back((gain - 1) * miss_px, seen.taper)
    return replace(expected, wedge=wedge, variance_px2=(1 - gain) * variance_px2, protests=protests)
