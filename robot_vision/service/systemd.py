"""Telling systemd how we are, and finding the folder that it gives us."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from robot_vision.settings.devices import RecordingSettings


class Notifier:
    """Never waits, and does nothing outside systemd."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        # A fifth of the watchdog's period, so that a lost message does no harm.
        self._interval_s = min(1.0, int(os.environ.get("WATCHDOG_USEC") or 5e6) / 5e6)
        self._due_s = 0.0

    def ready(self) -> None:
        self._send("READY=1")

    def progress(self, status: str) -> None:
        """Call from the loop alone: a timer would go on feeding the watchdog of a hung loop."""
        if (now_s := time.monotonic()) >= self._due_s:
            self._due_s = now_s + self._interval_s
            self._send(f"STATUS={' '.join(status.split())}")
            self._send("WATCHDOG=1")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, text: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto(text.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)


def recordings_folder(settings: RecordingSettings) -> Path:
    if settings.folder:
        return settings.folder
    if state := os.environ.get("STATE_DIRECTORY"):
        return Path(state, "recordings")
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "robot-vision", "recordings")
