import time

import cv2
import numpy as np
import pytest

from robot_vision.frames.camera import CameraError
from robot_vision.frames.cameras import camera_for
from robot_vision.settings.devices import CameraSettings


class Driver:
    """Stands in for Video4Linux. deploy/checks/systemd-guest.sh reads the kernel's own test camera."""

    def __init__(self):
        self.pixels = np.zeros((480, 640, 3), np.uint8)
        self.stamp_s = time.monotonic()

    def read(self):
        return self.pixels is not None, self.pixels

    def get(self, key):
        return {cv2.CAP_PROP_POS_MSEC: 1000 * self.stamp_s}[key]

    def open(self, *_):
        return True

    set = release = open


@pytest.fixture
def device(tmp_path):
    (tmp_path / "video0").touch()
    return tmp_path / "video0"


@pytest.fixture
def driver(monkeypatch):
    driver = Driver()
    monkeypatch.setattr(cv2, "VideoCapture", lambda: driver)
    return driver


def first_frame(device, **settings):
    with camera_for(CameraSettings(kind="usb", device=device, **settings)) as camera:
        return next(iter(camera))


def test_a_missing_device_and_a_file_that_is_no_camera_are_named(device):
    with pytest.raises(CameraError, match="video1: No such file"):
        first_frame(device.with_name("video1"))
    with pytest.raises(CameraError, match="video0 is not a camera"):
        first_frame(device)


def test_the_picture_is_upright_and_dated_a_frame_before_its_stamp(device, driver):
    driver.pixels[0, 0] = 255
    frame = first_frame(device, upside_down=True, fps=20)
    assert frame.pixels[-1, -1].all()
    assert frame.time_s == pytest.approx(driver.stamp_s - 0.05, abs=1e-6)


def test_a_driver_that_gives_bgr_as_one_row_is_understood(device, driver):
    picture = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    driver.pixels = picture.reshape(1, -1)
    assert np.array_equal(first_frame(device).pixels, picture)


def test_a_stamp_that_runs_a_little_ahead_gives_no_picture_from_the_future(device, driver):
    driver.stamp_s += 5
    assert first_frame(device).time_s < time.monotonic()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("pixels", None, "no pictures"),
        ("pixels", np.zeros((360, 640, 3), np.uint8), "640x360 pictures, not 640x480"),
        ("stamp_s", 1.8e9, "does not say when"),  # the wall clock
    ],
)
def test_pictures_that_cannot_be_trusted_are_refused(device, driver, name, value, message):
    setattr(driver, name, value)
    with pytest.raises(CameraError, match=message):
        first_frame(device)
