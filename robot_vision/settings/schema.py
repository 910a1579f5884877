"""The whole settings file."""

from pydantic import Field, field_validator

from robot_vision.labels import label_key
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

    @field_validator("crossings")
    @classmethod
    def _labels_in_any_spelling(cls, rules: dict[str, CrossingRule]) -> dict[str, CrossingRule]:
        keyed = {label_key(label): rule for label, rule in rules.items()}
        if len(keyed) < len(rules):
            raise ValueError("one label has two rows")
        return keyed
