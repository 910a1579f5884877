"""A rendered line for trying the service without a robot: a video, its calibration, and settings that allow motion."""

import sys
from pathlib import Path

import yaml

from calibration.lens_file import write_lens
from robot_vision.frames.frame import Frame
from robot_vision.frames.video_writer import write_video
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import APPROACH_MM, approach

SEED = 6001
SETTINGS, VIDEO = "robot.yaml", "line.mp4"


def write_scene(folder: Path, label: str | None = None, count: int = 40, fps: float = 10) -> None:
    """Bare wire at 0.5 m/s, or an approach that ends 0.6 m before a fitting. It is filmed at 10 frames a second."""
    folder.mkdir(parents=True, exist_ok=True)
    scene = approach(SEED, label, offset_mm=(0, 150))
    write_lens(scene.lens, folder / "camera.yaml")
    settings = {
        "camera": {"calibration": "camera.yaml"},
        "conductor": {key: float(value) for key, value in scene.settings.conductor},
        "robot": {"lens_to_wheel_mm": 120, "braking_mm_s2": 500, "reaction_ms": 100},
        "recording": {"quota_gb": 0.5},
    }
    (folder / SETTINGS).write_text(yaml.safe_dump(settings), encoding="utf-8")
    frames = film(scene, APPROACH_MM - 600 - 50 * count, 500, count)
    write_video(folder / VIDEO, (Frame(frame.pixels, frame.index, frame.index / fps) for frame in frames))


if __name__ == "__main__":
    write_scene(Path(sys.argv[1]))
