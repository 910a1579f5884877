"""Everything that stays the same from frame to frame."""

from dataclasses import dataclass
from functools import cached_property

from calibration.lens import Lens
from robot_vision.models.model_file import Model
from robot_vision.models.namer import Namer
from robot_vision.perception.optics import Optics, optics_for
from robot_vision.settings.schema import Settings


@dataclass(frozen=True)
class Setup:
    settings: Settings
    model: Model
    lens: Lens | None = None

    @cached_property
    def namer(self) -> Namer:
        return self.model.build("namer", Namer.from_part)

    @property
    def calibrated(self) -> bool:
        return bool(self.lens and self.settings.conductor.offset_mm and self.settings.conductor.diameter_mm)

    def optics(self, shape: tuple[int, ...]) -> Optics:
        return optics_for(shape[1], shape[0], self.lens, self.settings.conductor)
