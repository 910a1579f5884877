"""Reading a run back as a stream of cycles, as far as it reached the disk."""

import json
import logging
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mcap.exceptions import McapError
from mcap.records import Channel, Chunk, McapRecord, Message, Metadata
from mcap.stream_reader import StreamReader, breakup_chunk
from pydantic import TypeAdapter, ValidationError
from zstandard import ZstdError, frame_content_size

from robot_vision.errors import InputError
from robot_vision.frames.frame import Frame
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.robot_state import RobotState
from robot_vision.recording import layout
from robot_vision.recording.folder import MAGIC, find_runs, run_name, run_segments
from robot_vision.recording.pictures import decode_picture

log = logging.getLogger(__name__)

MAX_RECORD_BYTES = 256 << 20
_DAMAGE = (McapError, ZstdError, ValueError, struct.error, RuntimeError, OverflowError, MemoryError)
_INPUTS, _DECISION = TypeAdapter(layout.Inputs), TypeAdapter(Decision)


@dataclass(frozen=True, slots=True)
class RecordedCycle:
    decision: Decision
    robot: RobotState
    picture: bytes | None  # JPEG or PNG
    picture_lost: bool  # the camera gave one, but the recorder could not keep up
    memory: bytes | None  # as it was before this cycle; given only where the cycles before are missing
    sent: bytes
    received: bytes
    latency_s: float | None
    link: str
    bookmarks: tuple[str, ...]  # set since the cycle before

    def frame(self) -> Frame | None:
        if self.picture is None:
            return None
        index = self.decision.frame
        return Frame(decode_picture(self.picture, f"the recorded frame {index}"), index, self.decision.time_s)


@dataclass(frozen=True)
class Run:
    name: str
    header: layout.Header
    segments: list[Path]

    def __iter__(self) -> Iterator[RecordedCycle]:
        return _cycles(self.segments)

    def cycles_around(self, time_s: float) -> Iterator[RecordedCycle]:
        """From the start of the segment that holds this time."""
        first = 0
        for index, segment in enumerate(self.segments):
            cycle = next(_cycles([segment]), None)
            if cycle and cycle.decision.time_s > time_s:
                break
            first = index if cycle else first
        return _cycles(self.segments[first:])


def open_run(path: Path) -> Run:
    """Open one segment, the newest run in a folder, or the run named as FOLDER/run0003."""
    segments = run_segments(path)
    if not segments:
        problem = "is not a recording; `replay --record` makes one" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}")
    name = run_name(segments[0])
    if path.is_dir() and (count := len(find_runs(path))) > 1:
        log.warning("%s holds %d runs: taking the newest. Name another in the form %s", path, count, path / name)
    header = next(filter(None, map(_read_header, segments)), None)
    if header is None:
        raise InputError(f"{path} is empty, is damaged at its start, or was not recorded by robot-vision")
    return Run(name, header, segments)


def _read_header(segment: Path) -> layout.Header | None:
    for record in _records(segment):
        if isinstance(record, Metadata) and record.name == layout.METADATA_NAME:
            version = record.metadata.get("version")
            if version != str(layout.FORMAT_VERSION):
                raise InputError(f"{segment} has format {version}; this release reads format {layout.FORMAT_VERSION}")
            try:
                return layout.Header.model_validate_json(record.metadata.get("header", ""))
            except ValidationError as error:
                log.warning("%s: its settings cannot be read (%s)", segment, error.errors()[0]["msg"])
                return None
    return None


def _records(segment: Path) -> Iterator[McapRecord]:
    with segment.open("rb") as file:
        try:
            reader = StreamReader(file, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES)
            for record in reader.records:
                yield from _unpack(record, segment, file) if isinstance(record, Chunk) else (record,)
        except _DAMAGE:
            if file.tell() > len(MAGIC):
                log.warning("%s is cut off: read as far as it goes", segment)


def _unpack(chunk: Chunk, segment: Path, file: IO[bytes]) -> list[McapRecord]:
    try:
        # The decompressor trusts the size in its own header over the chunk's.
        size_bytes = max(chunk.uncompressed_size, frame_content_size(chunk.data) if chunk.compression else 0)
        if size_bytes > MAX_RECORD_BYTES:
            raise ValueError("too large")
        return breakup_chunk(chunk, validate_crc=True)
    except _DAMAGE:
        log.warning("%s: left out a damaged stretch before byte %d", segment, file.tell())
        return []


def _messages(segment: Path) -> Iterator[tuple[str, bytes]]:
    topics = {}
    for record in _records(segment):
        if isinstance(record, Channel):
            topics[record.id] = record.topic
        elif isinstance(record, Message) and record.channel_id in topics:
            yield topics[record.channel_id], record.data


def _cycles(segments: list[Path]) -> Iterator[RecordedCycle]:
    follows_on = None
    parts: dict[str, list[bytes]] = {}
    for segment in segments:
        for topic, data in _messages(segment):
            parts.setdefault(topic, []).append(data)
            if topic != layout.DECISION:
                continue
            try:
                inputs = _INPUTS.validate_json(parts[layout.INPUTS][-1])
                cycle = _assemble(parts, inputs, after_gap=inputs.number != follows_on)
            except (KeyError, ValueError, TypeError, struct.error) as error:
                raise InputError(f"{segment} holds a cycle that this release cannot read") from error
            follows_on = follows_on if cycle.picture_lost else inputs.number + 1
            parts = {}
            yield cycle


def _assemble(parts: dict[str, list[bytes]], inputs: layout.Inputs, after_gap: bool) -> RecordedCycle:
    def texts(topic: str, key: str) -> list[str]:
        return [json.loads(message)[key] for message in parts.get(topic, ())]

    return RecordedCycle(
        decision=_DECISION.validate_json(parts[layout.DECISION][-1]),
        robot=inputs.robot,
        picture=layout.unpack_picture(parts[layout.PICTURE][-1]) if inputs.picture == "kept" else None,
        picture_lost=inputs.picture == "lost",
        memory=parts[layout.MEMORY][-1] if after_gap and layout.MEMORY in parts else None,
        sent=bytes.fromhex("".join(texts(layout.SENT, "hex"))),
        received=bytes.fromhex("".join(texts(layout.RECEIVED, "hex"))),
        latency_s=inputs.latency_s,
        link=inputs.link,
        bookmarks=tuple(texts(layout.BOOKMARK, "note")),
    )
