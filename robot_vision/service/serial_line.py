"""The service's side of the serial link, which may have no port at all."""

from collections import deque
from typing import Self

from firmware_bridge.link import Link, LinkStatus
from firmware_bridge.messages import DecisionMessage
from firmware_bridge.session import ControllerView, Counts

UP = "up"
OTHER_VERSION = "the controller speaks another version of the protocol"
ECHO = "our own messages come back"
GARBAGE = "only garbage arrives"
SILENT = "no controller answers"


class SerialLine:
    def __init__(self, port: str | None, baud: int) -> None:
        self._traffic: dict[str, deque[bytes]] = {"sent": deque(maxlen=4096), "received": deque(maxlen=4096)}
        self._link = Link(port, baud, tap=lambda way, data, _: self._traffic[way].append(data)) if port else None

    def view(self, picture_s: float) -> ControllerView:
        return self._link.view(picture_s) if self._link else ControllerView()

    def send(self, message: DecisionMessage, picture_s: float) -> None:
        if self._link:
            self._link.send(message, picture_s)

    def take_bookmark(self) -> bool:
        return self._link is not None and self._link.take_bookmark()

    def take_traffic(self) -> tuple[bytes, bytes]:
        """The bytes sent and received since the last call."""
        sent, received = (b"".join(way.popleft() for _ in range(len(way))) for way in self._traffic.values())
        return sent, received

    def status(self) -> LinkStatus:
        return self._link.status() if self._link else LinkStatus("link.port is not set", None, Counts(), 0, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._link:
            self._link.close()  # sends the last stop


def describe(status: LinkStatus) -> str:
    if status.problem or status.controller:
        return status.problem or UP
    if status.counts.wrong_version:
        return OTHER_VERSION
    if status.counts.echoed:
        return ECHO
    return GARBAGE if status.counts.damaged and not status.counts.received else SILENT
