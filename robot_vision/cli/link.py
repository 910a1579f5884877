"""`robot-vision link`: the serial link without a camera."""

import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firmware_bridge.messages import BAUD, DecisionMessage
from robot_vision.cli.options import JsonOption
from robot_vision.cli.output import print_json, print_table, with_progress
from robot_vision.errors import InputError

if TYPE_CHECKING:
    from firmware_bridge.controller import Controller
    from firmware_bridge.testing.player import Outcome

command = typer.Typer(help="Watch, script and test the serial link, with no camera.", no_args_is_help=True)

BaudOption = Annotated[int, typer.Option(min=1200, help="Bits a second, 8N1.")]
SecondsOption = Annotated[
    float, typer.Option(min=0, help="Stop after this long. Default: at Ctrl-C.", show_default=False)
]
InCOption = Annotated[bool, typer.Option("--c-client", help="Use the C client, compiled for this machine.")]
_FOR_EVER = float("inf")


@command.command()
def monitor(
    source: Annotated[str, typer.Argument(help="A serial port, a file of raw bytes from one, or a recording.")],
    save: Annotated[Path | None, typer.Option(help="Also write the raw bytes to this new file.")] = None,
    seconds: SecondsOption = _FOR_EVER,
    baud: BaudOption = BAUD,
    as_json: JsonOption = False,
) -> None:
    """Decode the messages of either side. It sends nothing."""
    from firmware_bridge.framing import Decoder
    from firmware_bridge.monitor import describe, interleave, kind_of, read_capture, to_json
    from firmware_bridge.port import Port

    decoder, counts = Decoder(), Counter[str]()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        if Path(source).is_dir() or Path(source).suffix.lower() == ".mcap":
            from robot_vision.recording.reader import open_run

            chunks = interleave((cycle.sent, cycle.received) for cycle in open_run(Path(source)))
        elif Path(source).is_file():
            chunks = read_capture(Path(source))
        else:
            port = stack.enter_context(Port(source, baud, read_wait_s=0.1))
            chunks = (port.read() for _ in _ticks(seconds))
        copy = stack.enter_context(save.open("xb", buffering=0)) if save else None
        for chunk in chunks:
            if copy:
                copy.write(chunk)
            for item in decoder.feed(chunk):
                counts[kind_of(item)] += 1
                print_json(to_json(item)) if as_json else print(describe(item), flush=True)
    if not counts.keys() - {"damaged"}:
        raise InputError(
            f"no message in {source}: check the wiring and baud rate; a capture must be raw bytes, not hex"
        )
    if not as_json:
        print(", ".join(f"{count} {kind}" for kind, count in counts.items()))


@command.command()
def play(
    scenario: Annotated[
        str, typer.Argument(help="A YAML file, or tower, dead_end, going_blind, corruption, delay, restart.")
    ],
    port: Annotated[str | None, typer.Option(help="Default: a simulated controller, in simulated time.")] = None,
    baud: BaudOption = BAUD,
    in_c: InCOption = False,
    as_json: JsonOption = False,
) -> None:
    """Play a scenario as bench data, and check what the controller allows at each step."""
    from firmware_bridge.port import Port
    from firmware_bridge.testing import player
    from firmware_bridge.testing.peer import PortPeer, SimulatedPeer
    from firmware_bridge.testing.robot import Robot
    from firmware_bridge.testing.scenario import load_scenario

    script = load_scenario(scenario)
    if port is None:
        _print_outcomes(player.play(script, SimulatedPeer(Robot(_client(in_c)(accept_bench=True)))), as_json)
    else:
        with Port(port, baud) as opened:
            _print_outcomes(player.play(script, PortPeer(opened)), as_json)


