"""A few of the fault benchmark's cases, without its time limits."""

import pytest

from robot_vision.bench.service_faults import FAULTS, running_rig


@pytest.fixture(scope="module")
def rig(scene):
    with running_rig(scene) as rig:
        yield rig


@pytest.mark.parametrize(("fault", "health"), [("hung", "no_picture"), ("frozen", "frozen")])
def test_a_broken_camera_is_reported_blind_and_rebuilt(rig, eventually, fault, health):
    eventually(rig.is_moving)
    rig.controller.received.clear()
    FAULTS[f"camera {fault}"].begin(rig)
    eventually(lambda: not (rig.folder / fault).exists() and rig.is_moving())
    assert ("blind", health, 0) in {(m.state, m.health, m.max_speed_mm_s) for m in list(rig.controller.received)}


@pytest.mark.parametrize("name", ["cable pulled", "process killed"])
def test_the_robot_stops_and_goes_on_unaided(rig, eventually, name):
    eventually(rig.is_moving)
    FAULTS[name].begin(rig)
    eventually(lambda: rig.controller.robot.controller.status == "silent")
    if end := FAULTS[name].end:
        end(rig)
    eventually(rig.is_moving)
