"""One turn of the service: a frame in, a message out, and only then the recording, the view and the log."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.messages import decision_message, robot_state
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import step, step_without_picture
from robot_vision.recording.cycle import Cycle
from robot_vision.recording.writer import Recorder
from robot_vision.service.board import Board, read_board
from robot_vision.service.camera_feed import STARTING, CameraFeed
from robot_vision.service.handover import Handover
from robot_vision.service.journal import Changes
from robot_vision.service.restraint import Restraint, mode_mismatch
from robot_vision.service.serial_line import UP, SerialLine, describe
from robot_vision.viewer.live import LiveView

PICTURE_DEADLINE_S = 0.15  # half a frame past the slowest rate allowed
START_S = 3.0
FROZEN_S = 1.0  # the camera is rebuilt after this long
BOARD_EVERY_S = 1.0
_MESSAGE_BITS = 800  # a whole decision message, with start and stop bits

log = logging.getLogger(__name__)

Listener = Callable[[Decision, float], None]  # the decision as sent, and seconds from the exposure until then


class Loop:
    def __init__(
        self,
        setup: Setup,
        uncalibrated: str,
        feed: CameraFeed,
        line: SerialLine,
        recorder: Recorder | None = None,
        view: LiveView | None = None,
        listener: Listener | None = None,
    ) -> None:
        self.status = STARTING  # one line for `systemctl status`
        self._setup, self._uncalibrated, self._feed, self._line = setup, uncalibrated, feed, line
        self._recorder, self._view, self._listener = recorder, view, listener
        self._handover = Handover(setup)
        self._memory = self._handover.take()
        self._index = 0
        self._step_s = 0.0
        self._board, self._board_due_s = Board(), 0.0
        self._started_s = time.monotonic()
        self._frozen_since_s: float | None = None
        self._changes = Changes()

    def turn(self) -> bool:
        """False once a video has ended. Returns within the picture deadline and one step."""
        self._watch_board()
        frame = self._feed.take(PICTURE_DEADLINE_S)
        if frame is None and self._feed.ended:
            return False
        if frame is None and self._feed.fault == STARTING and time.monotonic() < self._started_s + START_S:
            return True  # silence stops the controller too, and a normal start is no fault to record

        cycle = self._decide(frame and replace(frame, index=self._index))
        uncalibrated = self._uncalibrated or mode_mismatch(self._setup.lens, self._feed.camera)
        restraint = Restraint(uncalibrated, self._setup.settings.shadow, self._board)
        sent = restraint.apply(cycle.decision)
        self._line.send(decision_message(sent, self._setup, live=self._feed.camera.live), sent.time_s)
        latency_s = time.monotonic() - sent.time_s

        self._index += 1
        self._handover.leave(self._memory if sent.obstacles else None)
        self._watch_freezing(sent)
        self._publish(cycle, sent, restraint, latency_s)
        return True

    def _decide(self, frame: Frame | None) -> Cycle:
        began_s, before = time.monotonic(), self._memory
        time_s = frame.time_s if frame else began_s
        age_s = began_s - time_s + self._step_s + _MESSAGE_BITS / self._setup.settings.link.baud
        robot = robot_state(self._line.view(time_s), age_s)
        if frame is None:
            decision, self._memory = step_without_picture(
                self._setup, before, self._index, time_s, robot, self._feed.fault
            )
            return Cycle(before, None, robot, decision)
        try:
            decision, self._memory = step(self._setup, before, frame, robot)
        except Exception as error:
            if self._recorder:  # so that replay shows the same failure
                self._recorder.add(Cycle(before, frame, robot, Decision(frame.index, time_s, f"failed: {error!r}")))
                self._recorder.bookmark("the service failed", fault=True)
            raise
        # The slowest recent step, not the mean: the age must not come out too young.
        self._step_s = max(time.monotonic() - began_s, 0.9 * self._step_s)
        return Cycle(before, frame, robot, decision)

    def _watch_board(self) -> None:
        if (now_s := time.monotonic()) >= self._board_due_s:
            self._board, self._board_due_s = read_board(self._board), now_s + BOARD_EVERY_S

    def _watch_freezing(self, decision: Decision) -> None:
        if decision.health != "frozen":
            self._frozen_since_s = None
        elif self._frozen_since_s is None:
            self._frozen_since_s = decision.time_s
        elif decision.time_s > self._frozen_since_s + FROZEN_S:
            self._frozen_since_s = None
            self._feed.rebuild()

    def _publish(self, cycle: Cycle, sent: Decision, restraint: Restraint, latency_s: float) -> None:
        link, seen, now_s = describe(self._line.status()), cycle.decision, time.monotonic()
        traffic, bookmarked = self._line.take_traffic(), self._line.take_bookmark()
        if self._recorder:
            # The decision as step() made it: replay can be held against that, and shadow mode is there to show it.
            note = f"{link}; {restraint.text}" if restraint.text else link
            self._recorder.add(replace(cycle, sent=traffic[0], received=traffic[1], latency_s=latency_s, link=note))
            if bookmarked:
                self._recorder.bookmark("asked for by the controller")
        if self._view:
            self._view.publish(cycle.frame, sent, link)
        if self._listener:
            self._listener(sent, latency_s)

        self.status = f"{sent.state}, {sent.hint}: {sent.reason}; link: {link}"
        for event in seen.events:
            log.info("%s", event)
        note_change = self._changes.note
        note_change("camera", "pictures arrive" if cycle.frame else seen.reason, now_s, warn=not cycle.frame)
        note_change("link", link, now_s, warn=link != UP)
        note_change("restraint", restraint.text or "none", now_s, warn=bool(restraint.text))
        if cycle.frame:
            key = seen.state, seen.hint, seen.health, [(each.id, each.label) for each in seen.obstacles[:1]]
            note_change("ahead", f"{seen.state}, {seen.hint}: {seen.reason}", now_s, key=key)
