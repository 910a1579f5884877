"""Footage through step(), exactly as the service would put it through."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from robot_vision.bench.faults import Fault, inject
from robot_vision.bench.recorded_ids import RecordedIds
from robot_vision.bench.rig import Rig
from robot_vision.bench.shots import Footage, Playback, Shot
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.setup_files import load_setup
from robot_vision.guidance.step import step, step_without_picture, warm_up
from robot_vision.recording.cycle import Cycle

log = logging.getLogger(__name__)


class Player:
    """One setup and its memory."""

    def __init__(self, footage: Footage, setup: Setup, own_settings: bool, rig: Rig | None = None) -> None:
        """A recording brings its settings and calibration, which hold unless `own_settings`."""
        header = footage.run.header if footage.run else None
        if header and not own_settings:
            setup = replace(setup, settings=header.settings, lens=header.lens)
        self.setup = setup = rig.applied_to(setup) if rig else setup
        # What another model or calibration remembered would colour this one's decisions.
        self.is_as_recorded = header is not None and (
            (header.model_id, header.lens, header.settings.conductor)
            == (setup.model.id, setup.lens, setup.settings.conductor)
        )
        self._memory, self._ids = Memory(), RecordedIds()

    def play(self, shot: Shot) -> Cycle:
        if shot.memory and self.is_as_recorded:
            try:
                self._memory, self._ids = Memory.from_json(shot.memory), RecordedIds()
            except ValueError:
                log.warning("the recorded tracks do not fit this release: going on without them")
        before, robot, started_s = self._memory, shot.robot, time.perf_counter()
        if shot.recorded:
            before, robot = self._ids.translated(before, robot, shot.recorded)
        if shot.frame:
            decision, self._memory = step(self.setup, before, shot.frame, robot)
        else:
            decision, self._memory = step_without_picture(
                self.setup, before, shot.index, shot.time_s, robot, shot.why_missing
            )
        return Cycle(before, shot.frame, robot, decision, latency_s=time.perf_counter() - started_s)


class Replay:
    """Iterate once for a Cycle a frame, each with its `decision`."""

    def __init__(
        self,
        source: Path,
        config: Path | None = None,
        model: Path | None = None,
        playback: Playback | None = None,
        *,
        rig: Rig | None = None,
        faults: Sequence[Fault] = (),
        seed: int = 0,
        real_time: bool = False,
    ) -> None:
        playback = playback or Playback()
        if rig and playback.speed_mm_s is None:
            playback = replace(playback, speed_mm_s=rig.speed_mm_s)
        self.footage = Footage(source, playback)
        self._player = Player(self.footage, load_setup(config, model), config is not None, rig)
        self.setup = self._player.setup
        self._faults, self._seed, self._real_time = faults, seed, real_time
        self.unlike_recorded = 0  # frames of a recording that got another state or hint this time
        if (run := self.footage.run) and run.header.model_id != self.setup.model.id:
            log.warning("%s was recorded with another model (%08x): decisions may differ", source, run.header.model_id)

    def __iter__(self) -> Iterator[Cycle]:
        if self._real_time:
            warm_up(self.setup)
        clock_offset_s = None
        for shot in inject(self.footage, self._faults, self.footage.first_s, self._seed):
            if self._real_time and not shot.lead_in:
                if clock_offset_s is None:
                    clock_offset_s = time.monotonic() - shot.time_s
                time.sleep(max(shot.time_s + clock_offset_s - time.monotonic(), 0))
            cycle = self._player.play(shot)
            if shot.lead_in:
                continue
            if was := shot.recorded:
                self.unlike_recorded += (was.state, was.hint) != (cycle.decision.state, cycle.decision.hint)
            yield cycle
