"""Settings of the camera, the serial link and the service around them."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from robot_vision.settings.section import Section


class CameraSettings(Section):
    calibration: Path | None = None
    kind: Literal["pi", "usb"] = "pi"
    device: Path = Path("/dev/video0")  # USB only
    number: int = Field(0, ge=0, le=15)  # Pi only: which of the board's cameras
    width_px: int = Field(640, ge=160, le=4096, multiple_of=2)
    height_px: int = Field(480, ge=120, le=4096, multiple_of=2)
    fps: float = Field(30, ge=10, le=120)  # any slower, and the gap between pictures counts as a camera fault
    sensor_width_px: int | None = Field(None, gt=0)  # Pi only; unset: the smallest mode with the widest view
    sensor_height_px: int | None = Field(None, gt=0)
    focus_mm: float = Field(1000, ge=50, le=100_000)  # Pi only, for lenses with a motor
    max_exposure_ms: float = Field(8, ge=0.1, le=100)
    upside_down: bool = False

    @model_validator(mode="after")
    def _sensor_size_is_whole(self) -> Self:
        if (self.sensor_width_px is None) != (self.sensor_height_px is None):
            raise ValueError("set both sensor_width_px and sensor_height_px, or neither")
        return self


class LinkSettings(Section):
    port: str | None = Field(None, min_length=1)  # no default: bytes sent to a guessed port could reach anything
    baud: int = Field(115_200, ge=57_600, le=4_000_000)


class RecordingSettings(Section):
    enabled: bool = True
    folder: Path | None = None  # unset: `recordings` in the service's state folder
    quota_gb: float = Field(8, gt=0, le=100_000)
    segment_s: float = Field(60, ge=1, le=3600)
    lossless: bool = False


class ViewSettings(Section):
    enabled: bool = False
    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    token: str | None = Field(None, min_length=16, repr=False, exclude=True)  # excluded: recordings hold the settings
