"""Turns a dataclass whose fields are `Annotated[type, wire type, meaning]` into bytes, and back."""

import struct
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar, get_args, get_type_hints

Record = TypeVar("Record")


@dataclass(frozen=True)
class Integer:
    code: str  # as the struct module writes it

    @property
    def size(self) -> int:
        return struct.calcsize(f"<{self.code}")

    @property
    def signed(self) -> bool:
        return self.code.islower()

    @property
    def lowest(self) -> int:
        return -(1 << 8 * self.size - 1) if self.signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << 8 * self.size) - 1

    def clamp(self, value: float) -> int:
        return int(min(max(value, self.lowest), self.highest))

    def wrap(self, value: int) -> int:
        return (value - self.lowest) % (1 << 8 * self.size) + self.lowest


@dataclass(frozen=True)
class Choice:
    """One byte: the index of a value."""

    name: str
    values: tuple[Any, ...]
    size = 1


@dataclass(frozen=True)
class Slots:
    """A count, then room for `capacity` records. Unused slots are zero."""

    record: type
    capacity: int

    @property
    def size(self) -> int:
        return 1 + self.capacity * layout_of(self.record).size


U8, U16, I16, U32, I32 = map(Integer, "BHhIi")
FLAG = Choice("flag", (False, True))


def choice(name: str, literal: Any) -> Choice:
    return Choice(name, get_args(literal))


@dataclass(frozen=True)
class Field:
    name: str
    wire: Integer | Choice | Slots
    meaning: str
    offset: int


class Layout(Generic[Record]):
    def __init__(self, record: type[Record]) -> None:
        self.record = record
        self.fields: list[Field] = []
        self.size = 0
        codes = "<"
        for name, hint in get_type_hints(record, include_extras=True).items():
            wire, meaning = hint.__metadata__
            self.fields.append(Field(name, wire, meaning, self.size))
            self.size += wire.size
            codes += wire.code if isinstance(wire, Integer) else "B" if isinstance(wire, Choice) else f"{wire.size}s"
        self._struct = struct.Struct(codes)

    def pack(self, record: Record) -> bytes:
        """Raises ValueError, naming the field, for a value that does not fit."""
        return self._struct.pack(*(_to_wire(field, getattr(record, field.name)) for field in self.fields))

    def unpack(self, data: bytes) -> Record:
        """Raises ValueError for a wrong length or an undefined code."""
        if len(data) != self.size:
            raise ValueError(f"{len(data)} bytes where {self.size} belong")
        return self.record(*map(_from_wire, self.fields, self._struct.unpack(data)))


@cache
def layout_of(record: type) -> Layout[Any]:
    return Layout(record)


def _to_wire(field: Field, value: Any) -> int | bytes:
    wire = field.wire
    if isinstance(wire, Integer):
        if not isinstance(value, int) or not wire.lowest <= value <= wire.highest:
            raise ValueError(f"{field.name} must be a whole number from {wire.lowest} to {wire.highest}, not {value!r}")
        return value
    if isinstance(wire, Choice):
        if value not in wire.values:
            raise ValueError(f"{field.name} must be one of {', '.join(map(str, wire.values))}, not {value!r}")
        return wire.values.index(value)
    if len(value) > wire.capacity:
        raise ValueError(f"{field.name} holds at most {wire.capacity}, not {len(value)}")
    return bytes([len(value)]) + b"".join(map(layout_of(wire.record).pack, value))


def _from_wire(field: Field, raw: Any) -> Any:
    wire = field.wire
    if isinstance(wire, Integer):
        return raw
    if isinstance(wire, Choice):
        if raw >= len(wire.values):
            raise ValueError(f"{field.name} has no code {raw}")
        return wire.values[raw]
    if raw[0] > wire.capacity:
        raise ValueError(f"{field.name} holds at most {wire.capacity}, not {raw[0]}")
    slot = layout_of(wire.record)
    return tuple([slot.unpack(raw[start : start + slot.size]) for start in range(1, len(raw), slot.size)][: raw[0]])