@command.command()
def controller(
    port: Annotated[
        str | None, typer.Argument(help="Default: a new virtual port, whose path is printed first.")
    ] = None,
    accept_bench: Annotated[bool, typer.Option("--accept-bench", help="Move on replays and scenarios.")] = False,
    accept_uncalibrated: Annotated[bool, typer.Option("--accept-uncalibrated", help="Move on such data.")] = False,
    in_c: InCOption = False,
    seconds: SecondsOption = _FOR_EVER,
    baud: BaudOption = BAUD,
    as_json: JsonOption = False,
) -> None:
    """Act as the controller, with imaginary wheels. Prints each new decision and each change of status."""
    from firmware_bridge.monitor import NewsFilter, describe_decision
    from firmware_bridge.port import Port
    from firmware_bridge.testing.robot import Robot
    from firmware_bridge.testing.virtual_port import VirtualPort

    client = _client(in_c)(accept_bench=accept_bench, accept_uncalibrated=accept_uncalibrated)
    robot, is_news, status = Robot(client), NewsFilter(), None
    with Port(port, baud) if port else VirtualPort() as wire, suppress(KeyboardInterrupt):
        if isinstance(wire, VirtualPort):
            print_json({"port": wire.path}) if as_json else print(f"listening on {wire.path}", flush=True)
        for elapsed_s in _ticks(seconds):
            received, reply = robot.tick(wire.read(), elapsed_s)
            if reply:
                wire.write(reply)
            news: Sequence[DecisionMessage | None] = [new for new in received if is_news(new)]
            for message in news or [None] * (client.status != status):  # None: only the status has changed
                status, allowed_mm_s = client.status, robot.allowed_mm_s
                if as_json:
                    record = {"time_s": round(elapsed_s, 3), "allowed_mm_s": allowed_mm_s, "status": status}
                    print_json(record | {"decision": message and asdict(message)})
                else:
                    words = describe_decision(message) if message else ""
                    print(f"{elapsed_s:8.2f} s {allowed_mm_s:5} mm/s  {status:<15} {words}", flush=True)


@command.command()
def check(
    port: Annotated[str, typer.Argument(help="The serial port of your board.")],
    off_the_wire: Annotated[
        bool, typer.Option("--off-the-wire", help="Confirm that wheels and arms may move freely.")
    ] = False,
    patience_s: Annotated[float, typer.Option(min=1, max=600, help="How long to wait for each answer.")] = 5.0,
    baud: BaudOption = BAUD,
    as_json: JsonOption = False,
) -> None:
    """The conformance test: a pass or a fail for each rule that a controller must keep."""
    from firmware_bridge.port import Port
    from firmware_bridge.testing.conformance import check_conformance
    from firmware_bridge.testing.peer import PortPeer

    if not off_the_wire:
        raise InputError(
            "this test tells the robot to move and to cross, whatever lies ahead: "
            "put it on a stand, then add --off-the-wire"
        )
    with Port(port, baud) as opened:
        _print_outcomes(check_conformance(PortPeer(opened), patience_s), as_json)


@command.command()
def kit(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], as_json: JsonOption = False) -> None:
    """Write out the C client, its examples, the golden vectors and the scenarios."""
    from firmware_bridge.kit import export_kit

    for path in export_kit(folder):
        print_json({"path": str(path)}) if as_json else print(path)


@command.command()
def stress(
    messages: Annotated[int, typer.Option(min=1, help="Damaged messages for each decoder.")] = 1_000_000,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Benchmark both decoders on damaged messages. Needs a C compiler."""
    from firmware_bridge.testing import stress as benchmark

    rows = [asdict(tally) for tally in with_progress(benchmark.stress(messages, seed), "damaging messages", 3)]
    if as_json:
        for row in rows:
            print_json(row)
    else:
        print_table([name.replace("_", " ") for name in rows[0]], [list(row.values()) for row in rows])
    raise typer.Exit(int(any(row["wrong_accepted"] or row["next_lost"] for row in rows)))


def _client(in_c: bool) -> "type[Controller]":
    from firmware_bridge.c_controller import CController
    from firmware_bridge.controller import ReferenceController

    return CController if in_c else ReferenceController


def _ticks(seconds: float) -> Iterator[float]:
    start_s = time.monotonic()
    while (elapsed_s := time.monotonic() - start_s) < seconds:
        yield elapsed_s


def _print_outcomes(outcomes: "Generator[Outcome, None, None]", as_json: bool) -> None:
    verdicts = []
    with closing(outcomes):  # so that the last `stop` goes out while the port is open
        for outcome in outcomes:
            verdicts.append(outcome.passed)
            line = f"{'pass' if outcome.passed else 'FAIL'}  {outcome.name:<40} {outcome.detail}"
            print_json(asdict(outcome)) if as_json else print(line.rstrip(), flush=True)
    if not as_json:
        print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    raise typer.Exit(int(not all(verdicts)))
