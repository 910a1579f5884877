"""The black box: records a run without ever making the control loop wait.

One thread compresses pictures and another writes, so that a stalled disk backs up small JPEGs and not raw frames.
When a backlog is full, pictures go first and whole cycles later.
"""

import logging
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Condition, Thread
from typing import Self

from robot_vision.guidance.setup import Setup
from robot_vision.recording.cycle import Cycle
from robot_vision.recording.folder import Shelf
from robot_vision.recording.layout import Origin
from robot_vision.recording.pictures import PictureEncoder
from robot_vision.recording.run_writer import Entry, RunWriter

log = logging.getLogger(__name__)

SYNC_EVERY_S = 0.4  # with a frame's wait and a slow card's own time, a power cut loses under a second
RETRY_AFTER_S = 2.0
CLOSE_WITHIN_S = 2.0
BACKLOG_BYTES = 12 << 20  # for each thread
BACKLOG_JOBS = 1000
_CAMERA_FAULTS = ("no_picture", "frozen", "mount_moved")

Job = Callable[[], None]


class _Worker:
    """A thread that does jobs in order, and calls `tick` after each and when idle."""

    def __init__(self, name: str, attempt: Callable[[Job], None], tick: Job, last: Job) -> None:
        self._jobs: deque[tuple[Job, int]] = deque()
        self._held_bytes = 0
        self._closing = False
        self._changed = Condition()
        self._attempt, self._tick, self._last = attempt, tick, last
        self.thread = Thread(target=self._work, name=name, daemon=True)  # a dead disk must not keep us from exiting
        self.thread.start()

    @property
    def is_full(self) -> bool:
        return self._held_bytes >= BACKLOG_BYTES

    def put(self, job: Job, size_bytes: int = 0, spare_jobs: int = 0) -> None:
        with self._changed:
            if len(self._jobs) < BACKLOG_JOBS + spare_jobs:
                self._jobs.append((job, size_bytes))
                self._held_bytes += size_bytes
                self._changed.notify()

    def finish(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._closing, SYNC_EVERY_S / 4)
                if self._closing and not self._jobs:
                    break
                job, size_bytes = self._jobs.popleft() if self._jobs else (None, 0)
                self._held_bytes -= size_bytes
            if job:
                self._attempt(job)
            self._attempt(self._tick)
        self._attempt(self._last)


class Recorder:
    """No call waits for the disk or raises its errors."""

    def __init__(self, folder: Path, setup: Setup, origin: Origin = "camera") -> None:
        options = setup.settings.recording
        self._run = RunWriter(folder, setup, origin, Shelf(folder, round(options.quota_gb * 1e9)))
        self._encoder = PictureEncoder(options.lossless)
        self._added = 0
        self._in_fault = False
        self._failure: str | None = None
        self._reported: str | None = None
        self._retry_at_s = self._sync_at_s = self._behind_until_s = 0.0
        self._disk = _Worker("record", self._attempt_write, self._sync_if_due, self._run.close)
        self._compressor = _Worker("compress", self._attempt_compression, self._report, self._disk.finish)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def problem(self) -> str | None:
        """Why frames are being lost, if they are."""
        behind = time.monotonic() < self._behind_until_s
        return self._failure or ("the disk or the processor is too slow for every picture" if behind else None)

    def add(self, cycle: Cycle) -> None:
        """The cycle's pixels must not change afterwards."""
        if self._compressor.is_full:
            self._note_loss()
            self._compressor.put(partial(self._pass_on, Entry.of(cycle, self._added, None)))
        else:
            size_bytes = cycle.frame.pixels.nbytes if cycle.frame else 0
            self._compressor.put(partial(self._compress, cycle, self._added), size_bytes)
        self._added += 1
        self._mark_fault(cycle)

    def add_serial(self, sent: bytes = b"", received: bytes = b"") -> None:
        """Bytes that belong to no cycle, such as the last stop."""
        self._in_turn(partial(self._run.write_serial, sent, received))

    def bookmark(self, note: str, fault: bool = False) -> None:
        """Spare this moment from the quota: for good, or for a fault as long as anything plainer can go."""
        self._in_turn(partial(self._run.bookmark, note, fault))

    def close(self) -> None:
        self._compressor.finish()
        self._disk.thread.join(CLOSE_WITHIN_S)

    def _in_turn(self, job: Job) -> None:
        """These small jobs get through even when cycles do not."""
        self._compressor.put(partial(self._disk.put, job, spare_jobs=100), spare_jobs=100)

    def _mark_fault(self, cycle: Cycle) -> None:
        decision = cycle.decision
        blind_at_speed = decision.state == "blind" and cycle.robot.speed_mm_s > 0 and cycle.robot.crossing == "none"
        in_fault = blind_at_speed or decision.health in _CAMERA_FAULTS
        if in_fault and not self._in_fault:
            self.bookmark(decision.reason, fault=True)
        self._in_fault = in_fault

    def _note_loss(self) -> None:
        self._behind_until_s = time.monotonic() + 10  # long enough that a steady trickle is one line in the log

    # The compressing thread.

    def _attempt_compression(self, job: Job) -> None:
        try:
            job()
        except Exception:
            log.exception("a frame could not be recorded")

    def _compress(self, cycle: Cycle, number: int) -> None:
        is_full = self._disk.is_full
        if is_full:
            self._note_loss()
        self._pass_on(Entry.of(cycle, number, None if is_full or self._is_resting() else self._encoder))

    def _pass_on(self, entry: Entry) -> None:
        self._disk.put(partial(self._write, entry), len(entry.picture or b""))

    def _report(self) -> None:
        problem = self.problem
        if problem != self._reported:
            log.warning("recording: %s", problem or "well again")
            self._reported = problem

    def _is_resting(self) -> bool:
        return time.monotonic() < self._retry_at_s

    # The writing thread.

    def _attempt_write(self, job: Job) -> None:
        try:
            job()
        except Exception as error:  # whatever it was, the robot goes on and so do we
            self._run.abandon_segment()
            self._failure = f"cannot write: {getattr(error, 'strerror', None) or repr(error)}"
            self._retry_at_s = time.monotonic() + RETRY_AFTER_S

    def _write(self, entry: Entry) -> None:
        if self._is_resting():
            return
        self._run.write(entry)
        if self._failure:
            self._run.sync()
            self._failure = None

    def _sync_if_due(self) -> None:
        if time.monotonic() >= self._sync_at_s:
            self._run.sync()
            self._sync_at_s = time.monotonic() + SYNC_EVERY_S
