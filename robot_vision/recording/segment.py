"""Writing one MCAP file so that whatever reached the disk can be read."""

import json
import os
from contextlib import suppress
from pathlib import Path

from mcap.writer import Writer

from robot_vision.recording import layout


class Segment:
    def __init__(self, path: Path, header: layout.Header) -> None:
        self.path = path
        self.size_bytes = 0  # counting what is not yet written
        self._file = path.open("xb")
        # Chunks end only at sync(), and so never in the middle of a cycle.
        self._writer = Writer(self._file, chunk_size=1 << 40)
        try:
            self._writer.start()
            fields = {"version": str(layout.FORMAT_VERSION), "header": header.model_dump_json()}
            self._writer.add_metadata(layout.METADATA_NAME, fields)
            self._channels = self._register_channels()
            self.sync()
            _sync_folder(path.parent)
        except OSError:
            self.abandon()
            path.unlink(missing_ok=True)
            raise

    def add(self, topic: str, time_ns: int, data: bytes) -> None:
        self._writer.add_message(self._channels[topic], time_ns, data, time_ns)
        self.size_bytes += len(data)

    def sync(self, durable: bool = True) -> None:
        self._writer.flush()
        if durable:
            os.fsync(self._file.fileno())
        self.size_bytes = self._file.tell()

    def close(self) -> None:
        self._writer.finish()
        self.sync()
        self._file.close()

    def abandon(self) -> None:
        """After a failed write: what was synced stays readable."""
        with suppress(OSError):
            self._file.close()

    def _register_channels(self) -> dict[str, int]:
        writer = self._writer
        picture = writer.register_schema(layout.PICTURE_TYPE, "ros2msg", layout.PICTURE_DEFINITION)
        record = writer.register_schema("robot_vision.Record", "jsonschema", json.dumps({"type": "object"}).encode())
        records = (layout.MEMORY, layout.SENT, layout.RECEIVED, layout.BOOKMARK, layout.INPUTS, layout.DECISION)
        channels = {topic: writer.register_channel(topic, "json", record) for topic in records}
        return channels | {layout.PICTURE: writer.register_channel(layout.PICTURE, "cdr", picture)}


def _sync_folder(folder: Path) -> None:
    """Without this, a power cut can lose the file's name, and with it everything in the file."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
