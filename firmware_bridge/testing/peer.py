"""A controller under test, as scenarios and the conformance test drive it."""

import time
from typing import Protocol

from firmware_bridge.port import Wire
from firmware_bridge.testing.robot import Robot


class Peer(Protocol):
    def exchange(self, data: bytes) -> tuple[bytes, float]:
        """Send `data`, let a few milliseconds pass, and return what came back and the time in seconds."""


class PortPeer:
    """A board or a program, in real time."""

    def __init__(self, port: Wire) -> None:
        self._port = port

    def exchange(self, data: bytes) -> tuple[bytes, float]:
        if data:
            self._port.write(data)
        return self._port.read(), time.monotonic()


class SimulatedPeer:
    """A Robot in simulated time: quick, and the same on every run."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._now_ms = 0

    def exchange(self, data: bytes) -> tuple[bytes, float]:
        self._now_ms += 5
        return self._robot.tick(data, self._now_ms / 1000)[1], self._now_ms / 1000
