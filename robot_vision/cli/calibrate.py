"""`robot-vision calibrate`: the lens, where the wire lies, and ranges."""

import typer

from robot_vision.cli.calibrate_lens import calibrate_camera, print_board
from robot_vision.cli.calibrate_wire import calibrate_mount, calibrate_range

command = typer.Typer(help="Measure the lens, the mount and the ranges, in that order.", no_args_is_help=True)
command.command("board")(print_board)
command.command("camera")(calibrate_camera)
command.command("mount")(calibrate_mount)
command.command("range")(calibrate_range)
