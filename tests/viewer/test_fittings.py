from dataclasses import replace

import cv2

from robot_vision.guidance.robot_state import RobotState
from robot_vision.viewer.fitting_photo import Photographer
from robot_vision.viewer.fittings import FittingList
from tests.viewer.samples import DAMPER, clear, facing, recorded, texture

PICTURE = cv2.imencode(".jpg", texture())[1].tobytes()


def sees(position_mm, at_mm=5000, health="ok", **changes):
    return facing(replace(DAMPER, range_mm=at_mm - position_mm, **changes), position_mm=position_mm, health=health)


def met(*decisions, picture=PICTURE, **changes):
    fittings = FittingList(Photographer(None))
    for time_s, decision in enumerate(decisions):
        fittings.add(recorded(decision, picture, **changes), time_s)
    return fittings.finish(), fittings.withdrawn


def test_a_track_is_one_fitting_with_its_last_name_and_position():
    (fitting,), _ = met(sees(2000, 5200, label="unknown"), sees(4500), clear(position_mm=5600))
    assert (fitting.obstacle.label, fitting.position_mm) == ("damper", 5000)
    assert (fitting.first_range_mm, fitting.nearest_mm) == (3200, 500)


def test_the_best_photo_is_the_largest_that_is_whole_and_healthy():
    large = (100, 100, 500, 450)
    (fitting,), _ = met(
        sees(3000),
        sees(4000, box=(200, 150, 400, 350)),
        sees(4200, box=large, health="glare"),
        sees(4500, box=(100, 0, 500, 480)),
        sees(4900, box=large, in_view=False),
    )
    assert fitting.photo_s == 1
    assert fitting.photo.url.startswith("data:image/jpeg")


def test_a_fitting_found_again_after_backing_off_is_listed_once():
    (fitting,), _ = met(sees(4500), clear(position_mm=1000), sees(3000, 5100, id=4, label="unknown"))
    assert (fitting.obstacle.label, fitting.first_s, fitting.photo is not None) == ("damper", 0, True)


def test_neighbours_seen_together_stay_apart():
    fittings, _ = met(facing(DAMPER, replace(DAMPER, id=4, range_mm=2100)))
    assert [fitting.position_mm for fitting in fittings] == [1900, 2100]


def test_an_id_used_again_is_another_fitting():
    fittings, _ = met(sees(4500), clear(position_mm=6000), sees(8500, 9000))
    assert [fitting.position_mm for fitting in fittings] == [5000, 9000]


def test_a_sighting_where_the_wire_proved_bare_is_left_out():
    assert met(sees(1500), clear(position_mm=1600), clear(position_mm=3300)) == ([], 1)


def test_a_sighting_that_was_never_disproved_is_listed():
    assert len(met(sees(2000), clear(position_mm=2000, clear_mm=1000))[0]) == 1


def test_a_fitting_that_is_only_remembered_has_a_position_but_no_photo():
    (fitting,), _ = met(sees(3000, in_view=False))
    assert (fitting.position_mm, fitting.photo) == (5000, None)


def test_without_odometry_there_is_no_position():
    (fitting,), _ = met(sees(3000), robot=RobotState())
    assert fitting.position_mm is None


def test_a_damaged_picture_costs_only_the_photo():
    (fitting,), _ = met(sees(3000), picture=b"no picture")
    assert (fitting.position_mm, fitting.photo) == (5000, None)
