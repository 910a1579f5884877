"""A Robot on the far end of a port, in real time."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Self

from firmware_bridge.controller import Controller, ReferenceController
from firmware_bridge.messages import DecisionMessage
from firmware_bridge.port import Wire
from firmware_bridge.testing.robot import Robot

_KEPT = 10_000


class Emulator:
    """Runs on a thread until closed. `make` builds the controller, at the start and at each restart()."""

    def __init__(self, port: Wire, make: Callable[[], Controller] = ReferenceController, crosses: bool = True) -> None:
        self.received: deque[DecisionMessage] = deque(maxlen=_KEPT)  # the newest, repeats included
        self._port, self._make, self._crosses = port, make, crosses
        self._stopping = threading.Event()
        self.restart()
        self._thread = threading.Thread(target=self._run, name="emulated controller", daemon=True)
        self._thread.start()

    @property
    def robot(self) -> Robot:
        return self._powered[0]

    @property
    def allowed_mm_s(self) -> int:
        return self.robot.allowed_mm_s

    def restart(self) -> None:
        self._powered = Robot(self._make(), self._crosses), time.monotonic()

    def close(self) -> None:
        """Read what is still on the line, and stop."""
        self._stopping.set()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        while True:
            stopping = self._stopping.is_set()
            data = self._port.read()
            robot, since_s = self._powered
            received, reply = robot.tick(data, time.monotonic() - since_s)
            self.received.extend(received)
            if reply:
                self._port.write(reply)
            if stopping and not data:
                return
