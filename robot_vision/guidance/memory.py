"""What step() carries from one frame to the next."""

from dataclasses import dataclass

from pydantic import TypeAdapter


@dataclass(frozen=True, slots=True)
class Memory:
    time_s: float | None = None

    def to_json(self) -> bytes:
        return TypeAdapter(Memory).dump_json(self)

    @staticmethod
    def from_json(text: bytes | str) -> "Memory":
        return TypeAdapter(Memory).validate_json(text)
