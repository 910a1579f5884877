"""Writing a run as a series of segments, each of which replays alone."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from robot_vision.guidance.decision import Decision
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.setup import Setup
from robot_vision.recording import layout
from robot_vision.recording.cycle import Cycle
from robot_vision.recording.folder import BOOKMARKED, FAULT, Shelf, find_runs, segment_path, spare, was_closed
from robot_vision.recording.pictures import PictureEncoder
from robot_vision.recording.segment import Segment

_CHUNK_BYTES = 1 << 20
_INPUTS = TypeAdapter(layout.Inputs)


@dataclass(frozen=True, slots=True)
class Entry:
    """A cycle whose picture is already compressed."""

    inputs: layout.Inputs
    decision: Decision
    memory: Memory | None  # None when the picture was lost, as replay cannot go on from there
    picture: bytes | None
    sent: bytes
    received: bytes

    @staticmethod
    def of(cycle: Cycle, number: int, encoder: PictureEncoder | None) -> "Entry":
        """With no encoder the picture is given up."""
        picture = None
        if cycle.frame and encoder:
            picture = encoder.encode(cycle.frame, cycle.decision.state == "obstacle")
        fate: layout.PictureFate = "kept" if picture else "lost" if cycle.frame else "never_came"
        inputs = layout.Inputs(number, fate, cycle.robot, cycle.latency_s, cycle.link)
        memory = None if fate == "lost" else cycle.memory
        return Entry(inputs, cycle.decision, memory, picture, cycle.sent, cycle.received)


class RunWriter:
    """Waits for the disk and raises its errors. With no shelf it never deletes. The robot uses `Recorder` instead."""

    def __init__(self, folder: Path, setup: Setup, origin: layout.Origin, shelf: Shelf | None = None) -> None:
        self._folder, self._shelf = folder, shelf
        self._header = layout.Header(origin=origin, model_id=setup.model.id, settings=setup.settings, lens=setup.lens)
        self._encoder = PictureEncoder(setup.settings.recording.lossless)
        self._added = 0
        self.run = 0  # its number, once the first segment is open
        self._segments = 0
        self._segment: Segment | None = None
        self._ends_ns = self._room_bytes = self._chunk_ends_bytes = self._time_ns = 0
        self._follows_on: int | None = None  # the cycle that replay can reach without a fresh copy of the memory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(self, cycle: Cycle) -> None:
        self.write(Entry.of(cycle, self._added, self._encoder))
        self._added += 1

    def write(self, entry: Entry) -> None:
        self._time_ns = time_ns = max(round(entry.decision.time_s * 1e9), 0)
        segment = self._segment
        if segment is None or time_ns >= self._ends_ns or self._overflows(segment, entry):
            segment = self._next_segment()
        if entry.memory is not None:
            if entry.inputs.number != self._follows_on:
                segment.add(layout.MEMORY, time_ns, entry.memory.to_json())
            self._follows_on = entry.inputs.number + 1
        if entry.picture:
            segment.add(layout.PICTURE, time_ns, layout.pack_picture(entry.picture, time_ns))
        self.write_serial(entry.sent, entry.received)
        segment.add(layout.INPUTS, time_ns, _INPUTS.dump_json(entry.inputs))
        segment.add(layout.DECISION, time_ns, json.dumps(entry.decision.to_json()).encode())
        if segment.size_bytes >= self._chunk_ends_bytes:
            segment.sync(durable=False)
            self._chunk_ends_bytes = segment.size_bytes + _CHUNK_BYTES

    def write_serial(self, sent: bytes, received: bytes) -> None:
        for topic, data in ((layout.RECEIVED, received), (layout.SENT, sent)):
            if data and self._segment:
                self._segment.add(topic, self._time_ns, json.dumps({"hex": data.hex()}).encode())

    def bookmark(self, note: str, fault: bool = False) -> None:
        """Spare the segment being written and the one before, which shows what led up to it."""
        for number in range(max(self._segments - 2, 0), self._segments):
            spare(segment_path(self._folder, self.run, number), FAULT if fault else BOOKMARKED)
        if self._segment:
            self._segment.add(layout.BOOKMARK, self._time_ns, json.dumps({"note": note, "fault": fault}).encode())

    def sync(self) -> None:
        if self._segment:
            self._segment.sync()

    def close(self) -> None:
        if self._segment:
            self._segment.close()
            self._segment = None

    def abandon_segment(self) -> None:
        if self._segment:
            self._segment.abandon()
            self._segment = None

    def _overflows(self, segment: Segment, entry: Entry) -> bool:
        # The index that closes a segment takes some room too.
        return self._shelf is not None and 1.02 * segment.size_bytes + len(entry.picture or b"") > self._room_bytes

    def _next_segment(self) -> Segment:
        self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        if not self._segments:
            self.run = self._number_the_run()
        if self._shelf:
            self._room_bytes = self._shelf.make_room()
        self._segment = Segment(segment_path(self._folder, self.run, self._segments), self._header)
        self._segments += 1
        self._ends_ns = self._time_ns + round(self._header.settings.recording.segment_s * 1e9)
        self._chunk_ends_bytes, self._follows_on = _CHUNK_BYTES, None
        return self._segment

    def _number_the_run(self) -> int:
        runs = find_runs(self._folder)
        last = max(runs, default=0)
        with suppress(OSError):
            if self._shelf and last and not was_closed(runs[last][-1]):  # a crash or a power cut
                for segment in runs[last][-2:]:
                    spare(segment, FAULT)
        return last + 1
