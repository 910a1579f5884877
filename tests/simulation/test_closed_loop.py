from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from robot_vision.bench.closed_loop import Trial, summary
from robot_vision.models.model_file import load_model
from robot_vision.simulation.camera import film
from robot_vision.simulation.ride import Ride
from robot_vision.simulation.scenes import approach


def test_a_seed_gives_the_same_pictures_and_another_seed_others():
    first, again, other = (next(film(approach(seed, "damper"), 3500, 1000, 1)).pixels for seed in (5, 5, 6))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_few_approaches_end_as_they_should():
    labels = ["damper", "suspension_clamp", "tension_clamp", "splice", "marker_ball", "unknown"]
    figures = summary([(trial, trial.run()) for trial in map(Trial, range(20, 26), labels)])
    assert figures["collisions"] == figures["dead_ends_given_another_crossing"] == figures["stalled"] == 0
    assert figures["foreign_objects_given_a_crossing"] == 0
    assert figures["known_fittings_crossed_rightly"] == figures["known_fittings"] >= 5


def test_the_c_client_drives_the_robot_just_as_the_reference_does(tool):
    tool("cc")
    in_c = Trial(21, "suspension_clamp", c_client=True).run()
    assert in_c.events and in_c == Trial(21, "suspension_clamp").run()


def test_bare_wire_is_ridden_at_full_speed():
    ride = Ride(approach(7, None), load_model(), 0, 10_000)
    deque(ride, maxlen=0)
    assert ride.outcome.needless_stops == 0
    assert ride.outcome.time_s == pytest.approx(11, abs=0.7)


def test_the_robot_is_driven_by_the_bytes_alone():
    ride = Ride(approach(7, None), load_model(), 0, 10_000, line=(lambda data: b"", bytes))
    decisions = [cycle.decision for cycle in ride]
    assert decisions[-1].hint == "proceed" and ride.outcome.travel_mm == 0


def test_a_fitting_that_cannot_be_seen_counts_as_a_collision():
    scene = approach(7, "splice")
    invisible = replace(scene.fittings[0], solids=scene.fittings[0].solids[:0])
    ride = Ride(replace(scene, fittings=(invisible,)), load_model(), 3000, 7000)
    deque(ride, maxlen=0)
    assert ride.outcome.collisions == 1
