"""The whole settings file."""

from robot_vision.settings.devices import CameraSettings
from robot_vision.settings.line import ConductorSettings, CrossingRule, RobotSettings
from robot_vision.settings.section import Section


class Settings(Section):
    camera: CameraSettings = CameraSettings()
    conductor: ConductorSettings = ConductorSettings()
    robot: RobotSettings = RobotSettings()
    crossings: dict[str, CrossingRule] = {}  # by label, over the built-in table
