"""`robot-vision report`."""

from pathlib import Path
from typing import Annotated

import typer

from robot_vision.cli.options import JsonOption
from robot_vision.cli.output import print_json, print_table, with_progress

MAX_ROWS = 30


def command(
    run: Annotated[Path, typer.Argument(help="A folder of recordings (its newest run), FOLDER/run0003, or a segment.")],
    output: Annotated[
        Path | None, typer.Option(dir_okay=False, help="The page. Default: the run's name, here.")
    ] = None,
    surface_model: Annotated[Path | None, typer.Option(help="Judge each fitting for rust with this model.")] = None,
    start_s: Annotated[float, typer.Option(help="Start this long after the run's first frame.")] = 0,
    end_s: Annotated[float | None, typer.Option(help="End this long after the run's first frame.")] = None,
    max_pictures: Annotated[int, typer.Option(help="How many frames the page keeps.")] = 300,
    as_json: JsonOption = False,
) -> None:
    """Write a web page of a recorded run, and its fittings as CSV."""
    from robot_vision.models.model_file import load_model
    from robot_vision.viewer.report import write_report

    report = write_report(
        run,
        output,
        surface_model=load_model(surface_model) if surface_model else None,
        start_s=start_s,
        end_s=float("inf") if end_s is None else end_s,
        max_pictures=max_pictures,
        progress=lambda cycles: with_progress(cycles, run.name),
    )
    if as_json:
        paths = {"page": str(report.page), "table": str(report.table)}
        print_json({**vars(report), **paths, "fittings": [row._asdict() for row in report.fittings]})
        return
    if report.fittings:
        rows = [
            (row.number, row.label, "-" if row.position_m is None else f"{row.position_m:.2f}", row.condition)
            for row in report.fittings[:MAX_ROWS]
        ]
        shown = 4 if surface_model else 3
        print_table(("#", "fitting", "position m", "condition")[:shown], (row[:shown] for row in rows))
    print(f"Wrote {report.page} (frames shown: {report.frames_shown} of {report.frames})")
    print(f"Wrote {report.table} (fittings: {len(report.fittings)})")
