"""The benchmark of damaged messages: none may be accepted, and none may cost the next one."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from firmware_bridge.c_controller import CController
from firmware_bridge.framing import Damaged, Decoder, encode
from firmware_bridge.layout import Choice, Integer, layout_of
from firmware_bridge.messages import ControllerMessage, DecisionMessage
from firmware_bridge.testing.faulty_line import DAMAGES, damage

_POOL = 1000


@dataclass
class Tally:
    decoder: str
    messages: str
    damaged: int = 0
    wrong_accepted: int = 0
    next_lost: int = 0
    survived: int = 0  # the damage fell beside the frame, which was read correctly


def random_record(record: type, rng: random.Random) -> Any:
    """Zeros and extremes are common, since they are what COBS and the conversions can get wrong."""
    values: list[Any] = []
    for field in layout_of(record).fields:
        wire = field.wire
        if isinstance(wire, Integer):
            anything = rng.randint(wire.lowest, wire.highest)
            extremes = () if field.name == "start_id" else (0, wire.lowest, wire.highest, anything % 100)
            values.append(rng.choice((anything, *extremes)))
        elif isinstance(wire, Choice):
            values.append(rng.choice(wire.values))
        else:
            values.append(tuple(random_record(wire.record, rng) for _ in range(rng.randint(0, wire.capacity))))
    return record(*values)


def stress(count: int, seed: int = 0) -> Iterator[Tally]:
    """Each decoder gets `count` damaged messages of each kind that it reads, each followed by an intact one."""
    decoder, client = Decoder(), CController(1)

    def in_python(data: bytes) -> list[Any]:
        return [item for item in decoder.feed(data) if not isinstance(item, Damaged)]

    yield _run(Tally("C", "decision"), lambda data: client.feed(data, 0), DecisionMessage, count, seed)
    yield _run(Tally("Python", "decision"), in_python, DecisionMessage, count, seed)
    yield _run(Tally("Python", "controller"), in_python, ControllerMessage, count, seed)


def _run(tally: Tally, decode: Callable[[bytes], list[Any]], record: type, count: int, seed: int) -> Tally:
    rng = random.Random(seed)
    # Each has its own start id, so the C client takes none for a replay.
    pool = [(message, encode(message)) for message in (random_record(record, rng) for _ in range(_POOL))]
    for index in range(count):
        (victim, victim_bytes), (follower, follower_bytes) = pool[2 * index % _POOL], pool[(2 * index + 1) % _POOL]
        accepted = decode(damage(victim_bytes, rng.choice(DAMAGES), rng) + follower_bytes)
        tally.damaged += 1
        tally.wrong_accepted += sum(message not in (follower, victim) for message in accepted)
        tally.next_lost += accepted[-1:] != [follower]
        tally.survived += len(accepted) > 1
    return tally
