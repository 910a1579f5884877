"""picamera2 and libcamera as a Camera Module 3 shows them, with the habits that catch users out."""

import sys
import threading
import time
from types import SimpleNamespace

import numpy as np

RED_GREEN_BLUE = (250, 120, 5)
MODES = [
    {"size": (1536, 864), "fps": 120.13, "crop_limits": (768, 432, 3072, 1728)},
    {"size": (2304, 1296), "fps": 56.03, "crop_limits": (0, 0, 4608, 2592)},
    {"size": (4608, 2592), "fps": 14.35, "crop_limits": (0, 0, 4608, 2592)},
]


class Hardware:
    """What outlives one Picamera2 object."""

    def __init__(self):
        self.plugged = True
        self.streaming = threading.Event()  # cleared: the cable has worked loose, until the next start
        self.motor = True
        self.owner = None
        self.manager_tuning = None  # libcamera reads the tuning once, as its manager starts
        self.manager_running = False
        self.starts = 0


def install(monkeypatch):
    Picamera2.hardware = Hardware()
    colour_space = SimpleNamespace(Sycc=lambda: "full range")
    libcamera = SimpleNamespace(ColorSpace=colour_space, Transform=lambda hflip=0, vflip=0: (hflip, vflip))
    monkeypatch.setitem(sys.modules, "libcamera", libcamera)
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2))
    return Picamera2.hardware


class CompletedRequest:
    def __init__(self, camera):
        self._camera = camera
        self._read_out_ns = time.monotonic_ns() - 5_000_000
        config = camera.camera_configuration()
        width, height = config["main"]["size"]
        order = {"RGB888": [2, 1, 0], "BGR888": [0, 1, 2], "XBGR8888": [0, 1, 2, 0]}[config["main"]["format"]]
        colour = np.array(RED_GREEN_BLUE)[order]
        if config["colour_space"] != "full range":
            colour = 16 + colour * 219 // 255
        self._buffer = np.zeros((height, -(-width // 128) * 128, len(order)), np.uint8)  # rows are padded
        self._buffer[:, :width] = colour
        self._width = width

    def make_array(self, name):
        return self._buffer[:, : self._width].copy()

    def get_metadata(self):
        camera = self._camera
        left, top, width, height = camera.mode["crop_limits"]
        across, down = camera.camera_configuration()["main"]["size"]
        shown = min(width, height * across // down)
        table = camera.find_tuning_algo(camera.hardware.manager_tuning, "rpi.agc")["channels"][0]["exposure_modes"]
        return {
            "SensorTimestamp": self._read_out_ns,
            "ExposureTime": min(table["normal"]["shutter"][-1], camera.period_us),  # dusk: as long as it may
            "ScalerCrop": (left + (width - shown) // 2, top, shown, height),
        }

    def release(self):
        self._buffer[:] = 0
        self._camera.free_buffers += 1


class Picamera2:
    hardware = Hardware()

    def __init__(self, camera_num=0, verbose_console=None, tuning=None, allocator=None):
        hardware = self.hardware
        if not hardware.plugged or camera_num:
            raise RuntimeError(f"No camera number {camera_num} found")
        if hardware.owner:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        if not hardware.manager_running:
            hardware.manager_tuning = tuning or self.load_tuning_file("imx708.json")
        hardware.owner, hardware.manager_running = self, True
        self._job_left = False

    @staticmethod
    def load_tuning_file(tuning_file, dir=None):
        if tuning_file != "imx708.json":
            raise RuntimeError("Tuning file not found")
        modes = {"normal": {"shutter": [100, 15000, 66666], "gain": [1.0, 2.0, 8.0]}}
        return {"version": 2.0, "algorithms": [{"rpi.awb": {}}, {"rpi.agc": {"channels": [{"exposure_modes": modes}]}}]}

    @staticmethod
    def find_tuning_algo(tuning, name):
        return next(entry[name] for entry in tuning["algorithms"] if name in entry)

    @property
    def camera_properties(self):
        return {"Model": "imx708"}

    @property
    def camera_controls(self):
        return dict.fromkeys(["FrameDurationLimits", *(["AfMode", "LensPosition"] if self.hardware.motor else [])])

    @property
    def sensor_modes(self):
        return [mode | {"bit_depth": 10, "unpacked": "SRGGB10"} for mode in MODES]

    def create_video_configuration(
        self, main=None, lores=None, raw=None, transform=None, colour_space=None, buffer_count=6, controls=None,
        display="main", encode="main", queue=True, sensor=None, use_case="video",
    ):  # fmt: skip
        return {
            "main": {"format": "XBGR8888", "size": (1280, 720)} | (main or {}),
            "transform": transform,
            "colour_space": colour_space,
            "buffer_count": buffer_count,
            "controls": controls or {},
            "sensor": sensor or {"output_size": MODES[0]["size"]},
        }

    def configure(self, camera_config=None):
        for name in camera_config["controls"].keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self._config = camera_config
        self.mode = next(mode for mode in MODES if mode["size"] == camera_config["sensor"]["output_size"])
        self.period_us = camera_config["controls"].get("FrameDurationLimits", (33333, 33333))[1]
        self.free_buffers = camera_config["buffer_count"]

    def camera_configuration(self):
        return self._config

    def start(self, config=None, show_preview=False):
        self.hardware.starts += 1
        self.hardware.streaming.set()

    def capture_request(self, wait=None, signal_function=None, flush=None):
        if self._job_left or not self.free_buffers or not self.hardware.streaming.is_set():
            assert isinstance(wait, float) and wait > 0, "this capture would block for ever"
            self._job_left = True
            time.sleep(wait)
            raise TimeoutError
        time.sleep(self.period_us / 1e6)
        self.free_buffers -= 1
        return CompletedRequest(self)

    def cancel_all_and_flush(self):
        self._job_left = False

    def close(self):
        assert not self._job_left, "stopping would wait for ever behind the capture that timed out"
        self.hardware.owner, self.hardware.manager_running = None, False
