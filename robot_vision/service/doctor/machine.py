"""Checks that only look at the computer: ports, permissions, packages, disk and heat."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from robot_vision.recording.folder import Shelf
from robot_vision.service.board import HOT_C, read_board
from robot_vision.service.doctor.finding import Finding
from robot_vision.service.systemd import recordings_folder
from robot_vision.settings.devices import RecordingSettings
from robot_vision.settings.schema import Settings

ROOT = Path("/")
LEAST_ROOM_GB = 0.5
WARM_C = HOT_C - 10  # the sun adds at least this much
_BOOT_CONFIG = "/boot/firmware/config.txt"
_OPENCVS = ("opencv-python", "opencv-python-headless", "opencv-contrib-python", "opencv-contrib-python-headless")


def check_port(port: str | None, root: Path = ROOT) -> list[Finding]:
    if port is None:
        return [Finding("port", "fail", "link.port is not set", "name the controller's serial port in the settings")]
    if "://" not in port and not Path(port).exists():
        remedy = f"plug it in, or for the GPIO pins put enable_uart=1 (Pi 5: dtoverlay=uart0-pi5) in {_BOOT_CONFIG}"
        return [Finding("port", "fail", f"{port} does not exist", remedy)]
    return list(_port_troubles(Path(port), root)) or [Finding("port", "ok", port)]


def _port_troubles(port: Path, root: Path) -> Iterator[Finding]:
    name = port.resolve().name
    has_login = (root / f"run/systemd/units/invocation:serial-getty@{name}.service").is_symlink()
    if has_login or name in _text(root / "sys/class/tty/console/active").split():
        remedy = "sudo raspi-config: Interface Options, Serial Port, login shell No, hardware Yes; then reboot"
        yield Finding("port", "fail", f"{name} carries a console, whose text mixes with the messages", remedy)
    if name == "ttyS0" and "Raspberry Pi" in _text(root / "proc/device-tree/model"):
        remedy = f"put dtoverlay=disable-bt in {_BOOT_CONFIG}, reboot, and use /dev/ttyAMA0"
        yield Finding("port", "warn", f"{name} is the mini UART, whose speed follows the core's clock", remedy)
    if name == "ttyAMA10":
        remedy = f"for GPIO 14 and 15, put dtoverlay=uart0-pi5 in {_BOOT_CONFIG}, reboot, and use /dev/ttyAMA0"
        yield Finding("port", "warn", f"{port} is the Pi 5's three-pin debug header", remedy)
    if port.name.startswith(("ttyUSB", "ttyACM")):
        remedy = "use its name in /dev/serial/by-id"
        yield Finding("port", "warn", f"{port} may come back under another number after a USB fault", remedy)


def check_permissions(settings: Settings, port: str | None, root: Path = ROOT) -> Finding:
    if os.geteuid() == 0:
        remedy = "run it as the service does: sudo -u robot-vision robot-vision doctor"
        return Finding("permissions", "warn", "not checked: root may open anything", remedy)
    patterns = ("media*", "video*", "v4l-subdev*", "dma_heap/vidbuf_cached", "dma_heap/linux,cma")
    pi_devices = [device for pattern in patterns for device in sorted((root / "dev").glob(pattern))]
    devices = pi_devices if settings.camera.kind == "pi" else [settings.camera.device]
    for device in [*devices, *([Path(port)] if port else [])]:
        if device.exists() and not os.access(device, os.R_OK | os.W_OK):
            remedy = "sudo usermod --append --groups video,dialout USER, then log in again"
            return Finding("permissions", "fail", f"this user may not open {device}", remedy)
    return Finding("permissions", "ok", "this user may open the devices that are there")


def check_packages() -> Finding:
    found = [name for name in _OPENCVS if next(iter(metadata.distributions(name=name)), None)]
    if len(found) > 1:
        remedy = "uninstall them all, then install opencv-python-headless alone"
        return Finding("packages", "fail", f"{' and '.join(found)} overwrite each other's files", remedy)
    return Finding("packages", "ok", "one OpenCV")


def check_disk(settings: RecordingSettings) -> Finding:
    if not settings.enabled:
        return Finding("disk", "warn", "nothing is recorded", "set recording.enabled to true")
    folder = recordings_folder(settings).absolute()
    try:
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=existing).close()
        ours_gb = Shelf(folder, 0).used_bytes() / 1e9 if existing == folder else 0
        room_gb = shutil.disk_usage(existing).free / 1e9 + ours_gb
    except OSError as error:
        remedy = "give the folder to this user, or change recording.folder"
        return Finding("disk", "fail", f"cannot write to {folder}: {error.strerror}", remedy)
    detail = f"room for {room_gb:.1f} GB of recordings in {folder}, which holds {ours_gb:.1f} GB"
    if room_gb >= settings.quota_gb:
        return Finding("disk", "ok", detail)
    remedy = f"free some space: recording.quota_gb is {settings.quota_gb:g}"
    return Finding("disk", "fail" if room_gb < LEAST_ROOM_GB else "warn", detail, remedy)


def check_heat(root: Path = ROOT) -> Finding:
    board = read_board(root=root)
    reading = "no thermometer" if board.temperature_c is None else f"{board.temperature_c:.0f} C"
    remedy = "give the board a heat sink, moving air and shade"
    if board.trouble:
        remedy = "use a stronger supply and a shorter, thicker lead" if "voltage" in board.trouble else remedy
        return Finding("heat", "fail", f"{board.trouble} ({reading})", remedy)
    if board.temperature_c is not None and board.temperature_c >= WARM_C:
        return Finding("heat", "warn", f"{reading}; the robot slows from {HOT_C:.0f} C", remedy)
    return Finding("heat", "ok", reading)


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
