"""The mount and range figures of docs/calibration.md.

Run as `python -m robot_vision.bench.measure_trials DATA [TRIAL...]`.
"""

import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.errors import CalibrationError
from robot_vision.bench.measure_mount import measure_mount, sampled
from robot_vision.bench.measure_range import correct_ranges, read_ranges, shots_in
from robot_vision.bench.rig import read_rig
from robot_vision.frames.frame import Frame
from robot_vision.frames.sources import open_source
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.setup_files import load_setup
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach


def rendered(data: Path) -> Iterator[str]:
    rigs, setup = sorted(data.glob("rendered/*/rig.json")), load_setup()
    yield _mounts((read_rig(rig).applied_to(setup), sampled(open_source(rig.with_name("video.mp4")))) for rig in rigs)


def simulated(_: Path) -> Iterator[str]:
    scenes, setup = (approach(seed, None) for seed in range(1000, 1030)), load_setup()
    yield _mounts((replace(setup, lens=s.lens, settings=s.settings), film(s, 0, 300, 24, fps=5)) for s in scenes)


def real(data: Path) -> Iterator[str]:
    setup = load_setup()
    for name in ("marker_ball", "damper", "suspension_clamp"):
        readings = list(read_ranges(setup, shots_in(data / "robot_view" / name / "truth.csv", None)))
        fit = correct_ranges(setup, readings, from_lens=False, count=5).fit
        errors = abs(fit.errors[~fit.fitted])
        yield f"{name}: {len(errors)} other frames, median {np.median(errors):.1%}, worst {errors.max():.1%}"


def _mounts(runs: Iterable[tuple[Setup, Iterable[Frame]]]) -> str:
    errors, refused = [], 0
    for setup, frames in runs:
        wire = setup.settings.conductor
        assert wire.diameter_mm and wire.offset_mm
        try:
            fit = measure_mount(setup, frames, wire.diameter_mm)
            errors.append(math.dist((fit.right_mm, fit.up_mm), wire.offset_mm) / math.hypot(*wire.offset_mm))
        except CalibrationError:
            refused += 1
    within = sum(error <= 0.05 for error in errors)
    spread = f"median {np.median(errors):.1%}, worst {max(errors):.1%}"
    return f"{within} of {len(errors)} within 5%, {refused} refused; {spread}"


if __name__ == "__main__":
    trials = {trial.__name__: trial for trial in (rendered, simulated, real)}
    for name in sys.argv[2:] or trials:
        for line in trials[name](Path(sys.argv[1])):
            print(f"{name}: {line}", flush=True)
