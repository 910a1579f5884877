"""Copies what a firmware team needs out of the installed package."""

import shutil
from pathlib import Path

from firmware_bridge.c_controller import C_FOLDER
from firmware_bridge.errors import BridgeError


def export_kit(folder: Path) -> list[Path]:
    """Returns the files written. The folder must be new or empty, since the examples are there to be edited."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BridgeError(f"{folder} exists and is not an empty folder")
    for name in ("c", "vectors", "scenarios"):
        shutil.copytree(C_FOLDER.with_name(name), folder / name, copy_function=shutil.copyfile)
    for source in C_FOLDER.glob("*.[ch]"):  # the Arduino IDE compiles what lies beside the sketch
        shutil.copyfile(source, folder / "c" / "examples" / "wire_robot" / source.name)
    return sorted(path for path in folder.rglob("*") if path.is_file())
