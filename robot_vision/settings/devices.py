"""Settings of the camera, the serial link and the service around them."""

from pathlib import Path

from robot_vision.settings.section import Section


class CameraSettings(Section):
    calibration: Path | None = None
