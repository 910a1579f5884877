"""A USB camera, through Video4Linux."""

import os
import time

import cv2
import numpy as np

from robot_vision.frames.camera import Camera, CameraError
from robot_vision.settings.devices import CameraSettings

_MAX_STAMP_AGE_S = 60.0  # beyond this, the stamp is from another clock


class UsbCamera(Camera):
    def __init__(self, settings: CameraSettings) -> None:
        super().__init__((settings.width_px, settings.height_px))
        self._settings = settings
        self._device = cv2.VideoCapture()
        self.mode = {"sensor": "usb", "sensor_size": list(self.size_px), "flip": settings.upside_down}

    def open(self) -> None:
        settings = self._settings
        # OpenCV's only way to bound a read. The default is 10 s.
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "2")
        try:
            os.close(os.open(settings.device, os.O_RDWR | os.O_NONBLOCK))  # OpenCV would not say why it failed
        except OSError as error:
            raise CameraError(f"cannot open the camera {settings.device}: {error.strerror}") from error
        if not self._device.open(str(settings.device), cv2.CAP_V4L2):
            raise CameraError(f"{settings.device} is not a camera, or another program is using it")
        self._device.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width_px)
        self._device.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height_px)
        self._device.set(cv2.CAP_PROP_FPS, settings.fps)
        self._device.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        self._device.set(cv2.CAP_PROP_AUTOFOCUS, 0)  # refocusing would change the calibration

    def capture(self) -> tuple[np.ndarray, float]:
        try:
            captured, pixels = self._device.read()
        except cv2.error:  # a garbled frame
            captured = False
        if not captured:
            raise CameraError(f"{self._settings.device} sends no pictures: check its cable")
        stamp_s = self._device.get(cv2.CAP_PROP_POS_MSEC) / 1000
        now_s = time.monotonic()
        if abs(now_s - stamp_s) > _MAX_STAMP_AGE_S:
            raise CameraError(f"the driver of {self._settings.device} does not say when a picture was taken")
        width_px, height_px = self.size_px
        if pixels.shape == (1, height_px * width_px * 3):  # OpenCV hands over a driver's own BGR as one row
            pixels = pixels.reshape(height_px, width_px, 3)
        if self._settings.upside_down:
            pixels = cv2.rotate(pixels, cv2.ROTATE_180)
        # The driver stamps the arrival of the first rows. Their exposure began at most one frame earlier.
        # Some drivers stamp ahead, with the time when the frame is due to end.
        return pixels, min(stamp_s, now_s) - 1 / self._settings.fps

    def close(self) -> None:
        self._device.release()
