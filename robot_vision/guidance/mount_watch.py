"""Noticing a knocked camera: the wire settles somewhere else in the picture than it used to."""

import math
from dataclasses import dataclass

from robot_vision.perception.conductor import Mount
from robot_vision.perception.wedge import Wedge

_MOVED_RAD = (0.07, 0.07, 0.11)  # yaw, pitch, roll: well above what is left of sway after averaging
_RECENT_S, _USUAL_S = 0.6, 30.0
Angles = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class MountWatch:
    usual_rad: Angles = (0.0, 0.0, 0.0)
    recent_rad: Angles = (0.0, 0.0, 0.0)
    watched_s: float = 0.0

    @property
    def moved(self) -> bool:
        return any(abs(a - b) > limit for a, b, limit in zip(self.usual_rad, self.recent_rad, _MOVED_RAD, strict=True))

    def seen(self, wedge: Wedge, mount: Mount, interval_s: float) -> "MountWatch":
        yaw, pitch = wedge.apex_x_px - mount.centre_px[0], wedge.apex_y_px - mount.centre_px[1]
        roll_rad = math.remainder(wedge.bearing_rad - (mount.bearing_rad or 0), math.tau)
        now_rad, watched_s = (yaw / mount.focal_px, pitch / mount.focal_px, roll_rad), self.watched_s + interval_s

        def averaged(mean_rad: Angles, span_s: float) -> Angles:
            share = min(1, interval_s / min(span_s, watched_s))
            return tuple(mean + share * (now - mean) for mean, now in zip(mean_rad, now_rad, strict=True))

        usual_rad = self.usual_rad if self.moved else averaged(self.usual_rad, _USUAL_S)
        return MountWatch(usual_rad, averaged(self.recent_rad, _RECENT_S), watched_s)
