"""The controller's end of the link: its interface, and the reference in Python that the C client mirrors."""

from typing import Protocol

from firmware_bridge.framing import Decoder, encode
from firmware_bridge.layout import I16, I32, U8, U16, U32
from firmware_bridge.messages import (
    PERIOD_MS,
    SILENCE_MS,
    ControllerMessage,
    DecisionMessage,
    Phase,
    Status,
    WrongVersion,
)
from firmware_bridge.start_id import new_start_id


class Controller(Protocol):
    """Bytes in, bytes out. `now_ms` and `odometry_mm` are the controller's own, have any zero, and may wrap."""

    def __init__(
        self, start_id: int | None = None, *, accept_bench: bool = False, accept_uncalibrated: bool = False
    ) -> None: ...

    @property
    def decision(self) -> DecisionMessage | None:
        """The newest message, however old. It informs; only allowed_speed() permits."""

    @property
    def status(self) -> Status:
        """The reason for the last answer of allowed_speed()."""

    @property
    def phase(self) -> Phase:
        """Of the crossing."""

    @property
    def rejected(self) -> int:
        """Frames dropped so far, modulo 65536."""

    def feed(self, data: bytes, now_ms: int) -> list[DecisionMessage]:
        """Take bytes from the line. Returns the messages that were intact and in order."""

    def allowed_speed(self, now_ms: int, odometry_mm: int) -> int:
        """How fast may I go forward now, in mm/s?"""

    def report(self, now_ms: int, odometry_mm: int, speed_mm_s: int) -> bytes:
        """The frame to send now; empty when none is due. The speed is negative when reversing."""

    def acknowledge(self, obstacle_id: int, now_ms: int, odometry_mm: int) -> bool:
        """Begin the crossing on offer. True once, when it begins."""

    def finish(self, now_ms: int) -> None:
        """Report the crossing done."""

    def release(self, obstacle_id: int) -> bool:
        """An operator lets the robot cross a listed obstacle that is on hold."""

    def bookmark(self) -> None:
        """Ask vision to keep its recording of this moment."""


