"""The namer on blocks of range that were left out of its training: `python -m robot_vision.training.namer_check DATA`.

Each real sequence shows one specimen in one scene, so frames that it trained on say little.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from robot_vision.bench.truth import read_truth
from robot_vision.frames.sources import open_source
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import step
from robot_vision.models.model_file import Model, load_model
from robot_vision.perception.scan_boxes import overlaps
from robot_vision.settings.schema import Settings
from robot_vision.training.namer import train_bundled
from robot_vision.training.namer_photos import SEQUENCES
from robot_vision.training.noise import with_noise

LEFT_OUT_MM = ((300, 390), (550, 640), (800, 890))
_VARIANTS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "as taken": lambda pixels, _: pixels,
    "mirrored": lambda pixels, _: cv2.flip(pixels, 1),
    "brightened": lambda pixels, _: cv2.convertScaleAbs(pixels, alpha=1.4, beta=20),
    "noisy": with_noise,
}


def _figures(setup: Setup, folder: Path, variant: str) -> str:
    truths, memory, rng = read_truth(folder / "truth.csv"), Memory(), np.random.default_rng(0)
    rows = []  # left out, called clear, found, named, our range, true range
    for frame in open_source(folder):
        truth, frame = truths[frame.index], replace(frame, pixels=_VARIANTS[variant](frame.pixels, rng))
        assert truth.box and truth.range_mm
        decision, memory = step(setup, memory, frame, RobotState())
        (x0, y0, x1, y1), width_px = truth.box, frame.pixels.shape[1]
        box = np.array([(width_px - x1, y0, width_px - x0, y1) if variant == "mirrored" else truth.box])
        found = next((o for o in decision.obstacles if overlaps(np.array([o.box]), box).item() >= 0.3), None)
        left_out = any(near <= truth.range_mm <= far for near, far in LEFT_OUT_MM)
        seen = (True, found.label == truth.label, found.range_mm) if found else (False, False, 0)
        rows.append((left_out, decision.state == "clear", *seen, truth.range_mm))
    table = np.array(rows, float)
    tested, fitted = table[table[:, 0] == 1], table[(table[:, 0] == 0) & (table[:, 2] == 1)]
    # This camera has no calibration, so the other frames supply a scale and an offset.
    line = np.polyfit(fitted[:, 4], fitted[:, 5], 1, w=1 / fitted[:, 5])
    error = np.median(np.where(tested[:, 2], abs(np.polyval(line, tested[:, 4]) / tested[:, 5] - 1), 1))
    clear, found_count, named = tested[:, 1:4].sum(axis=0).astype(int)
    return f"of {len(tested)}: {clear} clear, {found_count} found, {named} named; median range error {error:.1%}"


def check(
    data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The data folder.")],
    model: Annotated[Path | None, typer.Option(help="Test this model, and do not train one.")] = None,
) -> None:
    setup = Setup(Settings(), load_model(model) if model else Model({"namer": train_bundled(data, LEFT_OUT_MM)}))
    for name in SEQUENCES:
        for variant in _VARIANTS:
            print(f"{name}, {variant}, {_figures(setup, data / 'robot_view' / name, variant)}")


if __name__ == "__main__":
    typer.run(check)
