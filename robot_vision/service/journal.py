"""A terse log that can never hold up a decision."""

import logging
import os
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

BACKLOG_LINES = 1000
QUIET_S = 1.0

log = logging.getLogger(__name__)


@contextmanager
def logging_aside() -> Iterator[None]:
    """Write the log from a thread. The journal blocks its writers when the disk is slow."""
    handler = _Aside()
    loggers = [logging.getLogger(name) for name in ("robot_vision", "firmware_bridge")]
    for logger in loggers:
        logger.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.finish()


class _Aside(logging.Handler):
    # Not QueueListener, whose stop() waits without limit for a blocked stream.
    def __init__(self) -> None:
        super().__init__()
        self._to_journal = "JOURNAL_STREAM" in os.environ and not sys.stderr.isatty()
        self._lines: queue.Queue[str] = queue.Queue(BACKLOG_LINES)
        self._thread = threading.Thread(target=self._write, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        priority = "<4>" if self._to_journal and record.levelno >= logging.WARNING else ""
        self._put(f"{priority}{self.format(record)}\n")

    def finish(self) -> None:
        self._put("")
        self._thread.join(timeout=1)

    def _put(self, line: str) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    def _write(self) -> None:
        while line := self._lines.get():
            with suppress(OSError):
                os.write(2, line.encode(errors="replace"))  # sys.stderr's lock would outlive a blocked thread


class Changes:
    """Logs a topic when it changes, at most once a second, so that a flickering state cannot flood the journal."""

    def __init__(self) -> None:
        self._told: dict[str, tuple[object, float]] = {}

    def note(self, topic: str, text: str, now_s: float, *, key: object = None, warn: bool = False) -> None:
        """`key` says what counts as a change, where the text holds figures that always move."""
        key = text if key is None else key
        told_key, told_s = self._told.get(topic, (None, now_s - QUIET_S))
        if key != told_key and now_s >= told_s + QUIET_S:
            self._told[topic] = key, now_s
            log.log(logging.WARNING if warn else logging.INFO, "%s: %s", topic, text)
