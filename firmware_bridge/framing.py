"""A frame is 0x00, COBS(payload, then its CRC-32, little-endian), 0x00."""

import zlib
from dataclasses import dataclass

from cobs import cobs

from firmware_bridge.messages import Message, WrongVersion, pack, unpack

MAX_PAYLOAD = 240  # in any version; it keeps a frame to one byte of COBS overhead
CRC_SIZE = 4
OVERHEAD = CRC_SIZE + 3
_MAX_ENCODED = MAX_PAYLOAD + CRC_SIZE + 1


@dataclass(frozen=True, slots=True)
class Damaged:
    """Bytes between two zeros that are no message: noise, boot text or a cut frame."""

    data: bytes  # their beginning, if there were more than a frame can hold


def frame(payload: bytes) -> bytes:
    return b"\0" + cobs.encode(payload + _crc(payload)) + b"\0"


def encode(message: Message) -> bytes:
    return frame(pack(message))


class Decoder:
    """Takes a stream in pieces of any size, in bounded memory."""

    def __init__(self) -> None:
        self._partial = b""

    def feed(self, data: bytes) -> list[Message | WrongVersion | Damaged]:
        *whole, partial = (self._partial + data).split(b"\0")
        self._partial = partial[: _MAX_ENCODED + 1]
        return [_decode(encoded[: _MAX_ENCODED + 1]) for encoded in whole if encoded]


def _decode(encoded: bytes) -> Message | WrongVersion | Damaged:
    try:
        body = cobs.decode(encoded)
        payload = body[:-CRC_SIZE]
        if len(payload) <= MAX_PAYLOAD and body[-CRC_SIZE:] == _crc(payload):
            return unpack(payload)
    except (cobs.DecodeError, ValueError):
        pass
    return Damaged(encoded)


def _crc(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(CRC_SIZE, "little")
