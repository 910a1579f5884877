import queue
import time
from types import SimpleNamespace

import numpy as np
import pytest

from robot_vision.bench.service_scene import VIDEO
from robot_vision.frames import played_video
from robot_vision.frames.camera import Camera
from robot_vision.frames.cameras import camera_for
from robot_vision.service import camera_feed
from robot_vision.service.camera_feed import CameraFeed
from robot_vision.settings.devices import CameraSettings
from tests.frames import fake_picamera2


class Scripted(Camera):
    """Gives a picture for each time that is put in, raises an error, and ends at None."""

    def __init__(self, *script):
        super().__init__((4, 2))
        self.script = queue.Queue()
        for entry in script:
            self.script.put(entry)

    def capture(self):
        entry = self.script.get()
        if isinstance(entry, Exception):
            raise entry
        return entry and (np.zeros((2, 4), np.uint8), entry)

    open = close = lambda self: None


@pytest.fixture
def hardware(monkeypatch):
    return fake_picamera2.install(monkeypatch)


def test_only_the_newest_frame_is_given_and_only_once(eventually):
    with CameraFeed(Scripted(1.0, 2.0, 3.0, None)) as feed:
        eventually(lambda: feed.ended)
        assert feed.take(0).time_s == 3.0
        assert feed.take(0) is None


def test_any_error_of_a_driver_is_survived():
    with CameraFeed(Scripted(ZeroDivisionError(), 2.0, None)) as feed:
        assert feed.take(120).time_s == 2.0


def test_a_driver_that_never_returns_is_noticed(eventually, monkeypatch):
    monkeypatch.setattr(camera_feed, "STUCK_S", 0.05)
    with CameraFeed(Scripted()) as feed:
        assert feed.take(0.01) is None
        eventually(lambda: feed.stuck)
        feed.camera.script.put(None)


def test_a_pi_camera_that_comes_late_hangs_or_freezes_is_started_again(hardware, eventually):
    hardware.plugged = False
    with CameraFeed(camera_for(CameraSettings())) as feed:
        eventually(lambda: "No camera number 0" in feed.fault)
        hardware.plugged = True
        assert feed.take(120)
        for starts, upset in ((2, hardware.streaming.clear), (3, feed.rebuild)):
            upset()
            eventually(lambda starts=starts: hardware.starts == starts)
            since_s = time.monotonic()
            eventually(lambda since_s=since_s: (frame := feed.take(1)) and frame.time_s > since_s)
    assert hardware.owner is None


def test_a_video_that_falls_behind_slips_and_repeats_with_rising_times(scene, monkeypatch):
    clock = SimpleNamespace(now_s=50.0)
    monkeypatch.setattr(played_video, "time", SimpleNamespace(monotonic=lambda: clock.now_s, sleep=lambda _: None))
    video = played_video.PlayedVideo(scene / VIDEO, repeat=True)
    assert [video.capture()[1] for _ in range(30)] == pytest.approx([50 + index / 10 for index in range(30)])
    clock.now_s = 99.0
    assert [video.capture()[1] for _ in range(2)] == pytest.approx([99.0, 99.1])
