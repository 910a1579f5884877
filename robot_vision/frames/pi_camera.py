"""A Raspberry Pi camera, through picamera2."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from robot_vision.frames.camera import Camera, CameraError
from robot_vision.settings.devices import CameraSettings

FIRST_PICTURE_S = 2.0  # the exposure settles over the first frames, which libcamera holds back
NEXT_PICTURE_S = 0.5
MAX_GAIN = 16.0  # what the sensor cannot give is made up digitally
_MANUAL_FOCUS = 0  # libcamera's AfModeEnum.Manual


class PiCamera(Camera):
    def __init__(self, settings: CameraSettings) -> None:
        super().__init__((settings.width_px, settings.height_px))
        self._settings = settings
        self._device: Any = None
        self._probed: tuple[dict[str, Any], dict[str, Any]] | None = None
        self._wait_s = FIRST_PICTURE_S

    def open(self) -> None:
        try:
            from libcamera import ColorSpace, Transform
            from picamera2 import Picamera2
        except (ImportError, ValueError) as error:  # ValueError: built against another numpy
            raise CameraError(
                f"picamera2 cannot be loaded ({error}): install apt's python3-picamera2 and run deploy/install.sh, "
                "or set camera.kind to usb"
            ) from error

        settings = self._settings
        with _as_camera_error():
            self._probed = self._probed or self._probe(Picamera2)
            sensor, tuning = self._probed
            self._device = device = Picamera2(settings.number, tuning=tuning)
            period_us = round(1e6 / settings.fps)
            controls: dict[str, Any] = {"FrameDurationLimits": (period_us, period_us)}
            if "LensPosition" in device.camera_controls:
                controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": 1000 / settings.focus_mm}
            configuration = device.create_video_configuration(
                main={"size": self.size_px, "format": "RGB888"},  # arrives as blue, green, red
                sensor={"output_size": sensor["size"], "bit_depth": sensor["bit_depth"]},
                colour_space=ColorSpace.Sycc(),  # full range, as in the pictures that the model learned from
                transform=Transform(hflip=settings.upside_down, vflip=settings.upside_down),
                controls=controls,
                buffer_count=4,
                display=None,
            )
            device.configure(configuration)
            device.start()
            self.mode = {
                "sensor": device.camera_properties["Model"],
                "sensor_size": list(device.camera_configuration()["sensor"]["output_size"]),
                "flip": settings.upside_down,
            }
            if "LensPosition" in controls:
                self.mode["lens_position"] = controls["LensPosition"]
        self._wait_s = FIRST_PICTURE_S

    def capture(self) -> tuple[np.ndarray, float]:
        with _as_camera_error():
            request = self._device.capture_request(wait=self._wait_s)  # with no time limit, a loose cable is for ever
            try:
                pixels, metadata = request.make_array("main"), request.get_metadata()
            finally:
                request.release()
            self._wait_s = NEXT_PICTURE_S
            self.mode = self.mode | {"crop": list(metadata["ScalerCrop"])}
            # The stamp marks the read-out of the first row, which is where that row's exposure ends.
            return pixels, metadata["SensorTimestamp"] / 1e9 - metadata["ExposureTime"] / 1e6

    def close(self) -> None:
        device, self._device = self._device, None
        if device is not None:
            with _as_camera_error():
                device.cancel_all_and_flush()  # stopping would queue behind a capture that timed out
                device.close()

    def _probe(self, picamera2: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The sensor mode and the tuning. libcamera reads a tuning only as it starts, hence the extra opening."""
        with closing(picamera2(self._settings.number)) as device:
            sensor = _sensor_mode(device.sensor_modes, self._settings)
            mono = "_mono" if sensor["unpacked"].startswith("R") else ""  # colour formats begin with S
            tuning = picamera2.load_tuning_file(f"{device.camera_properties['Model']}{mono}.json")
        # No control caps the automatic exposure. Its table does: time up to the cap, then gain.
        exposure = picamera2.find_tuning_algo(tuning, "rpi.agc")
        cap_us = round(1000 * self._settings.max_exposure_ms)
        for channel in exposure.get("channels", [exposure]):
            for name in channel["exposure_modes"]:
                channel["exposure_modes"][name] = {"shutter": [100, cap_us], "gain": [1.0, MAX_GAIN]}
        return sensor, tuning


def _sensor_mode(modes: list[dict[str, Any]], settings: CameraSettings) -> dict[str, Any]:
    """Left to itself, picamera2 takes the mode nearest in size, which sees under half of the width."""
    modes = [mode for mode in modes if "crop_limits" in mode]
    if not modes:
        raise CameraError(f"camera {settings.number} is not a Raspberry Pi camera: set camera.kind to usb")
    wanted = settings.sensor_width_px, settings.sensor_height_px
    usable = [mode for mode in modes if mode["fps"] >= settings.fps and wanted in ((None, None), tuple(mode["size"]))]
    if not usable:
        offered = ", ".join(dict.fromkeys("{}x{} up to {:g} fps".format(*m["size"], m["fps"]) for m in modes))
        raise CameraError(f"no sensor mode fits camera.fps and camera.sensor_width_px; the sensor has {offered}")

    def merit(mode: dict[str, Any]) -> tuple[float, ...]:
        *_, width_px, height_px = mode["crop_limits"]
        view_px = min(width_px, height_px * settings.width_px / settings.height_px)
        return mode["size"][0] >= settings.width_px, view_px, -mode["size"][0], mode["bit_depth"]

    return max(usable, key=merit)


@contextmanager
def _as_camera_error() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise CameraError("the camera sends no pictures: check its cable and the power supply") from error
    except (RuntimeError, OSError, IndexError, KeyError) as error:  # older releases say IndexError for "no camera"
        raise CameraError(f"the Pi camera failed: {error}") from error
