"""A pyserial port on which every call has a time limit and every failure is a PortError."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol, Self

import serial

from firmware_bridge.errors import PortError
from firmware_bridge.messages import BAUD

WRITE_WAIT_S = 0.5  # generous: pyserial also times out a finished write if its thread was kept waiting
_FAILURES: tuple[type[Exception], ...] = (OSError, ValueError, OverflowError)
if sys.platform != "win32":
    import termios

    _FAILURES += (termios.error,)  # not an OSError


class Wire(Protocol):
    """A Port, or the far end of a virtual one."""

    def read(self) -> bytes: ...

    def write(self, data: bytes) -> bool: ...


class Port:
    """`name` is a device or any URL that pyserial knows."""

    def __init__(
        self, name: str, baud: int = BAUD, read_wait_s: float = 0.005, write_wait_s: float = WRITE_WAIT_S
    ) -> None:
        self.name = name
        with self._failing("cannot open"):
            # Exclusive, since two readers would each get half of the bytes.
            self._serial = serial.serial_for_url(
                name, baudrate=baud, timeout=read_wait_s, write_timeout=write_wait_s, exclusive=True
            )

    def read(self) -> bytes:
        """What has arrived, after a short wait for the first byte."""
        with self._failing("lost"):
            first = self._serial.read(1)
            return first and first + self._serial.read(self._serial.in_waiting)

    def write(self, data: bytes) -> bool:
        """False if the peer does not read. The backlog is then thrown away, as it would only arrive stale."""
        with self._failing("lost"):
            try:
                self._serial.write(data)
            except serial.SerialTimeoutException:
                self._serial.reset_output_buffer()
                return False
        return True

    @property
    def backlog(self) -> int:
        """Bytes written but not yet on the line, where the driver tells."""
        with self._failing("lost"):
            return getattr(self._serial, "out_waiting", 0)

    def wake(self) -> None:
        """From another thread: end a read early."""
        with suppress(AttributeError, *_FAILURES):  # not every kind of URL can
            self._serial.cancel_read()

    def close(self) -> None:
        with suppress(PortError, *_FAILURES):
            if self.backlog:  # or else Linux waits for it, up to 30 s
                self._serial.reset_output_buffer()
        with suppress(*_FAILURES):
            self._serial.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _failing(self, verb: str) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            number = getattr(error, "errno", None)
            cause = os.strerror(number) if number else str(error)
            if "exclusively lock" in str(error):
                cause = "another program is using it"
            raise PortError(f"{verb} the serial port {self.name}: {cause}") from error
