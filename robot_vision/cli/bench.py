"""`robot-vision bench`."""

from pathlib import Path
from typing import Annotated

import typer

from robot_vision.cli.options import ConfigOption, JsonOption, ModelOption
from robot_vision.cli.output import print_json, print_table, with_progress

command = typer.Typer(rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def speed(
    context: typer.Context,
    source: Annotated[Path | None, typer.Option(help="Time this footage, in place of simulated frames.")] = None,
    commands: Annotated[bool, typer.Option(help="Also time whole commands.")] = True,
    config: ConfigOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Time each stage and command here, and say what speed this board supports."""
    if context.invoked_subcommand:
        return
    from robot_vision.bench.timing import supported_speed_mm_s
    from robot_vision.bench.timing_suite import timings
    from robot_vision.guidance.setup_files import load_setup

    setup = load_setup(config, model)
    rows = [timing.to_json() for timing in with_progress(timings(setup, source, commands), "Timing")]
    speed_mm_s = supported_speed_mm_s(max(row.get("p99_ms", 0) for row in rows), setup.settings)
    if as_json:
        for row in [*rows, {"job": "supported speed", "speed_mm_s": speed_mm_s}]:
            print_json({**row, "job": row["job"].strip()})
        return
    keys = ("ms", "p99_ms", "opencv_ms", "ratio")
    table = ((row["job"], *(f"{row[key]:.2f}" if key in row else "" for key in keys)) for row in rows)
    print_table(("job", "ms", "99th percentile", "OpenCV ms", "times as fast"), table)
    if not any("ratio" in row for row in rows):
        print("OpenCV 5 has no HOG to compare with; install OpenCV 4 for the ratios.")
    robot = setup.settings.robot
    print(f"This board supports {speed_mm_s} mm/s on bare wire, with brakes of {robot.braking_mm_s2:g} mm/s2", end=" ")
    print(f"that react in {robot.reaction_ms:g} ms and a camera at {setup.settings.camera.fps:g} frames a second.")


@command.command()
def loop(
    approaches: Annotated[int, typer.Option(min=0, max=100_000)] = 300,
    bare_m: Annotated[float, typer.Option(min=0, max=1e6, help="Metres of bare wire, in runs of 50.")] = 2000,
    seed: Annotated[int | None, typer.Option(min=0, help="The first line's seed.")] = None,
    c_client: Annotated[bool, typer.Option("--c-client", help="Drive with the C client, compiled here.")] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Drive a simulated robot through many approaches. Exits with 1 on a collision or a mishandled dead end."""
    from robot_vision.bench import closed_loop

    planned = closed_loop.trials(approaches, bare_m, closed_loop.FIRST_SEED if seed is None else seed, model, c_client)
    outcomes = with_progress(closed_loop.outcomes(planned), "Riding", len(planned))
    summary = closed_loop.summary(list(zip(planned, outcomes, strict=True)))
    if as_json:
        print_json(summary)
    else:
        print_table(("figure", "value"), ((key.replace("_", " "), value) for key, value in summary.items()))
    if summary["collisions"] or summary["dead_ends_given_another_crossing"]:
        raise typer.Exit(1)
