"""A pseudo-terminal that a program opens as its serial port, while a test holds the far end."""

import os
import select
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self


class VirtualPort:
    """`path` stays the same across unplug() and plug(), as a udev name does. Not on Windows."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="virtual-port-")
        self.path = str(Path(self._folder.name, "tty"))
        self._ends: tuple[int, int] | None = None
        self.plug()

    def plug(self) -> None:
        import tty

        if self._ends is None:
            # The program's end stays open here too, or reads would fail whenever the program has it closed.
            ours, theirs = os.openpty()
            tty.setraw(theirs)
            os.set_blocking(ours, False)
            Path(self.path).symlink_to(os.ttyname(theirs))
            self._ends = ours, theirs

    def unplug(self) -> None:
        ends, self._ends = self._ends, None
        if ends:
            Path(self.path).unlink()
            for end in ends:
                os.close(end)

    def read(self, wait_s: float = 0.005) -> bytes:
        """What the program has written, after a wait for the first byte."""
        ends = self._ends
        with suppress(OSError):  # another thread has unplugged it
            if select.select(ends[:1] if ends else (), (), (), wait_s)[0] and ends:
                return os.read(ends[0], 1 << 16)
        return b""

    def write(self, data: bytes) -> bool:
        """False if some was lost, because nothing reads or the port is unplugged."""
        with suppress(OSError):
            if ends := self._ends:
                return os.write(ends[0], data) == len(data)
        return False

    def close(self) -> None:
        self.unplug()
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
