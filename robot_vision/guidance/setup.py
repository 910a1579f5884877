"""Everything that stays the same from frame to frame."""

from dataclasses import dataclass

from calibration.lens import Lens
from robot_vision.models.model_file import Model
from robot_vision.settings.schema import Settings


@dataclass(frozen=True)
class Setup:
    settings: Settings
    model: Model
    lens: Lens | None = None
