"""The `robot-vision` command."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import typer

from calibration.errors import CalibrationError
from firmware_bridge.errors import BridgeError
from robot_vision.errors import InputError

# Each module has `command`: a function, or a Typer for a group of them.
COMMANDS = (
    "demo", "replay", "compare", "report", "run", "doctor", "calibrate", "link",
    "classify", "detect", "train", "evaluate", "label", "bench",
)  # fmt: skip


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Sees what lies ahead on a power line, and tells the robot's controller.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in COMMANDS:
        command = import_module(f"robot_vision.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    # A frame's matrices are small: more threads only spin, and drain the battery. Training asks for its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes a great many objects and no garbage: collecting less saves a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the locale cannot spell must not end the run
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="robot-vision")
    except (InputError, CalibrationError, BridgeError) as error:
        print(f"robot-vision: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"robot-vision: {error}", file=sys.stderr)
        sys.exit(2 if error.filename else 1)
