"""One direction of a cable that delays, damages or loses what it carries."""

import random
from collections import deque
from collections.abc import Sequence
from typing import Literal, get_args

Damage = Literal["flip", "burst", "lose", "insert"]
DAMAGES: tuple[Damage, ...] = get_args(Damage)
_LONGEST_BURST = 16


def damage(data: bytes, kind: Damage, rng: random.Random) -> bytes:
    """Flip up to 3 bits, overwrite a run of bytes, lose a run, or insert one."""
    changed = bytearray(data)
    at, count = rng.randrange(len(data)), rng.choice((1, rng.randint(2, _LONGEST_BURST)))
    if kind == "flip":
        for bit in rng.sample(range(8 * len(data)), rng.randint(1, 3)):
            changed[bit // 8] ^= 1 << bit % 8
    elif kind == "burst":
        changed[at : at + count] = bytes(byte ^ rng.randint(1, 255) for byte in data[at : at + count])
    elif kind == "lose":
        del changed[at : at + count]
    else:
        changed[at:at] = rng.randbytes(count)
    return bytes(changed)


class FaultyLine:
    """Time is explicit, and the same seed gives the same faults. Change the attributes at any moment."""

    def __init__(
        self, delay_s: float = 0.0, damage_rate: float = 0.0, kinds: Sequence[Damage] = DAMAGES, seed: int = 0
    ) -> None:
        self.delay_s = delay_s
        self.damage_rate = damage_rate  # the share of writes that are damaged
        self.kinds = kinds
        self.cut = False
        self._rng = random.Random(seed)
        self._in_flight: deque[tuple[float, bytes]] = deque()

    def carry(self, data: bytes, now_s: float) -> bytes:
        """Put `data` in, which may be empty, and return what comes out by now. Bytes never overtake each other."""
        if data and not self.cut:
            if self._rng.random() < self.damage_rate:
                data = damage(data, self._rng.choice(self.kinds), self._rng)
            self._in_flight.append((now_s + self.delay_s, data))
        arrived = []
        while self._in_flight and self._in_flight[0][0] <= now_s:
            arrived.append(self._in_flight.popleft()[1])
        return b"".join(arrived)
