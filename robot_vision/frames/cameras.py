"""Choosing the camera that the settings describe."""

from robot_vision.frames.camera import Camera
from robot_vision.frames.pi_camera import PiCamera
from robot_vision.frames.usb_camera import UsbCamera
from robot_vision.settings.devices import CameraSettings


def camera_for(settings: CameraSettings) -> Camera:
    """Not yet open: use it in a `with` block."""
    return PiCamera(settings) if settings.kind == "pi" else UsbCamera(settings)
