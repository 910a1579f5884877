"""The threaded link, on a pty."""

import os
import time
from dataclasses import replace

import pytest

from firmware_bridge.errors import PortError
from firmware_bridge.framing import Decoder
from firmware_bridge.link import Link
from firmware_bridge.testing.emulator import Emulator


@pytest.fixture
def moves(eventually, go):
    def keep_sending(link, emulator):
        eventually(lambda: link.send(replace(go, valid_ms=5000), time.monotonic()) or emulator.allowed_mm_s == 800)

    return keep_sending


def fill(port):
    """As if the peer had not read for a long time."""
    handle = os.open(port.path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(handle, bytes(512))
    os.close(handle)


def test_it_drives_a_controller_taps_both_directions_and_ends_with_a_stop(virtual_port, moves, eventually):
    tapped = {"sent": b"", "received": b""}

    def tap(direction, data, time_s):
        tapped[direction] += data

    with Emulator(virtual_port) as emulator, Link(virtual_port.path, tap=tap) as link:
        moves(link, emulator)
        eventually(lambda: link.view(time.monotonic()).odometry_mm)
        eventually(lambda: link.status().counts.round_trip_ms is not None)
        emulator.robot.controller.bookmark()
        eventually(link.take_bookmark)
    assert (emulator.received[-1].hint, emulator.allowed_mm_s) == ("stop", 0)
    assert Decoder().feed(tapped["sent"]) == list(emulator.received)
    assert Decoder().feed(tapped["received"])[-1].bookmark == 1


def test_it_recovers_from_a_late_port_unplugging_and_either_restart(virtual_port, moves, eventually):
    virtual_port.unplug()
    with Emulator(virtual_port) as emulator:
        with Link(virtual_port.path) as link:
            assert "No such file" in link.status().problem
            virtual_port.plug()
            moves(link, emulator)
            virtual_port.unplug()
            eventually(lambda: link.status().disconnections and not emulator.allowed_mm_s)
            virtual_port.plug()
            moves(link, emulator)
            virtual_port.write(b"bootloader v2\r\n")
            emulator.restart()
            moves(link, emulator)
            status = link.status()
            assert (status.problem, status.counts.restarts) == (None, 1)
            assert status.counts.damaged
        eventually(lambda: not emulator.allowed_mm_s)
        with Link(virtual_port.path) as link:
            moves(link, emulator)


def test_a_peer_that_stops_reading_stalls_nothing(virtual_port, go, moves, eventually):
    with Link(virtual_port.path) as link:
        fill(virtual_port)
        for number in range(5000):
            link.send(replace(go, frame=number))
        eventually(lambda: link.send(go) or link.status().stalls)
        assert link.status().counts.superseded > 0
        with Emulator(virtual_port) as emulator:
            moves(link, emulator)


def test_every_message_is_delivered_in_order_with_no_reply(virtual_port, go):
    virtual_port.write = lambda data: True
    with Emulator(virtual_port) as emulator, Link(virtual_port.path, every_message=True) as link:
        for number in range(1000):
            link.send(replace(go, frame=number))
    assert list(dict.fromkeys(message.frame for message in emulator.received)) == list(range(1000))
    assert emulator.robot.controller.rejected == 0


def test_every_message_gives_up_on_a_peer_that_does_not_read(virtual_port, go):
    link = Link(virtual_port.path, every_message=True, patience_s=0.5)
    with pytest.raises(PortError, match="nothing is reading"), link:
        for _ in range(100_000):
            link.send(go)


@pytest.mark.parametrize("name", ["missing", ".", "file", "nonsense://x"])
def test_every_message_names_a_port_that_cannot_be_opened(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(PortError, match=f"cannot open the serial port {name}"):
        Link(name, every_message=True)


def test_a_port_in_use_is_said_to_be(virtual_port):
    with Link(virtual_port.path), pytest.raises(PortError, match="another program"):
        Link(virtual_port.path, every_message=True)


def test_a_wrong_value_fails_in_the_caller_and_closing_twice_is_harmless(virtual_port, go):
    with Link(virtual_port.path) as link:
        with pytest.raises(ValueError, match="clear_mm"):
            link.send(replace(go, clear_mm=-1))
        link.close()
