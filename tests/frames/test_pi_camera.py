import ast
import inspect
import sys
import time
from importlib import metadata
from itertools import islice

import pytest

from robot_vision.frames.camera import CameraError
from robot_vision.frames.cameras import camera_for
from robot_vision.settings.devices import CameraSettings
from tests.frames import fake_picamera2


@pytest.fixture
def hardware(monkeypatch):
    return fake_picamera2.install(monkeypatch)


def first_frame(**settings):
    with camera_for(CameraSettings(**settings)) as camera:
        return next(iter(camera)), camera.mode


def test_pixels_are_blue_green_red_in_full_range_without_padding(hardware):
    frame, _ = first_frame(width_px=704, height_px=528)
    assert frame.pixels.shape == (528, 704, 3)
    assert (frame.pixels == fake_picamera2.RED_GREEN_BLUE[::-1]).all()


def test_the_mode_is_the_smallest_with_the_widest_view(hardware):
    assert first_frame()[1] == {
        "sensor": "imx708",
        "sensor_size": [2304, 1296],
        "crop": [576, 0, 3456, 2592],
        "flip": False,
        "lens_position": 1.0,
    }


@pytest.mark.parametrize("settings", [{"fps": 100}, {"sensor_width_px": 1536, "sensor_height_px": 864}])
def test_the_frame_rate_or_the_user_can_ask_for_another_mode(hardware, settings):
    assert first_frame(**settings)[1]["sensor_size"] == [1536, 864]


def test_a_mode_that_the_sensor_lacks_is_refused_with_those_it_has(hardware):
    with pytest.raises(CameraError, match="2304x1296 up to 56"):
        first_frame(sensor_width_px=1640, sensor_height_px=1232)
    assert hardware.owner is None


def test_focus_and_flip_are_pinned(hardware):
    with camera_for(CameraSettings(focus_mm=500, upside_down=True)):
        config = hardware.owner.camera_configuration()
    assert (config["controls"]["AfMode"], config["controls"]["LensPosition"]) == (0, 2.0)
    assert config["transform"] == (True, True)


def test_a_lens_without_a_motor_gets_no_focus_controls(hardware):
    hardware.motor = False
    assert "lens_position" not in first_frame()[1]


def test_exposure_is_capped_and_the_age_counts_from_its_start(hardware, monkeypatch):
    monkeypatch.setattr(time, "monotonic_ns", lambda: 100_005_000_000)  # read out at 100 s
    assert first_frame(max_exposure_ms=4)[0].time_s == pytest.approx(99.996, abs=1e-6)


def test_buffers_are_given_back(hardware):
    with camera_for(CameraSettings(fps=100)) as camera:
        assert [frame.index for frame in islice(camera, 10)] == list(range(10))


def test_a_loose_cable_ends_in_an_error_and_the_camera_opens_again(hardware):
    camera = camera_for(CameraSettings())
    with pytest.raises(CameraError, match="cable"), camera:
        for _ in camera:
            hardware.streaming.clear()
    with camera:
        assert next(iter(camera)).pixels.any()


def test_no_camera_and_no_picamera2_are_named(hardware, monkeypatch):
    hardware.plugged = False
    with pytest.raises(CameraError, match="No camera number 0"):
        first_frame()
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CameraError, match="python3-picamera2"):
        first_frame()


@pytest.mark.parametrize(
    ("fake", "file"), [(fake_picamera2.Picamera2, "picamera2.py"), (fake_picamera2.CompletedRequest, "request.py")]
)
def test_the_fake_has_the_real_signatures(need, fake, file):
    # The package cannot be imported without libcamera, so its source is read.
    package = need(next(metadata.distributions(name="picamera2"), None), "picamera2 (pip install --no-deps picamera2)")
    module = ast.parse(package.locate_file(f"picamera2/{file}").read_text())
    real_class = next(node for node in module.body if getattr(node, "name", "") == fake.__name__)
    real = {node.name: node for node in real_class.body if isinstance(node, ast.FunctionDef)}
    names = [name for name in vars(fake) if not name.startswith("_") and name != "hardware"]
    for name in names + ["__init__"] * (fake is fake_picamera2.Picamera2):
        member = getattr(fake, name)
        if isinstance(member, property):
            assert "property" in map(ast.unparse, real[name].decorator_list)
        else:
            assert list(inspect.signature(member).parameters) == [arg.arg for arg in real[name].args.args], name
