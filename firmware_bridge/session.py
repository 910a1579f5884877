"""Vision's end of the link: bytes in, bytes out, and time in seconds on any one monotonic clock."""

import math
from collections import deque
from dataclasses import dataclass, replace

from firmware_bridge.framing import Decoder, encode
from firmware_bridge.history import History
from firmware_bridge.layout import I32, U8, U16, U32
from firmware_bridge.messages import PERIOD_MS, ControllerMessage, DecisionMessage, Phase, WrongVersion
from firmware_bridge.start_id import new_start_id


@dataclass(frozen=True, slots=True)
class ControllerView:
    """The controller at the moment of a picture."""

    start_id: int = 0  # changes with each restart, even of a firmware that reuses its id
    odometry_mm: float | None = None  # unwrapped; None while the controller is silent
    speed_mm_s: int = 0  # negative when reversing
    phase: Phase = "none"
    crossing_id: int = 0
    release_id: int = 0


@dataclass(slots=True)
class Counts:
    sent: int = 0
    superseded: int = 0  # decisions replaced by a newer one before they could be sent
    received: int = 0
    damaged: int = 0
    lost: int = 0  # gaps in the controller's sequence
    out_of_order: int = 0
    wrong_version: int = 0
    echoed: int = 0  # decision messages that came back: a loop in the wiring, or a console that echoes
    restarts: int = 0  # of the controller
    bookmarks: int = 0
    round_trip_ms: float | None = None  # the newest


class Session:
    def __init__(self, start_id: int | None = None, first_sequence: int = 1) -> None:
        self.start_id = start_id or new_start_id()
        self.counts = Counts()
        self._decoder = Decoder()
        self._history: History | None = None
        self._sequence = first_sequence
        self._waiting: tuple[DecisionMessage, float] | None = None
        self._current: DecisionMessage | None = None
        self._sent: deque[tuple[int, float]] = deque(maxlen=64)  # sequence and time
        self._sent_controller_id = 0
        self._bookmarks_taken = 0

    @property
    def has_unsent(self) -> bool:
        return self._waiting is not None

    def submit(self, message: DecisionMessage, picture_s: float) -> None:
        """Make this the decision to send, in place of any that is still waiting."""
        self.counts.superseded += self.has_unsent
        self._waiting = message, picture_s

    def transmit(self, now_s: float) -> bytes:
        """The frame to write now; empty when none is due. Call it after submit(), and every few milliseconds."""
        fresh = self.has_unsent
        if self._waiting:
            # Stamped once: a repeat differs only in its sequence number.
            self._current, self._waiting = self._stamp(*self._waiting), None
        if self._current is None:
            return b""
        controller_id = self._current.controller_id if self.controller(now_s) else 0
        if not fresh and controller_id == self._sent_controller_id and now_s < self._sent[-1][1] + PERIOD_MS / 1000:
            return b""
        message = replace(self._current, start_id=self.start_id, sequence=self._sequence, controller_id=controller_id)
        self._sent.append((self._sequence, now_s))
        self._sequence, self._sent_controller_id = U32.wrap(self._sequence + 1), controller_id
        self.counts.sent += 1
        return encode(message)

    def receive(self, data: bytes, now_s: float) -> list[ControllerMessage]:
        """Take bytes that had arrived by `now_s`. Returns the messages that were intact and in order."""
        accepted = []
        for item in self._decoder.feed(data):
            if isinstance(item, ControllerMessage):
                accepted += [item] * self._accept(item, now_s)
            elif isinstance(item, WrongVersion):
                self.counts.wrong_version += 1
            elif isinstance(item, DecisionMessage):
                self.counts.echoed += 1
            else:
                self.counts.damaged += 1
        return accepted

    def controller(self, now_s: float) -> ControllerMessage | None:
        """The controller's newest message; None while it is silent."""
        history = self._history
        return None if history is None or history.is_silent(now_s) else history.newest.message

    def view(self, picture_s: float, now_s: float) -> ControllerView:
        history = self._history
        if history is None:
            return ControllerView()
        clock_ms = history.clock_at(picture_s)
        newest, then = history.newest.message, history.around(clock_ms)[0].message
        ours = newest.vision_id == self.start_id  # or else its ids name the obstacles of an earlier start
        phase = newest.phase
        if phase == "done" and not ours:
            phase = "none"
        elif phase == "done" and (then.phase, then.crossing_id) != (phase, newest.crossing_id):
            phase = "active"  # this picture still shows the manoeuvre
        silent = history.is_silent(now_s)
        return ControllerView(
            start_id=self.counts.restarts << 32 | newest.start_id,
            odometry_mm=None if silent else history.odometry_at(clock_ms),
            speed_mm_s=0 if silent else newest.velocity_mm_s,
            phase=phase,
            crossing_id=newest.crossing_id if ours else 0,
            release_id=newest.release_id if ours else 0,
        )

    def take_bookmark(self) -> bool:
        """Whether the controller has asked for a bookmark since the last call."""
        taken, self._bookmarks_taken = self._bookmarks_taken, self.counts.bookmarks
        return taken != self._bookmarks_taken

    def _stamp(self, message: DecisionMessage, picture_s: float) -> DecisionMessage:
        if history := self._history:
            clock_ms = history.clock_at(picture_s)
            odometry_mm = history.odometry_at(clock_ms)
            if odometry_mm is not None:
                return replace(
                    message,
                    controller_id=history.newest.message.start_id,
                    picture_ms=U32.wrap(clock_ms),
                    picture_odometry_mm=I32.wrap(math.floor(odometry_mm)),
                )
        return replace(message, controller_id=0)

    def _accept(self, message: ControllerMessage, now_s: float) -> bool:
        history = self._history
        if history and history.is_followed_by(message):
            last = history.newest.message
            self.counts.lost += U32.wrap(message.sequence - last.sequence) - 1
            self.counts.bookmarks += U8.wrap(message.bookmark - last.bookmark)
            history.add(message, now_s)
        elif history and history.newest.message.start_id == message.start_id and not history.is_silent(now_s):
            # A duplicate, or a restart that reused its id. Only the silence that follows tells them apart.
            self.counts.out_of_order += 1
            return False
        else:
            self.counts.restarts += history is not None
            self._history = History(message, now_s)
            self._current = self._current and replace(self._current, controller_id=0)
        self.counts.received += 1
        self._time_round_trip(message, now_s)
        return True

    def _time_round_trip(self, message: ControllerMessage, now_s: float) -> None:
        if message.vision_id == self.start_id and message.echo_held_ms < U8.highest:
            for sequence, sent_s in reversed(self._sent):
                if U16.wrap(sequence) == message.echo_sequence:
                    self.counts.round_trip_ms = max(0.0, 1000 * (now_s - sent_s) - message.echo_held_ms)
                    return
