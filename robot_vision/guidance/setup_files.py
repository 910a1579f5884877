"""Making a Setup from the user's files."""

from difflib import get_close_matches
from pathlib import Path

from calibration.lens import Lens
from calibration.lens_file import read_lens
from robot_vision.errors import InputError
from robot_vision.guidance.setup import Setup
from robot_vision.labels import label_key
from robot_vision.models.model_file import load_model
from robot_vision.settings.loading import load_settings
from robot_vision.settings.schema import Settings

_MISSPELT = 0.85


def load_setup(config: Path | None = None, model: Path | None = None) -> Setup:
    """The settings, the lens calibration that they name, and the model. None gives the defaults."""
    settings = load_settings(config)
    calibration = settings.camera.calibration
    return setup_for(settings, model, read_lens(calibration) if calibration else None)


def setup_for(settings: Settings, model: Path | None, lens: Lens | None) -> Setup:
    """Load the model, and check the settings against it."""
    setup = Setup(settings, load_model(model), lens)
    if settings.crossings:
        # A misspelt row would leave the built-in one in force. Other labels may be meant for a later model.
        known = [label_key(label) for label in setup.namer.labels]
        for label in settings.crossings.keys() - known:
            if meant := get_close_matches(label, known, 1, _MISSPELT):
                raise InputError(f"the model names no '{label}'; in the settings, did you mean crossings.{meant[0]}?")
    return setup
