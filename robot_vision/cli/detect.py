"""`robot-vision detect`"""

from pathlib import Path
from typing import Annotated

import typer

from robot_vision.cli.options import JsonOption, ModelOption


def command(
    paths: Annotated[list[Path] | None, typer.Argument(help="Photos, or folders to search for them.")] = None,
    model: ModelOption = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Leave out what is less sure.")] = 0.5,
    output: Annotated[Path | None, typer.Option(help="A folder for copies with the boxes drawn on.")] = None,
    working_px: Annotated[
        int | None,
        typer.Option(min=320, max=4000, help="Shrink photos to this longer side. More finds smaller things, slowly."),
    ] = None,
    export_opencv: Annotated[
        Path | None, typer.Option(help="Write a hog-detector model as text for OpenCV's setSVMDetector.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find fittings anywhere in photos."""
    from robot_vision.cli.output import print_json, print_table, with_progress
    from robot_vision.errors import InputError
    from robot_vision.models.model_file import load_model
    from robot_vision.perception.scan_plain import export_for_opencv
    from robot_vision.viewer.detections import detect_files, photos_in

    loaded = load_model(model)
    if export_opencv:
        export_for_opencv(loaded, export_opencv)
        if not paths:
            return
    photos = photos_in(paths or [])
    results = detect_files(loaded, photos, min_confidence, working_px, output)
    rows: list[tuple[object, ...]] = []
    unreadable = []
    for result in results if as_json else with_progress(results, "Detecting", len(photos)):
        if isinstance(result, InputError):
            unreadable.append(str(result))
        elif as_json:
            print_json(result.to_json())
        else:
            rows += [
                (result.path, found.label, f"{found.confidence:.0%}", " ".join(f"{px:.0f}" for px in found.box))
                for found in result.detections
            ] or [(result.path, "nothing found", "", "")]
    if rows:
        print_table(("Photo", "Label", "Confidence", "Box (x0 y0 x1 y1)"), rows)
    if unreadable:
        raise InputError("\n".join(unreadable))
