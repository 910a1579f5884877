"""A fitting that the model has never seen stops the robot; its user labels the track once and retrains."""

from collections import deque
from dataclasses import replace

import numpy as np

from robot_vision.models.model_file import load_model
from robot_vision.recording.writer import Recorder
from robot_vision.settings.line import CrossingRule
from robot_vision.simulation.ride import Ride
from robot_vision.simulation.scenes import line
from robot_vision.simulation.weather import random_weather

MOUNT_MM = (10, 150)


def test_a_new_fitting_is_unknown_until_its_track_is_labelled(cli, tmp_path):
    first = Ride(line(11, [("line_monitor", 3500)], MOUNT_MM), load_model(), 0, 5000)
    with Recorder(tmp_path / "runs", first.setup, "bench") as recorder:
        for cycle in first:
            recorder.add(cycle)
    (stop,) = first.outcome.events
    assert (stop.meeting.label, stop.meeting.crossing, first.outcome.collisions) == ("unknown", "hold", 0)

    cli.records("label", tmp_path / "runs", stop.meeting.id, "line_monitor")
    cli.records("train", tmp_path / "runs", "--output", tmp_path / "own.rvm")

    # The same line on another day: other light, other scenery, and old fittings too.
    scene = line(11, [("line_monitor", 3500), ("marker_ball", 8000), ("tension_clamp", 13_000)], MOUNT_MM)
    scene = replace(scene, seed=12, weather=random_weather(np.random.default_rng(12)))
    crossings = {"line_monitor": CrossingRule(crossing="step_over", length_mm=400)}
    second = Ride(scene, load_model(tmp_path / "own.rvm"), 0, 14_000, crossings=crossings)
    deque(second, maxlen=0)
    met = [(event.meeting.label, event.meeting.crossing) for event in second.outcome.events]
    assert met == [("other", "step_over"), ("marker_ball", "step_over"), ("tension_clamp", "dead_end")]
    assert second.outcome.collisions == 0
    assert (
        cli.records("replay", tmp_path / "runs", "--model", tmp_path / "own.rvm")[-1]["obstacles"][0]["label"]
        == "line_monitor"
    )
