"""Stands in for vision during the conformance test. It can send what a Session never would."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from firmware_bridge.framing import Decoder, encode
from firmware_bridge.layout import I16, I32, U16, U32
from firmware_bridge.messages import PERIOD_MS, ControllerMessage, DecisionMessage, WrongVersion
from firmware_bridge.start_id import new_start_id
from firmware_bridge.testing.peer import Peer

SPEED_MM_S = 50  # the wheels may turn, so slowly
GO = DecisionMessage(
    valid_ms=5000, live=True, calibrated=True, health="ok", state="clear", hint="proceed", clear_mm=2000,
    lens_to_wheel_mm=120, max_speed_mm_s=SPEED_MM_S,
)  # fmt: skip


def nothing() -> bytes:
    return b""


class Broken(Exception):
    """The controller broke a rule. The message says how."""


class Examiner:
    """Times are judged on the controller's own clock, so a busy computer fails no board."""

    def __init__(self, peer: Peer, patience_s: float) -> None:
        self.start_id, self.sequence = new_start_id(), 0
        self.heard: list[tuple[ControllerMessage, float]] = []  # with the time of arrival
        self.other_version: int | None = None
        self.damaged = 0
        self._peer, self._patience_s, self._decoder = peer, patience_s, Decoder()
        self._now_s = peer.exchange(b"")[1]
        self._next_send_s = self._now_s

    @property
    def newest(self) -> ControllerMessage:
        return self.heard[-1][0]

    def message(self, **changes: Any) -> DecisionMessage:
        """The next message: leave to go on a fresh picture, but for `changes`."""
        self.sequence = U32.wrap(self.sequence + 1)
        stamps: dict[str, Any] = {
            "start_id": self.start_id,
            "sequence": self.sequence,
            "controller_id": self.newest.start_id,
            "picture_ms": self.newest.clock_ms,
            "picture_odometry_mm": self.newest.odometry_mm,
        }
        return replace(GO, **stamps | changes)

    def frames(self, **changes: Any) -> Callable[[], bytes]:
        return lambda: encode(self.message(**changes))

    def until(
        self, send: Callable[[], bytes], wanted: Callable[[ControllerMessage], object], failure: str
    ) -> list[ControllerMessage]:
        """Send at the usual rate until a report is as wanted. Returns the reports up to that one."""
        reports = []
        end_s = self._now_s + self._patience_s
        while self._now_s < end_s:
            for report in self._exchange(send):
                reports.append(report)
                if wanted(report):
                    return reports
        raise Broken(f"{failure} (status {reports[-1].status})" if reports else "it sends no messages")

    def get_moving(self) -> None:
        """Before each refusal is tried: a controller that never moves must not pass."""
        if self.deliver(self.frames()).phase == "active":
            raise Broken("it is still in a crossing: reset it")
        self.until(self.frames(), lambda report: report.allowed_mm_s, "it allows no motion on good data")

    def deliver(self, send: Callable[[], bytes]) -> ControllerMessage:
        """Returns the first report that was made after one of these messages arrived."""
        before = self.sequence

        def echoes(report: ControllerMessage) -> bool:
            return report.vision_id == self.start_id and I16.wrap(report.echo_sequence - before) > 0

        return self.until(send, echoes, "it does not echo our messages")[-1]

    def fall_silent(self) -> int:
        """Returns a moment on the controller's clock by which it had our last message."""
        last = U16.wrap(self.sequence)
        return self.until(nothing, lambda report: report.echo_sequence == last, "it lost our last message")[-1].clock_ms

    def expect_stopped(self, send: Callable[[], bytes], from_ms: int, failure: str) -> None:
        """Every report of some periods from that moment on must allow nothing."""
        reports = self.until(
            send, lambda report: I32.wrap(report.clock_ms - from_ms) >= 3 * PERIOD_MS, "its clock stands"
        )
        for report in reports:
            if report.allowed_mm_s and I32.wrap(report.clock_ms - from_ms) >= 0:
                raise Broken(f"it allows {report.allowed_mm_s} mm/s {failure}")

    def expect_refused(self, failure: str, **changes: Any) -> None:
        send = self.frames(**changes)
        self.expect_stopped(send, self.deliver(send).clock_ms, failure)

    def stop(self) -> None:
        if self.heard:
            self._peer.exchange(encode(self.message(hint="stop", max_speed_mm_s=0, live=False)))

    def _exchange(self, send: Callable[[], bytes]) -> list[ControllerMessage]:
        due = self._now_s >= self._next_send_s
        if due:
            self._next_send_s = self._now_s + PERIOD_MS / 1000
        data, self._now_s = self._peer.exchange(send() if due else b"")
        reports = []
        for item in self._decoder.feed(data):
            if isinstance(item, ControllerMessage):
                reports.append(item)
            elif isinstance(item, WrongVersion):
                self.other_version = item.version
            else:
                self.damaged += 1
        self.heard += [(report, self._now_s) for report in reports]
        return reports
