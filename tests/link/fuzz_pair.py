"""Drives the Python controller and the C client with the same fuzzed input; they must never differ."""

import io
from dataclasses import replace

from firmware_bridge.c_controller import CController
from firmware_bridge.controller import ReferenceController
from firmware_bridge.framing import frame
from firmware_bridge.generate.vectors import START_ID, vectors
from firmware_bridge.layout import I32, U32
from firmware_bridge.messages import ControllerMessage, DecisionMessage, pack
from firmware_bridge.session import Session

DECISIONS = [vector.accepted for vector in vectors() if vector.accepted]


def compare(program):
    pair, session, stream = (ReferenceController(START_ID), CController(START_ID)), Session(1), io.BytesIO(program)
    ms = mm = sequence = 0

    def both(method, *arguments):
        in_python, in_c = (getattr(controller, method)(*arguments) for controller in pair)
        assert in_python == in_c, method
        return in_python

    def feed(data):
        both("feed", data, ms)
        session.receive(data, ms / 1000)

    def patched(message, count):
        payload = bytearray(pack(message))
        for at, byte in zip(stream.read(count), stream.read(count), strict=False):
            payload[at % len(payload)] = byte
        return frame(bytes(payload))

    while len(head := stream.read(2)) == 2:
        (size, operation), value = divmod(head[0], 12), head[1]
        if operation == 0:
            feed(stream.read(value))
        elif operation == 1:
            feed(frame(stream.read(value)))
        elif operation in (2, 3, 4):
            ms, sequence = ms + 20, sequence + 1
            stamps = {"sequence": sequence, "picture_ms": U32.wrap(ms - 10), "picture_odometry_mm": I32.wrap(mm)}
            feed(patched(replace(DECISIONS[value % len(DECISIONS)], **stamps), size // 8))
        elif operation == 5:
            ms += value << size + 3 * (size > 18)
        elif operation == 6:
            mm += value - 64 << size + 3 * (size > 18)
        elif operation == 7:
            both("acknowledge", 65535 if size else value, ms, mm)
        elif operation == 8:
            both("finish", ms)
        elif operation == 9:
            both("release", value) if size else both("bookmark")
        elif operation == 10:
            feed(patched(ControllerMessage(START_ID, sequence, clock_ms=U32.wrap(ms)), size))
        both("allowed_speed", ms, mm)
        session.receive(both("report", ms, mm, 300 * (value - 128)), ms / 1000)
        assert len({(controller.status, controller.phase, controller.rejected) for controller in pair}) == 1
        session.view((ms - value) / 1000, ms / 1000)
        session.submit(DecisionMessage(), (ms - value) / 1000)
        assert session.transmit(ms / 1000)
