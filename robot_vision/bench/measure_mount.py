"""Measuring where the wire lies, with the same wire finder that guides the robot."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import numpy as np

from calibration.mount import MountFit, fit_mount
from robot_vision.bench.measure_outline import outline_px
from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.guidance.setup import Setup
from robot_vision.perception.optics import optics_for
from robot_vision.perception.survey import survey
from robot_vision.settings.editing import Changes
from robot_vision.settings.line import ConductorSettings, RangeSettings
from robot_vision.settings.schema import Settings

FRAMES_A_SECOND = 10
MOST_FRAMES = 300
_SAME_MOUNT = 0.03  # of the distance: a smaller change is within the measurement's own error


def sampled(frames: Iterable[Frame], count: int = MOST_FRAMES) -> Iterator[Frame]:
    """Sway takes a second or two, so time matters here, and not the number of frames."""
    moments = groupby(frames, lambda frame: round(frame.time_s * FRAMES_A_SECOND))
    return islice((next(moment) for _, moment in moments), count)


def measure_mount(setup: Setup, frames: Iterable[Frame], diameter_mm: float) -> MountFit:
    if setup.lens is None:
        raise InputError("the settings name no camera.calibration: run `calibrate camera` first")
    edge_rays: list[np.ndarray | None] = []
    # The old mount is forgotten, or the search would find only what agrees with it.
    wire = ConductorSettings(diameter_mm=diameter_mm)
    for frame in frames:
        height_px, width_px = frame.pixels.shape[:2]
        optics = optics_for(width_px, height_px, setup.lens, wire)
        if wedge := survey(frame.pixels, optics, setup.namer).wedge:
            points_px = (outline_px(optics.working(frame.pixels), wedge) + 0.5) * optics.zoom - 0.5
            edge_rays.append(setup.lens.for_size(width_px, height_px).unproject(points_px))
        else:
            edge_rays.append(None)
    return fit_mount(edge_rays, diameter_mm)


def mount_changes(settings: Settings, fit: MountFit, diameter_mm: float) -> Changes:
    """A range correction made for another mount would now be wrong, so it is taken back."""
    place_mm, old_mm = (round(fit.right_mm, 1), round(fit.up_mm, 1)), settings.conductor.offset_mm
    changes = {"conductor": {"diameter_mm": diameter_mm, "right_mm": place_mm[0], "up_mm": place_mm[1]}}
    moved = old_mm is None or math.dist(place_mm, old_mm) > _SAME_MOUNT * math.hypot(*place_mm)
    if moved and settings.range != RangeSettings():
        changes["range"] = RangeSettings().model_dump()
    return changes
