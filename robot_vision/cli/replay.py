"""`robot-vision replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from robot_vision.cli.options import ConfigOption, JsonOption, ModelOption
from robot_vision.cli.output import print_json, print_table, with_progress
from robot_vision.errors import InputError

if TYPE_CHECKING:
    from robot_vision.bench.replay_outputs import Summary
    from robot_vision.bench.scoring import Score

SpeedOption = Annotated[float | None, typer.Option(help="A steady speed, standing in for odometry.")]
FaultOption = Annotated[
    list[str] | None,
    typer.Option(
        "--fault",
        metavar="KIND[:AMOUNT][@START-END]",
        help="Spoil the frames with noise, specks, blur, glare, dark, drop, freeze or hang. May be repeated.",
    ),
]


def command(
    source: Annotated[Path, typer.Argument(help="A video, a picture, a folder of pictures or a recording.")],
    config: ConfigOption = None,
    model: ModelOption = None,
    speed_mm_s: SpeedOption = None,
    port: Annotated[str | None, typer.Option(help="Also send each decision to this serial port.")] = None,
    real_time: Annotated[bool, typer.Option("--real-time", help="Keep the footage's own pace.")] = False,
    start_s: Annotated[float, typer.Option(help="Start this long after the first frame.")] = 0,
    end_s: Annotated[float | None, typer.Option(help="End this long after the first frame.")] = None,
    fps: Annotated[float | None, typer.Option(help="Frames a second, in place of the footage's own times.")] = None,
    timestamps: Annotated[Path | None, typer.Option(help="A Pi's file of frame times for this video.")] = None,
    rig: Annotated[Path | None, typer.Option(help="A rig.json that says how the footage was filmed.")] = None,
    fault: FaultOption = None,
    seed: Annotated[int, typer.Option(min=0, help="For the faults' randomness.")] = 0,
    truth: Annotated[Path | None, typer.Option(help="Score the decisions against this CSV table.")] = None,
    video: Annotated[Path | None, typer.Option(dir_okay=False, help="Write an annotated video (.mp4).")] = None,
    csv: Annotated[Path | None, typer.Option(dir_okay=False, help="Write a row for each decision.")] = None,
    record: Annotated[Path | None, typer.Option(file_okay=False, help="Record a run here, for `report`.")] = None,
    lossless: Annotated[bool, typer.Option("--lossless", help="With --record: keep the exact pixels.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Decide on each frame of footage, as the robot would."""
    from contextlib import ExitStack

    from robot_vision.bench import replay_outputs as outputs
    from robot_vision.bench.faults import Fault
    from robot_vision.bench.replay import Replay
    from robot_vision.bench.rig import read_rig
    from robot_vision.bench.scoring import Scorer
    from robot_vision.bench.shots import Playback
    from robot_vision.bench.truth import read_truth

    if lossless and not record:
        raise InputError("--lossless goes with --record")
    outputs.check_outputs((video, csv, record), inputs=(source, config, model, timestamps, rig, truth))
    playback = Playback(speed_mm_s, start_s, float("inf") if end_s is None else end_s, fps, timestamps)
    faults = [Fault.parse(text) for text in fault or ()]
    filmed = read_rig(rig) if rig else None
    replay = Replay(source, config, model, playback, rig=filmed, faults=faults, seed=seed, real_time=real_time)
    scorer = Scorer(read_truth(truth), replay.setup.settings.robot) if truth else None
    summary = outputs.Summary()

    with ExitStack() as stack:
        sinks: list[outputs.Output] = [lambda cycle: print_json(cycle.decision.to_json())] if as_json else [summary.add]
        sinks += [lambda cycle: scorer.add(cycle.decision)] if scorer else []
        sinks += [stack.enter_context(outputs.to_video(video))] if video else []
        sinks += [stack.enter_context(outputs.to_csv(csv))] if csv else []
        sinks += [stack.enter_context(outputs.to_recording(record, replay.setup, lossless))] if record else []
        cycles = iter(replay)
        if port:
            cycles = map(stack.enter_context(outputs.to_port(port, replay.setup)), cycles)
        if sys.stderr.isatty() and not (as_json and sys.stdout.isatty()):
            cycles = with_progress(cycles, source.name, replay.footage.count)
        for cycle in cycles:
            for sink in sinks:
                sink(cycle)

    if not as_json:
        _print_summary(summary, replay.footage.first_s)
        if replay.footage.run:
            print(f"Frames whose state or hint differs from the recorded one: {replay.unlike_recorded}.")
    if scorer and as_json:
        print_json({"score": scorer.score().to_json()})
    elif scorer:
        _print_score(scorer.score())


def _print_summary(summary: "Summary", first_s: float) -> None:
    print_table(
        ("frame", "time\ns", "state", "hint", "clear\nmm", "limit\nmm/s", "reason"),
        (
            (d.frame, f"{d.time_s - first_s:.2f}", d.state, d.hint, d.clear_mm, d.max_speed_mm_s, d.reason)
            for d in summary.changes
        ),
        title="Where the decision changed",
    )
    if more := summary.change_count - len(summary.changes):
        print(f"... and {more} more changes; --csv and --json give every frame.")
    states = ", ".join(f"{count} {state}" for state, count in summary.states.most_common())
    print(f"Frames: {summary.states.total()} ({states or 'all dropped'}).")
    if not summary.calibrated:
        print("Uncalibrated: ranges rest on a nominal lens and wire.")


def _print_score(score: "Score") -> None:
    rows = [
        (
            f"{a.first_frame}-{a.last_frame}",
            a.label,
            f"misnamed {a.named_as}" if a.outcome == "misnamed" else a.outcome,
            _figure(a.first_sight_mm),
            _figure(a.range_error, ".1%"),
            _figure(a.stop_margin_mm),
        )
        for a in score.approaches
    ]
    if rows:
        headings = "frames", "truth", "outcome", "first\nsight mm", "range\nerror", "stop\nmargin mm"
        print_table(headings, rows, "Approaches")
    print(f"Frames scored: {score.frames}. Clear past an obstacle: {score.clear_past_obstacle}.", end=" ")
    print(f"Wrong about the insulator: {score.wrong_insulator}.")
    rate = f" in {score.travelled_mm / 1000:.1f} m ({score.needless_stops_per_km} per km)" if score.travelled_mm else ""
    print(f"Needless stops: {score.needless_stops}{rate}.")


def _figure(value: float | None, style: str = "") -> str:
    return "-" if value is None else format(value, style)
