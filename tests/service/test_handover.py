from dataclasses import replace

import pytest

from robot_vision.bench.service_scene import SETTINGS, VIDEO, write_scene
from robot_vision.frames.cameras import camera_for
from robot_vision.frames.played_video import PlayedVideo
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.setup_files import load_setup
from robot_vision.guidance.step import warm_up
from robot_vision.service.camera_feed import CameraFeed
from robot_vision.service.handover import Handover
from robot_vision.service.loop import Loop
from robot_vision.service.serial_line import SerialLine
from robot_vision.settings.devices import CameraSettings
from robot_vision.settings.schema import Settings


@pytest.fixture(autouse=True)
def runtime_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path))


def ride(setup, camera, until, eventually):
    sent = []
    with CameraFeed(camera) as feed:
        loop = Loop(setup, "", feed, SerialLine(None, 115_200), listener=lambda decision, _: sent.append(decision))
        eventually(lambda: loop.turn() and sent and until(sent[-1]))
    return sent[-1]


def test_an_obstacle_is_still_known_after_a_restart_that_cannot_see_it(tmp_path, eventually):
    write_scene(tmp_path, "marker_ball", count=8)
    setup = load_setup(tmp_path / SETTINGS)
    warm_up(setup)
    before = ride(setup, PlayedVideo(tmp_path / VIDEO, repeat=True), lambda decision: decision.obstacles, eventually)
    after = ride(setup, camera_for(CameraSettings(kind="usb", device=tmp_path / "gone")), bool, eventually)
    assert [(each.id, each.range_mm) for each in after.obstacles] == [(e.id, e.range_mm) for e in before.obstacles]


def test_a_memory_is_taken_once_and_only_by_the_same_setup(tmp_path):
    setup, memory = load_setup(), Memory(last_id=7)
    Handover(setup).leave(memory)
    assert Handover(replace(setup, settings=Settings(range={"scale": 2}))).take() == Memory()
    assert [Handover(setup).take() for _ in range(2)] == [memory, Memory()]

    Handover(setup).leave(memory)
    next(tmp_path.iterdir()).write_text("{")
    assert Handover(setup).take() == Memory()
