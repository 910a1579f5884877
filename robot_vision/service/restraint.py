"""What the service takes away from a decision before it is sent."""

import math
from dataclasses import dataclass, field, replace

from calibration.errors import CalibrationError
from calibration.lens import Lens
from calibration.lens_file import read_lens
from robot_vision.frames.camera import Camera
from robot_vision.guidance.decision import Decision
from robot_vision.service.board import Board
from robot_vision.settings.schema import Settings

NEEDED = {
    "conductor": ("diameter_mm", "right_mm", "up_mm"),
    "robot": ("lens_to_wheel_mm", "braking_mm_s2", "reaction_ms"),
}


def missing_figures(settings: Settings) -> str:
    """Names those of the robot's own figures that are not set. A default counts as not set."""
    given = settings.model_dump(exclude_unset=True, exclude_none=True)
    missing = [f"{name}.{key}" for name, keys in NEEDED.items() for key in keys if key not in given.get(name, {})]
    return f"not set: {', '.join(missing)}" if missing else ""


def fitting_lens(settings: Settings, camera: Camera) -> tuple[Lens | None, str]:
    """The calibration for this camera's pictures, or why there is none."""
    if settings.camera.calibration is None:
        return None, "camera.calibration is not set"
    try:
        return read_lens(settings.camera.calibration).for_size(*camera.size_px), ""
    except CalibrationError as error:
        return None, str(error)


def mode_mismatch(lens: Lens | None, camera: Camera) -> str:
    try:
        if lens:
            lens.check_mode(camera.mode)
    except CalibrationError as error:
        return str(error)
    return ""


@dataclass(frozen=True)
class Restraint:
    uncalibrated: str = ""  # why the ranges or the braking distances cannot be trusted
    shadow: bool = False
    board: Board = field(default_factory=Board)

    @property
    def text(self) -> str:
        """Empty when nothing is taken away."""
        if self.uncalibrated or self.shadow:
            return f"no motion: {self.uncalibrated or 'shadow mode'}"
        return f"slowed: {self.board.trouble}" if self.board.trouble else ""

    def apply(self, decision: Decision) -> Decision:
        if not self.text:
            return decision
        decision = replace(decision, reason=f"{decision.reason} ({self.text})")
        if self.uncalibrated or self.shadow:
            # The flag alone would not do: firmware can opt in to uncalibrated data.
            calibrated = decision.calibrated and not self.uncalibrated
            return replace(decision, hint="stop", max_speed_mm_s=0, offer=None, calibrated=calibrated)
        hint = "slow" if decision.hint == "proceed" else decision.hint
        return replace(decision, hint=hint, max_speed_mm_s=math.ceil(decision.max_speed_mm_s * self.board.speed_share))
