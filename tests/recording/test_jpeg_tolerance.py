"""How far JPEG moves a decision. `pytest -s` prints the figures that docs/recordings.md gives."""

from dataclasses import replace

import numpy as np

from robot_vision.bench.compare import find_cases
from robot_vision.bench.replay import Player, Replay
from robot_vision.bench.rig import read_rig
from robot_vision.bench.shots import Shot
from robot_vision.recording.pictures import PictureEncoder, decode_picture

CAMERA_FPS = 30


def decisions_before_and_after(case):
    """With the budget of the camera's full rate, after five minutes of saving and 3 s for the quality to settle."""
    replay = Replay(case.source, rig=read_rig(case.rig))
    cycles, encoder = list(replay), PictureEncoder(lossless=False)
    for tick in (-300 * CAMERA_FPS, *range(-90, 0)):
        encoder.encode(replace(cycles[tick % 4].frame, time_s=tick / CAMERA_FPS), False)
    player = Player(replay.footage, replay.setup, own_settings=True)
    for tick, cycle in enumerate(cycles):
        jpeg = encoder.encode(replace(cycle.frame, time_s=tick / CAMERA_FPS), cycle.decision.state == "obstacle")
        frame = replace(cycle.frame, pixels=decode_picture(jpeg, "it"))
        yield cycle.decision, player.play(Shot(frame.index, frame.time_s, frame, cycle.robot)).decision


def test_jpeg_replay_stays_within_the_stated_tolerance(data):
    pairs = [pair for case in find_cases(data / "rendered") for pair in decisions_before_and_after(case)]
    nearest = [(a.obstacles[0], b.obstacles[0]) for a, b in pairs if a.obstacles and b.obstacles]
    nearest = [(a, b) for a, b in nearest if 0 < a.range_mm <= 2500]
    states = np.mean([a.state == b.state for a, b in pairs])
    hints = np.mean([a.hint == b.hint for a, b in pairs])
    names = np.mean([a.label == b.label for a, b in nearest])
    median, most = np.percentile([abs(b.range_mm / a.range_mm - 1) for a, b in nearest], [50, 95])
    print(f"{len(pairs)} frames: same state {states:.1%}, hint {hints:.1%}, name {names:.1%}")
    print(f"range moved by {median:.2%} (median), {most:.2%} (95th percentile)")
    assert states >= 0.90 and hints >= 0.95
    assert median <= 0.02
