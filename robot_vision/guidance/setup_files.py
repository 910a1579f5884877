"""Making a Setup from the user's files."""

from pathlib import Path

from calibration.lens_file import read_lens
from robot_vision.guidance.setup import Setup
from robot_vision.models.model_file import load_model
from robot_vision.settings.loading import load_settings


def load_setup(config: Path | None = None, model: Path | None = None) -> Setup:
    """The settings, the lens calibration that they name, and the model. None gives the defaults."""
    settings = load_settings(config)
    calibration = settings.camera.calibration
    return Setup(settings, load_model(model), read_lens(calibration) if calibration else None)
