"""`robot-vision calibrate mount` and `calibrate range`"""

import itertools
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from robot_vision.cli.calibrate_lens import LiveOption, check_one_source
from robot_vision.cli.options import JsonOption, ModelOption
from robot_vision.cli.output import print_json, print_table, with_progress
from robot_vision.errors import InputError

if TYPE_CHECKING:
    from robot_vision.bench.measure_range import Shot
    from robot_vision.guidance.setup import Setup
    from robot_vision.settings.editing import Changes

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the result, and leave the settings as they are.")]
_CONFIG_HELP = "The settings file, which gets the result."
_LIVE_FRAMES = 60


def calibrate_mount(
    config: Annotated[Path, typer.Option(help=_CONFIG_HELP)],
    source: Annotated[Path | None, typer.Argument(help="A video or a folder of frames that show the wire.")] = None,
    diameter_mm: Annotated[float | None, typer.Option(help="The wire's. Default: as in the settings.")] = None,
    live: LiveOption = False,
    dry_run: DryRunOption = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure where the wire lies, seen from the lens."""
    from robot_vision.bench.measure_live import settled_frames
    from robot_vision.bench.measure_mount import MOST_FRAMES, measure_mount, mount_changes, sampled
    from robot_vision.frames.sources import open_source
    from robot_vision.guidance.setup_files import load_setup

    check_one_source(source, live, "a video or a folder of frames")
    setup = load_setup(config, model)
    diameter_mm = setup.settings.conductor.diameter_mm if diameter_mm is None else diameter_mm
    if diameter_mm is None or not 4 <= diameter_mm <= 80:
        raise InputError("measure the wire with calipers, and give --diameter-mm, from 4 to 80")
    frames = sampled(open_source(source) if source else settled_frames(setup), MOST_FRAMES if source else _LIVE_FRAMES)
    fit = measure_mount(setup, with_progress(frames, "Finding the wire"), diameter_mm)
    changes = mount_changes(setup.settings, fit, diameter_mm)
    if not as_json:
        print(f"{fit.frames_used} of {fit.frames} frames agree to {fit.doubt_mm:.1f} mm (one standard error).")
        print("Light on the wire's rim can add an error of 5 to 10%: compare the result with a rule.")
        print("It vanishes {:+.1f} degrees right of the camera's axis, and {:+.1f} above.".format(*fit.aim_deg))
        if "range" in changes:
            print(f"The range correction ({setup.settings.range}) was for another mount: run `calibrate range` again.")
    written = _keep(changes, None if dry_run else config, as_json)
    if as_json:
        print_json({**asdict(fit), "settings": changes, "written": written})


def calibrate_range(
    table: Annotated[Path | None, typer.Argument(help="A CSV table of distance_mm, and file or frame.")] = None,
    source: Annotated[
        Path | None, typer.Option(help="The video or folder that it speaks of. Default: the table's folder.")
    ] = None,
    from_lens: Annotated[bool, typer.Option("--from-lens", help="The tape starts at the lens, not the wheel.")] = False,
    count: Annotated[int | None, typer.Option("--fit", min=4, help="Fit on only this many frames.")] = None,
    config: Annotated[Path | None, typer.Option(help=_CONFIG_HELP)] = None,
    live: LiveOption = False,
    dry_run: DryRunOption = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Correct the ranges, from a fitting at tape-measured distances."""
    from robot_vision.bench.measure_range import correct_ranges, read_ranges, shots_in
    from robot_vision.guidance.setup_files import load_setup

    check_one_source(table, live, "a table of distances")
    setup = load_setup(config, model)
    shots = with_progress(shots_in(table, source), "Finding the fitting") if table else _ask(setup)
    readings = []
    for reading in read_ranges(setup, shots):
        readings.append(reading)
        if live:
            print(f"Seen: {reading.seen}" + f" at {reading.range_mm} mm" * bool(reading.range_mm), file=sys.stderr)
    result = correct_ranges(setup, readings, from_lens, count)
    summary = result.to_json()
    if not as_json:
        rows = [
            (row["name"], f"{row['tape_mm']:g}", row["seen"])
            + (
                ("", "", "")
                if row["error"] is None
                else (row["range_mm"], f"{row['error']:+.1%}", "yes" * row["fitted"])
            )
            for row in summary["frames"]
        ]
        print_table(("Picture", "Tape (mm)", "Seen", "Uncorrected (mm)", "Error", "Fitted"), rows)
        print(f"Error on frames left out: median {result.fit.median_error:.1%}, worst {result.fit.worst_error:.1%}.")
    written = _keep(result.changes, None if dry_run else config, as_json)
    if as_json:
        print_json({**summary, "written": written})


def _ask(setup: "Setup") -> Iterator["Shot"]:
    from robot_vision.bench.measure_live import settled_frames
    from robot_vision.bench.measure_range import DISTANCES_MM, Shot

    for index in itertools.count():
        print("Place the robot, step out of view and type the distance in mm, or Enter to finish:", file=sys.stderr)
        typed = sys.stdin.readline().strip().lower().removesuffix("mm").strip()
        if not typed:
            return
        if not (typed.isdecimal() and DISTANCES_MM[0] <= float(typed) <= DISTANCES_MM[1]):
            print("That must be a whole number from {} to {}.".format(*DISTANCES_MM), file=sys.stderr)
            continue
        with closing(settled_frames(setup)) as frames:
            pixels = next(frames).pixels
        yield Shot.still(pixels, index, "live", float(typed))


def _keep(changes: "Changes", config: Path | None, quietly: bool) -> bool:
    from robot_vision.settings.editing import as_yaml, write_settings

    if config:
        write_settings(config, changes)
    if not quietly:
        print(f"Wrote to {config}:" if config else "Not written. For the settings:", as_yaml(changes), sep="\n")
    return bool(config)
