"""Breaks a running service in each way, and times the reference controller's stop and the recovery.

Run it as `python -m robot_vision.bench.service_faults [FAULT...]`. It needs Linux.
"""

import math
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from firmware_bridge.testing.emulator import Emulator
from firmware_bridge.testing.faulty_line import FaultyLine
from firmware_bridge.testing.virtual_port import VirtualPort
from robot_vision.bench.service_rig import Supervised, wait_until
from robot_vision.bench.service_scene import write_scene

STOP_WITHIN_S = 0.25
RECOVER_WITHIN_S = 60.0
TRIALS = 3
_ROW = "{:22}{:>8}{:>13}{:>17}  {}"


class Cable(VirtualPort):
    """The controller's end of a line that can be noisy in both directions."""

    def __init__(self) -> None:
        super().__init__()
        self._down, self._up = FaultyLine(seed=1), FaultyLine(seed=2)

    def set_noise(self, damage_rate: float) -> None:
        self._down.damage_rate = self._up.damage_rate = damage_rate

    def read(self, wait_s: float = 0.005) -> bytes:
        return self._down.carry(super().read(wait_s), 0)

    def write(self, data: bytes) -> bool:
        return super().write(self._up.carry(data, 0))


@dataclass(frozen=True)
class Rig:
    folder: Path
    cable: Cable
    controller: Emulator
    service: Supervised

    def is_moving(self) -> bool:
        return self.controller.allowed_mm_s > 0

    def rides_steadily(self) -> bool:
        return wait_until(lambda: not self.is_moving(), 1) is None

    def newest_recording(self) -> tuple[Path, int] | None:
        newest = max((self.folder / "recordings").glob("*.mcap"), default=None)
        try:
            return (newest, size) if newest and (size := newest.stat().st_size) else None
        except FileNotFoundError:
            return None

    def limit_files(self, size_bytes: int) -> None:
        # Writes then fail as on a full disk, and no root is needed.
        resource.prlimit(self.service.process.pid, resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))


@dataclass(frozen=True)
class Fault:
    begin: Callable[[Rig], object]
    end: Callable[[Rig], object] | None = None  # None where nothing outside mends it
    must_stop: bool = True
    lasts_s: float = 2.0


def _mark(name: str) -> Callable[[Rig], None]:
    return lambda rig: (rig.folder / name).touch()


def _unmark(name: str) -> Callable[[Rig], None]:
    return lambda rig: (rig.folder / name).unlink()


def _signal(number: int) -> Callable[[Rig], None]:
    return lambda rig: rig.service.process.send_signal(number)


def _noise(damage_rate: float) -> Callable[[Rig], None]:
    return lambda rig: rig.cable.set_noise(damage_rate)


FAULTS = {
    "none": Fault(lambda rig: None, lambda rig: None, must_stop=False),
    "camera hung": Fault(_mark("hung")),
    "camera driver stuck": Fault(_mark("stuck")),
    "camera frozen": Fault(_mark("frozen")),
    "camera black": Fault(_mark("black"), _unmark("black")),
    "cable pulled": Fault(lambda rig: rig.cable.unplug(), lambda rig: rig.cable.plug()),
    "heavy noise": Fault(_noise(1), _noise(0)),
    "light noise": Fault(_noise(0.1), _noise(0), must_stop=False),
    "controller restarted": Fault(lambda rig: rig.controller.restart()),
    "service restarted": Fault(_signal(signal.SIGTERM)),
    "process killed": Fault(_signal(signal.SIGKILL)),
    "process paused": Fault(_signal(signal.SIGSTOP), _signal(signal.SIGCONT)),
    "process hung": Fault(_signal(signal.SIGSTOP)),
    "disk full": Fault(lambda rig: rig.limit_files(0), lambda rig: rig.limit_files(resource.RLIM_INFINITY), False),
    "clock jump": Fault(_mark("jumped"), _unmark("jumped"), must_stop=False),
}


@dataclass(frozen=True)
class Outcome:
    stopped_s: float | None  # None: it rode on
    moved_meanwhile: bool  # after that stop, while the fault lasted
    moving_again_s: float | None  # from the fault's end, or from its beginning if nothing outside ends it
    records_again: bool

    def passes(self, fault: Fault) -> bool:
        stopped = self.stopped_s is not None and self.stopped_s <= STOP_WITHIN_S and not self.moved_meanwhile
        return (stopped or not fault.must_stop) and self.moving_again_s is not None and self.records_again


@contextmanager
def running_rig(folder: Path) -> Iterator[Rig]:
    env = {"OPENBLAS_NUM_THREADS": "1"}
    with Cable() as cable, Emulator(cable) as controller:
        command = [sys.executable, "-m", "robot_vision.bench.rigged_camera", folder, cable.path]
        with Supervised(command, restarts=True, env=env, stderr=subprocess.DEVNULL) as service:
            yield Rig(folder, cable, controller, service)


def inject(rig: Rig, fault: Fault) -> Outcome:
    if wait_until(rig.rides_steadily, 10 * RECOVER_WITHIN_S) is None:  # the first start may have to compile
        raise SystemExit("the robot does not move even without a fault")
    began_s = time.monotonic()
    fault.begin(rig)
    stopped = wait_until(lambda: not rig.is_moving(), fault.lasts_s) is not None
    stopped_s = time.monotonic() - began_s if stopped else None
    moved_meanwhile = False
    if fault.end:
        if stopped:
            moved_meanwhile = wait_until(rig.is_moving, began_s + fault.lasts_s - time.monotonic()) is not None
        fault.end(rig)
        began_s = time.monotonic()
    recovered = wait_until(rig.is_moving, RECOVER_WITHIN_S) is not None
    moving_again_s = time.monotonic() - began_s if recovered else None
    before = rig.newest_recording()
    records_again = wait_until(lambda: rig.newest_recording() not in (None, before), RECOVER_WITHIN_S) is not None
    return Outcome(stopped_s, moved_meanwhile, moving_again_s, records_again)


def _try(rig: Rig, name: str) -> bool:
    outcomes = [inject(rig, FAULTS[name]) for _ in range(TRIALS)]
    stops_ms = [1000 * outcome.stopped_s for outcome in outcomes if outcome.stopped_s is not None]
    again_s = max(math.inf if outcome.moving_again_s is None else outcome.moving_again_s for outcome in outcomes)
    passed = all(outcome.passes(FAULTS[name]) for outcome in outcomes)
    slowest = f"{max(stops_ms):.0f}" if stops_ms else "-"
    stops = f"{len(stops_ms)} of {TRIALS}"
    print(_ROW.format(name, stops, slowest, f"{again_s:.1f}", "pass" if passed else "FAIL"), flush=True)
    return passed


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in FAULTS]:
        raise SystemExit(f"no fault is called {unknown[0]!r}; there are: {', '.join(FAULTS)}")
    with tempfile.TemporaryDirectory() as folder:
        write_scene(Path(folder), count=20)
        with running_rig(Path(folder)) as rig:
            print(_ROW.format("fault", "stops", "slowest, ms", "moving again, s", ""))
            verdicts = [_try(rig, name) for name in names or FAULTS]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
