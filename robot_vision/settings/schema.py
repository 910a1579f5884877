"""The whole settings file."""

from pydantic import Field

from robot_vision.settings.devices import CameraSettings, LinkSettings, RecordingSettings, ViewSettings
from robot_vision.settings.line import ConductorSettings, CrossingRule, RangeSettings, RobotSettings
from robot_vision.settings.section import Section

FORMAT_VERSION = 1


class Settings(Section):
    version: int = FORMAT_VERSION
    camera: CameraSettings = CameraSettings()
    conductor: ConductorSettings = ConductorSettings()
    robot: RobotSettings = RobotSettings()
    range: RangeSettings = RangeSettings()
    crossings: dict[str, CrossingRule] = Field({})  # by label, over the built-in table
    link: LinkSettings = LinkSettings()
    recording: RecordingSettings = RecordingSettings()
    view: ViewSettings = ViewSettings()
    shadow: bool = False  # the service sees, records and reports, but allows no motion
