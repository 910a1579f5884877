"""A perception that sees exactly what a test says, so that guidance can be tested alone."""

from dataclasses import replace

from calibration.lens import Lens
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import decide
from robot_vision.models.model_file import Model
from robot_vision.perception.insulator import StringSighting
from robot_vision.perception.sightings import Sighting
from robot_vision.perception.survey import Survey
from robot_vision.perception.wedge import Wedge
from robot_vision.settings.schema import Settings

STEPS_MM = tuple(330 * 1.15**i for i in range(18))
WEDGE = Wedge(320, 240, -1.5708, 0.085)
BOX = (300, 200, 340, 260)


def setup_with(**sections):
    conductor = {"diameter_mm": 24, "right_mm": 0, "up_mm": 140}
    return Setup(Settings(conductor=conductor, **sections), Model({}), Lens(640, 480, 570, 570, 320, 240))


def seeing(*things, string=0.0, wedge=WEDGE):
    """Each thing is a label, or scores by label, and the range at which it touches the wire."""
    things = [(what, at_mm) for what, at_mm in things if STEPS_MM[0] < at_mm < STEPS_MM[-1]]
    sightings = tuple(Sighting(at, 4.0, what if isinstance(what, dict) else {what: 1.0}, BOX) for what, at in things)
    bare = tuple(0.0 if any(abs(step / at - 1) < 0.15 for _, at in things) else 1.0 for step in STEPS_MM)
    return Survey("ok", wedge, STEPS_MM, bare, sightings, StringSighting(string, 2000, BOX))


class Run:
    def __init__(self, **sections):
        self.setup, self.memory, self.frame = setup_with(**sections), Memory(), 0
        self.robot = RobotState(0.0)

    def see(self, seen, odometry_mm=None, **robot):
        self.robot = replace(self.robot, **robot, **({} if odometry_mm is None else {"odometry_mm": odometry_mm}))
        self.frame += 1
        optics = self.setup.optics((480, 640))
        decision, self.memory = decide(self.setup, self.memory, seen, optics, self.frame, self.frame / 10, self.robot)
        return decision

    def drive(self, line, start_mm, end_mm, **view):
        """Past things at fixed positions along the line, 50 mm a frame."""
        way = 50 if end_mm >= start_mm else -50
        return [
            self.see(seeing(*((what, at - here) for what, at in line), **view), here)
            for here in range(start_mm, end_mm + way, way)
        ]
