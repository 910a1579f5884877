"""`robot-vision calibrate board` and `calibrate camera`"""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from calibration.errors import CalibrationError
from robot_vision.cli.options import ConfigOption, JsonOption
from robot_vision.cli.output import print_json, print_table, with_progress
from robot_vision.errors import InputError
from robot_vision.files import replacing

BoardOption = Annotated[str, typer.Option("--board", help="Inner corners across and down: one fewer than squares.")]
SquareOption = Annotated[float, typer.Option("--square-mm", help="The side of a square.")]
CharucoOption = Annotated[
    str | None, typer.Option("--charuco", help="For a ChArUco board: its marker dictionary, such as 5X5_100.")
]
LiveOption = Annotated[bool, typer.Option("--live", help="Use the camera that the settings describe.")]


def print_board(
    output: Annotated[Path, typer.Option(help="A .pdf or .png file.")] = Path("board.pdf"),
    corners: BoardOption = "9x6",
    square_mm: SquareOption = 25,
    charuco: CharucoOption = None,
    paper: Annotated[str, typer.Option(help="a4, a3, a2, letter or tabloid.")] = "a4",
    as_json: JsonOption = False,
) -> None:
    """Make a board to print."""
    from calibration.board import Board
    from calibration.printable import write_sheet

    board = Board.parse(corners, square_mm, charuco)
    with replacing(output) as scratch:
        write_sheet(board, paper, scratch)
    if as_json:
        print_json({"output": str(output), "options": board.options})
    else:
        print(f"Wrote {output}. Print it at 100%, glue it to something flat, and calibrate with: {board.options}")


def calibrate_camera(
    source: Annotated[Path | None, typer.Argument(help="A folder of photos of the board, or a video.")] = None,
    output: Annotated[Path, typer.Option(help="The ROS camera_info file to write.")] = Path("camera.yaml"),
    corners: BoardOption = "9x6",
    square_mm: SquareOption = 25,
    charuco: CharucoOption = None,
    fisheye: Annotated[
        bool, typer.Option("--fisheye", help="For a lens that sees more than about 100 degrees.")
    ] = False,
    live: LiveOption = False,
    seconds: Annotated[float, typer.Option(min=1, max=3600, help="With --live: how long to wait for views.")] = 180,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the lens from pictures of a board."""
    from calibration.board import Board
    from calibration.lens_file import write_lens
    from calibration.views import draw_coverage
    from robot_vision.bench.measure_board import BoardViews, sightings_in, watch_board

    check_one_source(source, live, "a folder of photos or a video")
    _check_replaceable(output)
    board = Board.parse(corners, square_mm, charuco)
    if source:
        views = BoardViews(board)
        sightings, count = sightings_in(source, board)
        for sighting in with_progress(sightings, "Finding the board", count):
            views.add(sighting)
    else:
        from robot_vision.frames.cameras import camera_for
        from robot_vision.settings.loading import load_settings

        def tell(count: int, reached: Any) -> None:
            print(f"{draw_coverage(reached)}\n{count} views", file=sys.stderr)

        print("Show the board: near and far, tilted, and in each corner. Ctrl-C ends early.", file=sys.stderr)
        views = watch_board(camera_for(load_settings(config).camera), board, seconds, tell)
    fit = views.fit(fisheye)
    with replacing(output) as scratch:
        write_lens(fit.lens, scratch)
    if as_json:
        return print_json({"output": str(output), **fit.summary()})
    lens = fit.lens
    rows = [(name, f"error of {error_px:.2f} px") for name, error_px in fit.view_errors_px.items()]
    print_table(("Picture", "Result"), rows + _dropped_rows(fit.dropped))
    print(draw_coverage(fit.coverage))
    print(f"{len(rows)} views cover {fit.covered:.0%} of the picture, with an error of {fit.error_px:.2f} px.")
    print(f"Focal length {lens.fx_px:.1f} x {lens.fy_px:.1f} px, uncertain by {fit.focal_doubt:.1%}.")
    if fit.focal_doubt > 0.01:
        print("A flat board, held still, gives under 0.5%. Ranges share this error, so it is worth another try.")
    print("The view is {:.0f} x {:.0f} degrees, at {}x{} px.".format(*lens.view_deg, lens.width_px, lens.height_px))
    print(f"Wrote {output}. Name it as camera.calibration in the settings, then run `calibrate mount`.")


def _dropped_rows(dropped: dict[str, str]) -> list[tuple[str, str]]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in dropped.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        (", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else ""), f"dropped: {reason}")
        for reason, names in by_reason.items()
    ]


def check_one_source(source: Path | None, live: bool, what: str) -> None:
    if bool(source) == live:
        raise InputError(f"name {what}, or else give --live")


def _check_replaceable(output: Path) -> None:
    """A slip such as `--output robot.yaml` must not cost the user that file."""
    from calibration.lens_file import read_lens

    if output.parent.exists() and not os.access(output.parent, os.W_OK):  # now, not after minutes of waving a board
        raise InputError(f"you may not write to {output.parent}: use sudo, or choose another --output")
    try:
        if output.exists() and output.stat().st_size:
            read_lens(output)
    except CalibrationError as error:
        raise InputError(f"{error}\nIt is left as it is: remove it, or choose another --output") from error
