"""Known obstacles outlive a restart of the service: the nearest may be too near to be seen again."""

import logging
import os
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from robot_vision.guidance.memory import Memory
from robot_vision.guidance.setup import Setup

log = logging.getLogger(__name__)


class Handover:
    """Uses systemd's runtime folder, which is in RAM and is gone after `systemctl stop` or a reboot."""

    def __init__(self, setup: Setup) -> None:
        folder = os.environ.get("RUNTIME_DIRECTORY")
        # Ranges that were measured with another setup do not carry over.
        name = f"memory-{zlib.crc32(repr((setup.settings, setup.lens, setup.model.id)).encode()):08x}.json"
        self._path = Path(folder, name) if folder else None

    def take(self) -> Memory:
        """It is taken only once, so a memory that makes step() fail cannot do so for ever."""
        with suppress(OSError, ValueError):
            if self._path:
                text = self._path.read_bytes()
                self._path.unlink()
                memory = Memory.from_json(text)
                log.info("going on with the obstacles known before the restart")
                return memory
        return Memory()

    def leave(self, memory: Memory | None) -> None:
        """None when no obstacle is known."""
        if self._path is None:
            return
        with suppress(OSError):
            if memory is None:
                self._path.unlink(missing_ok=True)
            else:
                scratch = self._path.with_suffix(".new")  # one name, so that kills leave no litter
                scratch.write_bytes(replace(memory, steady=None).to_json())  # its picture would be stale by then
                scratch.replace(self._path)
