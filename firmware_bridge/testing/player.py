"""Plays a scenario to a controller through a real Session, as bench data."""

from collections.abc import Generator
from dataclasses import dataclass, replace

from firmware_bridge.layout import U16, U32
from firmware_bridge.messages import PERIOD_MS, SILENCE_MS, ControllerMessage, DecisionMessage
from firmware_bridge.session import Session
from firmware_bridge.testing.faulty_line import FaultyLine
from firmware_bridge.testing.peer import Peer
from firmware_bridge.testing.scenario import Scenario, Step, scripted_message

_FRAME_S = 0.1
_BOOT_S = 3.0  # opening its port resets an Arduino
_SETTLE_MS = SILENCE_MS + PERIOD_MS


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    detail: str


def play(scenario: Scenario, peer: Peer) -> Generator[Outcome, None, None]:
    """One outcome a step. It ends with a `stop`, even when it is interrupted."""
    player = _Player(peer)
    try:
        player.await_controller()
        for step in scenario.steps:
            yield _judge(step, player.run(step))
    finally:
        player.stop()


class _Player:
    def __init__(self, peer: Peer) -> None:
        self._peer, self._session, self._line = peer, Session(), FaultyLine()
        self._now_s = peer.exchange(b"")[1]
        self._frame = 0

    def await_controller(self) -> None:
        end_s = self._now_s + _BOOT_S
        while self._now_s < end_s and not self._tick():
            pass

    def run(self, step: Step) -> list[ControllerMessage]:
        self._line.delay_s, self._line.damage_rate, self._line.cut = step.delay_ms / 1000, step.damage_rate, step.cut
        if step.restart:
            self._session = Session()
            self._peer.exchange(b"[    0.000000] Booting Linux\r\nlogin: ")
        start_s = frame_s = self._now_s
        reports: list[ControllerMessage] = []
        while (progress := (self._now_s - start_s) / step.seconds) < 1:
            if step.send is not None and self._now_s >= frame_s:
                self._frame, frame_s = U16.wrap(self._frame + 1), self._now_s + _FRAME_S
                self._session.submit(replace(scripted_message(step.send, progress), frame=self._frame), self._now_s)
            reports += self._tick()
            if step.expect == "crossed" and reports and _has_crossed(step, reports[-1]):
                break
        return reports

    def stop(self) -> None:
        self._session.submit(DecisionMessage(), self._now_s)
        self._peer.exchange(self._session.transmit(self._now_s))

    def _tick(self) -> list[ControllerMessage]:
        data, self._now_s = self._peer.exchange(self._line.carry(self._session.transmit(self._now_s), self._now_s))
        return self._session.receive(data, self._now_s)


def _has_crossed(step: Step, report: ControllerMessage) -> bool:
    return report.phase == "done" and report.crossing_id == (step.send or {}).get("offer_id")


def _judge(step: Step, reports: list[ControllerMessage]) -> Outcome:
    settled = [report for report in reports if U32.wrap(report.clock_ms - reports[0].clock_ms) >= _SETTLE_MS]
    crossed = bool(reports) and _has_crossed(step, reports[-1])
    if not settled and not crossed:
        return Outcome(step.name, step.expect is None, "the controller is silent")
    seen = settled or reports
    fastest_mm_s = max(report.allowed_mm_s for report in seen)
    statuses = dict.fromkeys(report.status for report in seen)
    passed = {None: True, "moving": fastest_mm_s > 0, "stopped": fastest_mm_s == 0, "crossed": crossed}[step.expect]
    detail = f"up to {fastest_mm_s} mm/s ({', '.join(statuses)})"
    if not passed:
        detail += f", expected {step.expect}"
        detail += "; the firmware has not opted in to bench data" * ("bench" in statuses)
    return Outcome(step.name, passed, detail)
