"""`robot-vision demo`."""

from pathlib import Path
from typing import Annotated

import typer

from robot_vision.cli.options import JsonOption, ModelOption
from robot_vision.cli.output import print_json, print_table, with_progress


def command(
    output: Annotated[Path, typer.Option(help="The folder for the video and the report.")] = Path("demo-output"),
    seed: Annotated[int | None, typer.Option(min=0, help="Ride another line: other hardware, mount and light.")] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ride a simulated span, from a damper to a dead end."""
    from dataclasses import asdict

    from robot_vision.bench.demo import LENGTH_M, SEED, Demo
    from robot_vision.models.model_file import load_model

    demo = Demo(load_model(model), output, SEED if seed is None else seed)
    for _ in with_progress(demo, "Riding the span (the first run also compiles)", LENGTH_M):
        pass
    assert demo.outcome
    events, collisions = demo.outcome.events, demo.outcome.collisions
    if as_json:
        met, files = [event.meeting.label for event in events], {"video": str(demo.video), "report": str(demo.report)}
        print_json({"met": met, **asdict(demo.outcome), **files})
    else:
        rows = (
            (
                f"{e.position_mm / 1000:.1f} m",
                f"{m.label} {m.confidence:.0%}",
                "yes" if m.insulator else "no",
                f"{m.range_mm} mm",
                m.crossing,
                f"{e.true_range_mm:.0f} mm" if e.truth == m.label else e.truth or "nothing",
            )
            for e, m in ((event, event.meeting) for event in events)
        )
        headings = ("At", "Met", "Insulator", "Range", "Crossing", "Truth")
        print_table(headings, rows, "What the controller received over serial")
        print(f"{demo.outcome.travel_mm / 1000:.1f} m in {demo.outcome.time_s:.0f} s, with {collisions} collisions.")
        print(f"Video:  {demo.video}\nReport: {demo.report}")
    if collisions:
        raise typer.Exit(1)
