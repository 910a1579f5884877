"""The service as a process, watched as systemd would watch it."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

WATCHDOG_S, RESTART_S = 5.0, 1.0  # as in deploy/robot-vision.service


def wait_until(condition: Callable[[], object], timeout_s: float) -> float | None:
    """The seconds that it took to come true, or None."""
    start_s = time.monotonic()
    while not condition():
        if time.monotonic() > start_s + timeout_s:
            return None
        time.sleep(0.002)
    return time.monotonic() - start_s


class Supervised:
    """With `restarts`, a process that ends or stops feeding the watchdog is started again. `options` go to Popen."""

    def __init__(
        self, command: Sequence[object], restarts: bool = False, env: Mapping[str, str] | None = None, **options: Any
    ) -> None:
        self.notices: deque[str] = deque(maxlen=1000)
        self.ready_after_s: float | None = None
        self._folder = tempfile.TemporaryDirectory()
        address = str(Path(self._folder.name, "notify"))
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(address)
        self._socket.settimeout(0.02)
        env = {**os.environ, "NOTIFY_SOCKET": address, "WATCHDOG_USEC": str(int(WATCHDOG_S * 1e6)), **(env or {})}
        self._spawn = lambda: subprocess.Popen(list(map(str, command)), env=env, **options)
        self._restarts = restarts
        self._closing = threading.Event()
        self._start()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        with self.process:
            self.process.kill()
        self._socket.close()
        self._folder.cleanup()

    def _start(self) -> None:
        self.ready_after_s = None
        self._started_s = self._heard_s = time.monotonic()
        self.process: subprocess.Popen[bytes] = self._spawn()

    def _watch(self) -> None:
        while not self._closing.is_set():
            with suppress(TimeoutError):
                notice = self._socket.recv(4096).decode()
                self._heard_s = time.monotonic()
                if notice == "READY=1":
                    self.ready_after_s = self._heard_s - self._started_s
                self.notices.append(notice)
            if not self._restarts:
                continue
            if self.ready_after_s and time.monotonic() > self._heard_s + WATCHDOG_S:
                self.process.kill()
            if self.process.poll() is not None and not self._closing.wait(RESTART_S):
                self._start()
