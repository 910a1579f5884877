"""robot-vision doctor"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from robot_vision.cli.options import JsonOption, ModelOption
from robot_vision.cli.output import print_json, print_table, with_progress
from robot_vision.cli.run import PortOption, SourceOption

INSTALLED_SETTINGS = Path("/etc/robot-vision/robot.yaml")


def command(
    config: Annotated[Path | None, typer.Option(help=f"The settings file. Default: {INSTALLED_SETTINGS}.")] = None,
    model: ModelOption = None,
    source: SourceOption = None,
    port: PortOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the camera, the link, the files and the board, and say go or no-go. Nothing moves."""
    from robot_vision.frames.cameras import camera_for
    from robot_vision.frames.played_video import PlayedVideo
    from robot_vision.service.doctor.examine import examine
    from robot_vision.settings.loading import load_settings

    settings = load_settings(config or (INSTALLED_SETTINGS if INSTALLED_SETTINGS.exists() else None))
    camera = PlayedVideo(source, repeat=True) if source else camera_for(settings.camera)
    findings = list(with_progress(examine(settings, model, camera, port), "Checking"))
    failed = list(dict.fromkeys(finding.check for finding in findings if finding.result == "fail"))
    if as_json:
        for finding in findings:
            print_json(asdict(finding))
        print_json({"go": not failed, "failed": failed})
    else:
        rows = [(f.check, f.result, f"{f.detail}\nRemedy: {f.remedy}" if f.remedy else f.detail) for f in findings]
        print_table(("check", "result", "found"), rows)
        print(f"NO-GO: {', '.join(failed)}" if failed else "GO")
    raise typer.Exit(1 if failed else 0)