class ReferenceController:
    """A Controller that starts stopped, and stops on any doubt."""

    def __init__(
        self, start_id: int | None = None, *, accept_bench: bool = False, accept_uncalibrated: bool = False
    ) -> None:
        self.decision: DecisionMessage | None = None
        self.status: Status = "no_vision"
        self.phase: Phase = "none"
        self.rejected = 0
        self._start_id = new_start_id() if start_id is None else start_id or 1
        self._accept_bench = accept_bench
        self._accept_uncalibrated = accept_uncalibrated
        self._decoder = Decoder()
        self._link: Status = "no_vision"  # a fault stays until the next message, so a wrapping clock revives nothing
        self._heard_ms = 0
        self._barrier_ms = 0  # only pictures taken after this count
        self._crossing_id = 0
        self._crossing_from_mm = 0
        self._crossing_travel_mm = 0
        self._crossing_speed_mm_s = 0
        self._offer_spent = False
        self._release_id = 0
        self._bookmark = 0
        self._sequence = 0
        self._reported_ms = 0
        self._reported_status: Status | None = None  # None when there is news

    def feed(self, data: bytes, now_ms: int) -> list[DecisionMessage]:
        accepted = []
        for item in self._decoder.feed(data):
            if isinstance(item, DecisionMessage) and not self._is_replayed(item):
                self._accept(item, now_ms)
                accepted.append(item)
                continue
            self.rejected = U16.wrap(self.rejected + 1)
            if isinstance(item, WrongVersion):
                self._link = "wrong_version"
        return accepted

    def allowed_speed(self, now_ms: int, odometry_mm: int) -> int:
        self.status, speed_mm_s = self._judge(now_ms, odometry_mm)
        return speed_mm_s

    def report(self, now_ms: int, odometry_mm: int, speed_mm_s: int) -> bytes:
        allowed_mm_s = self.allowed_speed(now_ms, odometry_mm)
        if self.status == self._reported_status and U32.wrap(now_ms - self._reported_ms) < PERIOD_MS:
            return b""
        self._reported_ms, self._reported_status = now_ms, self.status
        self._sequence = U32.wrap(self._sequence + 1)
        heard = self.decision or DecisionMessage()
        message = ControllerMessage(
            start_id=self._start_id,
            sequence=self._sequence,
            vision_id=heard.start_id,
            echo_sequence=U16.wrap(heard.sequence),
            echo_held_ms=U8.clamp(U32.wrap(now_ms - self._heard_ms)),
            clock_ms=U32.wrap(now_ms),
            odometry_mm=I32.wrap(odometry_mm),
            speed_mm_s=abs(I16.clamp(speed_mm_s)),
            direction="forward" if speed_mm_s > 0 else "reverse" if speed_mm_s < 0 else "still",
            phase=self.phase,
            crossing_id=self._crossing_id,
            release_id=self._release_id,
            bookmark=self._bookmark,
            allowed_mm_s=allowed_mm_s,
            status=self.status,
            accepts_bench=self._accept_bench,
            accepts_uncalibrated=self._accept_uncalibrated,
            rejected=self.rejected,
        )
        return encode(message)

    def acknowledge(self, obstacle_id: int, now_ms: int, odometry_mm: int) -> bool:
        decision = self.decision
        if self._trust(now_ms) != "go" or decision is None or self.phase == "active" or self._offer_spent:
            return False
        if not _offers(decision, obstacle_id):
            return False
        self.phase, self._crossing_id, self._crossing_from_mm = "active", obstacle_id, odometry_mm
        self._crossing_travel_mm, self._crossing_speed_mm_s = decision.offer_travel_mm, decision.offer_speed_mm_s
        self._reported_status = None
        return True

    def finish(self, now_ms: int) -> None:
        if self.phase == "active":
            self.phase, self._barrier_ms, self._release_id = "done", now_ms, 0
            # Vision repeats the offer until it hears of this. Taking it again would double the travel.
            self._offer_spent = self._crossing_id != 0
            self._reported_status = None

    def release(self, obstacle_id: int) -> bool:
        if self.decision is None or all(obstacle.id != obstacle_id for obstacle in self.decision.obstacles):
            return False
        self._release_id, self._reported_status = obstacle_id, None
        return True

    def bookmark(self) -> None:
        self._bookmark, self._reported_status = U8.wrap(self._bookmark + 1), None

    def _is_replayed(self, message: DecisionMessage) -> bool:
        last = self.decision
        return (
            last is not None and last.start_id == message.start_id and I32.wrap(message.sequence - last.sequence) <= 0
        )

    def _accept(self, message: DecisionMessage, now_ms: int) -> None:
        if self.decision is not None and self.decision.start_id != message.start_id:
            # The new start numbers its obstacles afresh. The barrier also defeats a replay of an earlier start.
            self._barrier_ms, self._crossing_id, self._release_id, self._offer_spent = now_ms, 0, 0, False
            if self.phase == "done":
                self.phase = "none"
        self.decision, self._heard_ms, self._link = message, now_ms, "go"
        if self._trust(now_ms) == "go" and not _offers(message, self._crossing_id):
            self._offer_spent = False

    def _trust(self, now_ms: int) -> Status:
        """`go` if the newest message may be acted on, or else why not."""
        barrier_age_ms = min(U32.wrap(now_ms - self._barrier_ms), U16.highest)
        self._barrier_ms = now_ms - barrier_age_ms  # trails the clock, which would otherwise lap it
        decision = self.decision
        if self._link in ("go", "stale") and U32.wrap(now_ms - self._heard_ms) >= SILENCE_MS:
            self._link = "silent"
        if self._link != "go" or decision is None:
            return self._link
        if decision.controller_id != self._start_id:
            return "unpaired"
        age_ms = U32.wrap(now_ms - decision.picture_ms)  # huge for a picture from the future
        if age_ms >= decision.valid_ms:
            self._link = "stale"
            return "stale"
        if not (decision.live or self._accept_bench):
            return "bench"
        if not (decision.calibrated or self._accept_uncalibrated):
            return "uncalibrated"
        return "go" if age_ms < barrier_age_ms else "old_picture"

    def _judge(self, now_ms: int, odometry_mm: int) -> tuple[Status, int]:
        trust, decision = self._trust(now_ms), self.decision
        if trust != "go" or decision is None:
            return trust, 0
        if self.phase == "active":
            if not _offers(decision, self._crossing_id):
                return "offer_withdrawn", 0
            travel_mm = self._crossing_travel_mm
            if travel_mm == 0 or I32.wrap(odometry_mm - self._crossing_from_mm) >= travel_mm:
                return "travel_used_up", 0
            return "crossing", min(self._crossing_speed_mm_s, decision.offer_speed_mm_s)
        if decision.state == "blind" or decision.hint not in ("proceed", "slow") or decision.max_speed_mm_s == 0:
            return "told_to_stop", 0
        room_mm = decision.clear_mm - max(decision.lens_to_wheel_mm, 0)  # a lens that leads arrives first
        if I32.wrap(odometry_mm - decision.picture_odometry_mm) >= room_mm:
            return "clear_used_up", 0
        return "go", decision.max_speed_mm_s


def _offers(decision: DecisionMessage, obstacle_id: int) -> bool:
    return obstacle_id != 0 and decision.hint == "cross" and decision.offer_id == obstacle_id
