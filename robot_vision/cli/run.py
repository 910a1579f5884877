"""robot-vision run"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from robot_vision.cli.options import JsonOption, ModelOption
from robot_vision.cli.output import print_json

if TYPE_CHECKING:
    from robot_vision.guidance.decision import Decision

SourceOption = Annotated[Path | None, typer.Option(help="A video to play in real time, in place of the camera.")]
PortOption = Annotated[str | None, typer.Option(help="The controller's serial port. Default: link.port.")]


def command(
    config: Annotated[Path, typer.Option(help="The settings file.")],
    model: ModelOption = None,
    source: SourceOption = None,
    loop: Annotated[bool, typer.Option("--loop", help="Play the video again and again.")] = False,
    port: PortOption = None,
    record: Annotated[Path | None, typer.Option(help="A folder for recordings. Default: recording.folder.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Watch the wire and tell the controller, until stopped. This is the service on the robot."""
    from robot_vision.errors import InputError
    from robot_vision.frames.cameras import camera_for
    from robot_vision.frames.played_video import PlayedVideo
    from robot_vision.service.serve import serve
    from robot_vision.settings.loading import load_settings

    if loop and not source:
        raise InputError("--loop repeats a video: name one with --source")
    settings = load_settings(config)
    camera = PlayedVideo(source, loop) if source else camera_for(settings.camera)
    serve(settings, model, camera, port, record, _print_decision if as_json else None)


def _print_decision(decision: "Decision", latency_s: float) -> None:
    print_json(decision.to_json() | {"latency_ms": round(1000 * latency_s, 2)})
