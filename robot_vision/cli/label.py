"""`robot-vision label`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from robot_vision.cli.options import JsonOption


def command(
    recording: Annotated[Path, typer.Argument(help="A recording's folder, FOLDER/run0003, or one segment.")],
    track: Annotated[int | None, typer.Argument(help="The track to label. Without it, tracks are listed.")] = None,
    label: Annotated[str | None, typer.Argument(help="What it is. A new name makes a new class.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Take the track's label away.")] = False,
    export: Annotated[Path | None, typer.Option(help="Write the unsure and wrong frames here, as COCO.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List a recording's tracks, or say what one of them is, for `train`."""
    from robot_vision.cli.output import print_json, print_table
    from robot_vision.errors import InputError
    from robot_vision.recording.reader import open_run
    from robot_vision.training.track_export import export_doubtful
    from robot_vision.training.track_labels import give_label, read_tracks

    if (label is not None) + forget != (track is not None):
        raise InputError("give a track and its label, or a track and --forget")
    run = open_run(recording)
    changed = [] if track is None else [give_label(run, track, label)]
    if export:
        summary = export_doubtful(run, export)
        if as_json:
            print_json(summary)
        else:
            print(f"Wrote {summary['frames']} frames and {summary['annotations']}")
        return
    records = [found.to_json() for found in changed or read_tracks(run)]
    if as_json:
        for record in records:
            print_json(record)
    else:
        print_table(("Track", "Time, s", "Frames", "Range, m", "Named", "Your label"), map(_row, records), run.name)


def _row(track: dict[str, Any]) -> tuple[object, ...]:
    return (
        track["track"],
        f"{track['first_s']:.1f} to {track['last_s']:.1f}",
        track["frames"],
        f"{track['farthest_mm'] / 1000:.2f} to {track['nearest_mm'] / 1000:.2f}",
        f"{track['named']} {track['confidence']:.0%}",
        track["label"] or "",
    )
