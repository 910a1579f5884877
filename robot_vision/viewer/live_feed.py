"""How the newest frame gets from the service to the live view's process: only when that asks."""

from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np

from robot_vision.guidance.decision import Decision


class Published(NamedTuple):
    pixels: np.ndarray | None
    decision: Decision
    link: str
    monotonic_s: float


def send_newest(pipe: Connection, newest: Published | None) -> None:
    if newest is None or newest.pixels is None:
        pipe.send((newest, None))
        return
    # Pickling would copy the pixels while holding the interpreter lock.
    pipe.send((newest._replace(pixels=None), newest.pixels.shape))
    pipe.send_bytes(newest.pixels.reshape(-1).data)


def fetch_newest(pipe: Connection) -> Published | None:
    pipe.send_bytes(b"?")
    newest, shape = pipe.recv()
    if shape is None:
        return newest
    return newest._replace(pixels=np.frombuffer(pipe.recv_bytes(), np.uint8).reshape(shape))
