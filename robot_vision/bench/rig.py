"""How a piece of footage was filmed: `rig.json`, and the `camera.yaml` beside it."""

from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from calibration.lens import Lens
from calibration.lens_file import read_lens
from robot_vision.errors import InputError
from robot_vision.guidance.setup import Setup
from robot_vision.settings.line import ConductorSettings
from robot_vision.text_files import read_text

MAX_BYTES = 64 << 10


class _RigFile(BaseModel, extra="forbid", allow_inf_nan=False):
    diameter_mm: float | None = Field(None, alias="conductor_diameter_mm")
    right_mm: float | None = Field(None, alias="wire_right_mm")
    up_mm: float | None = Field(None, alias="wire_up_mm")
    speed_mm_s: float | None = None


@dataclass(frozen=True)
class Rig:
    conductor: ConductorSettings | None = None
    lens: Lens | None = None
    speed_mm_s: float | None = None

    def applied_to(self, setup: Setup) -> Setup:
        """These are facts about the footage, so they overrule the settings."""
        settings = setup.settings.model_copy(update={"conductor": self.conductor or setup.settings.conductor})
        return replace(setup, settings=settings, lens=self.lens or setup.lens)


def read_rig(path: Path) -> Rig:
    try:
        file = _RigFile.model_validate_json(read_text(path, MAX_BYTES))
        wire = file.model_dump(exclude={"speed_mm_s"}, exclude_none=True)
        conductor = ConductorSettings(**wire) if wire else None
    except ValidationError as error:
        mistake = error.errors()[0]
        raise InputError(": ".join(map(str, (path, *mistake["loc"], mistake["msg"])))) from error
    camera = path.with_name("camera.yaml")
    return Rig(conductor, read_lens(camera) if camera.exists() else None, file.speed_mm_s)
