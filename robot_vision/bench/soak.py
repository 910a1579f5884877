"""Runs the installed service for many frames, and reports its memory, its latency and a warm start.

Run it as `python -m robot_vision.bench.soak [FRAMES]`. It needs Linux, and a core to itself.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from firmware_bridge.controller import ReferenceController
from firmware_bridge.testing.emulator import Emulator
from firmware_bridge.testing.virtual_port import VirtualPort
from robot_vision.bench.service_rig import Supervised, wait_until
from robot_vision.bench.service_scene import SETTINGS, VIDEO, write_scene

FPS = 100  # faster than a camera, to be done in under half an hour
PARTS = 10
_ROW = "{:>12}" * 7
MOST_MB, MOST_GROWTH_MB, MOST_LATENCY_GROWTH, MOST_START_S = 250, 10, 1.5, 3


def main(frames: int = 100_000) -> int:
    with tempfile.TemporaryDirectory() as name, VirtualPort() as port:
        folder = Path(name)
        write_scene(folder, "suspension_clamp", count=80, fps=FPS)
        command = [Path(sys.executable).with_name("robot-vision"), "run", "--config", folder / SETTINGS, "--json"]
        command += ["--source", folder / VIDEO, "--loop", "--port", port.path, "--record", folder / "recordings"]
        start = partial(Supervised, command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        starts_s = [_ready_after_s(start()) for _ in range(6)][1:]  # the first may have had to compile
        start_s = statistics.median(starts_s)
        print(f"warm start: {start_s:.2f} s", flush=True)
        with Emulator(port, partial(ReferenceController, accept_bench=True)), start() as service:
            print(_ROW.format("frames", "memory, MB", "peak, MB", "heap, MB", "open files", "median, ms", "99%, ms"))
            rows = []
            for row in _measure(service, frames // PARTS):
                print(_ROW.format(*row), flush=True)
                rows.append(row)

    early, late = rows[1:4], rows[-3:]  # the first part fills the caches
    growth_mb = min(row[1] for row in late) - min(row[1] for row in early)
    latency_growth = min(row[5] for row in late) / min(row[5] for row in early)
    print(f"peak {rows[-1][2]} MB, growth {growth_mb:+} MB, latency x{latency_growth:.2f}")
    flat = growth_mb <= MOST_GROWTH_MB and latency_growth <= MOST_LATENCY_GROWTH
    return int(not (flat and rows[-1][2] < MOST_MB and start_s <= MOST_START_S))


def _ready_after_s(service: Supervised) -> float:
    with service:
        wait_until(lambda: service.ready_after_s or service.process.poll() is not None, 600)
        if service.ready_after_s is None:
            raise SystemExit("the service does not start")
        return service.ready_after_s


def _measure(service: Supervised, frames_a_part: int) -> Iterator[tuple[float, ...]]:
    assert service.process.stdout
    proc = Path(f"/proc/{service.process.pid}")
    decisions = (each for each in map(json.loads, service.process.stdout) if each["health"] != "no_picture")
    for part in range(1, PARTS + 1):
        latencies_ms = sorted(decision["latency_ms"] for decision in islice(decisions, frames_a_part))
        if len(latencies_ms) < frames_a_part:
            raise SystemExit("the service has ended")
        status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
        memory_mb = [round(int(status[key].split()[0]) * 1024 / 1e6) for key in ("VmRSS", "VmHWM", "RssAnon")]
        files = len(list((proc / "fd").iterdir()))
        median_ms, worst_ms = (latencies_ms[int(share * frames_a_part)] for share in (0.5, 0.99))
        yield part * frames_a_part, *memory_mb, files, median_ms, worst_ms


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
