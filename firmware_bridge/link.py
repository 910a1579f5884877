"""A Session on a real port, run by a thread of its own so that the line never stalls vision."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self

from firmware_bridge.errors import PortError
from firmware_bridge.messages import BAUD, ControllerMessage, DecisionMessage, pack
from firmware_bridge.port import WRITE_WAIT_S, Port
from firmware_bridge.session import ControllerView, Counts, Session

Tap = Callable[[Literal["sent", "received"], bytes, float], None]

_REOPEN_S = 0.2
_LAST_STOP_S = 0.5


@dataclass(frozen=True, slots=True)
class LinkStatus:
    problem: str | None  # why the port is not open
    controller: ControllerMessage | None  # its newest message; None while it is silent
    counts: Counts
    stalls: int  # writes that the peer did not take
    disconnections: int


class Link:
    """All times are those of time.monotonic().

    By default send() never waits, only the newest decision goes out, and a missing port is tried again for ever.
    With `every_message`, for replay, send() waits until its message is written, and raises PortError if the port
    is missing or takes nothing for `patience_s`.

    `tap(direction, data, time_s)` sees all bytes. It runs on the link's thread, so it must not block.
    """

    def __init__(
        self,
        port: str,
        baud: int = BAUD,
        *,
        every_message: bool = False,
        patience_s: float = 5.0,
        tap: Tap | None = None,
    ) -> None:
        self._name, self._baud, self._tap = port, baud, tap
        self._every_message, self._patience_s = every_message, patience_s
        self._session = Session()
        self._changed = threading.Condition()  # guards the session, and the port against closing
        self._last = DecisionMessage()
        self._undelivered = False
        self._stopping = threading.Event()
        self._stalls = self._disconnections = 0
        self._problem: str | None = None
        self._port: Port | None = None
        self._open()
        self._raise_if_failed()
        self._thread = threading.Thread(target=self._run, name="serial link", daemon=True)
        self._thread.start()

    def send(self, message: DecisionMessage, picture_s: float | None = None) -> None:
        """`picture_s` is the moment of exposure. Bench data has none, and counts as taken now."""
        pack(message)  # a value that does not fit fails here, not on the link's thread
        self._submit(message, time.monotonic() if picture_s is None else picture_s)
        if self._every_message:
            self._await_delivery(2 * self._patience_s)

    def view(self, picture_s: float) -> ControllerView:
        with self._changed:
            return self._session.view(picture_s, time.monotonic())

    def take_bookmark(self) -> bool:
        with self._changed:
            return self._session.take_bookmark()

    def status(self) -> LinkStatus:
        with self._changed:
            controller, counts = self._session.controller(time.monotonic()), replace(self._session.counts)
            return LinkStatus(self._problem, controller, counts, self._stalls, self._disconnections)

    def close(self) -> None:
        """Send a last `stop`, let it drain, and release the port."""
        if self._stopping.is_set():
            return
        last = self._last
        stop = DecisionMessage(frame=last.frame, model_id=last.model_id, live=last.live, calibrated=last.calibrated)
        try:
            self._submit(stop, time.monotonic())
            self._await_delivery(2 * self._patience_s if self._every_message else _LAST_STOP_S)
        finally:
            self._stopping.set()
            self._thread.join(self._patience_s + 1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _submit(self, message: DecisionMessage, picture_s: float) -> None:
        with self._changed:
            self._last, self._undelivered = message, True
            self._session.submit(message, picture_s)
            if self._port:
                self._port.wake()

    def _await_delivery(self, wait_s: float) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: not self._undelivered or self._problem, wait_s):
                self._problem = self._not_read()
            self._raise_if_failed()

    def _raise_if_failed(self) -> None:
        if self._every_message and self._problem:
            raise PortError(self._problem)

    def _not_read(self) -> str:
        return f"nothing is reading from the serial port {self._name}"

    def _open(self) -> None:
        try:
            port = Port(self._name, self._baud, 0.01, self._patience_s if self._every_message else WRITE_WAIT_S)
        except PortError as error:
            self._problem = str(error)
        else:
            with self._changed:
                self._port, self._problem = port, None

    def _run(self) -> None:
        while not self._stopping.is_set():
            if port := self._port:
                try:
                    self._serve(port)
                except PortError as error:
                    self._problem = str(error)
                    self._disconnections += 1
                finally:
                    with self._changed:
                        self._port = None
                        self._changed.notify_all()
                    port.close()  # at once, or a USB adapter returns under another name
            if self._every_message or self._stopping.wait(_REOPEN_S):
                return
            self._open()

    def _serve(self, port: Port) -> None:
        free_s = 0.0  # when the last frame will have left
        while not self._stopping.is_set():
            data = port.read()
            now_s = time.monotonic()
            if data:
                with self._changed:
                    self._session.receive(data, now_s)
                if self._tap:
                    self._tap("received", data, now_s)
            # A decision that waits here can still be replaced by a newer one. In the driver's queue it cannot.
            if (self._every_message or now_s >= free_s) and not port.backlog:
                free_s = now_s + self._transmit(port, now_s) * 10 / self._baud
        if self._undelivered:  # the last stop goes out even if this thread was starved until now
            self._transmit(port, time.monotonic())
        deadline_s = time.monotonic() + _LAST_STOP_S
        with suppress(PortError):  # the peer may hang up as soon as it has the last message
            while port.backlog and time.monotonic() < deadline_s:
                time.sleep(0.002)

    def _transmit(self, port: Port, now_s: float) -> int:
        with self._changed:
            data = self._session.transmit(now_s)
        if not data:
            return 0
        if not port.write(data):
            self._stalls += 1
            if self._every_message:
                raise PortError(self._not_read())
            return len(data)
        if self._tap:
            self._tap("sent", data, now_s)
        with self._changed:
            self._undelivered = self._session.has_unsent
            self._changed.notify_all()
        return len(data)
