"""step() on simulated pictures from seeds that the model has not learned from."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_vision.frames.frame import Frame
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState
from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import step
from robot_vision.models.model_file import load_model
from robot_vision.settings.schema import Settings
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach

MODEL = load_model()
NOMINAL = Setup(Settings(), MODEL)
BELOW, ABOVE, BESIDE = (15, 140), (-20, -130), (150, 10)


def replayed(setup, frames, speed_mm_s=1000):
    memory, decisions = Memory(), []
    for frame in frames:
        robot = RobotState(speed_mm_s * frame.time_s, speed_mm_s) if speed_mm_s else RobotState()
        decision, memory = step(setup, memory, frame, robot)
        decisions.append(decision)
    return decisions


def setup_of(scene):
    return Setup(scene.settings, MODEL, scene.lens)


def changed(frames, change):
    return [replace(frame, pixels=change(frame.pixels)) for frame in frames]


@pytest.fixture(scope="module")
def bare():
    scene = approach(1, None, BELOW)
    return setup_of(scene), list(film(scene, 0, 1000, 8))


@pytest.mark.parametrize("offset_mm", [BELOW, ABOVE, BESIDE])
def test_bare_wire_is_clear_from_any_side_with_or_without_a_calibration(offset_mm):
    calibrated, nominal = [], []
    for seed in range(2, 8):  # one hard scene may end on a false glimpse; which one depends on the processor's rounding
        scene = approach(seed, None, offset_mm)
        frames = list(film(scene, 0, 1000, 10))
        last, guessed = replayed(setup_of(scene), frames)[-1], replayed(NOMINAL, frames)[-1]
        calibrated.append((last.state, last.clear_mm, last.hint, last.calibrated, last.insulator))
        nominal.append((guessed.state, guessed.calibrated))
    assert calibrated.count(("clear", 2000, "proceed", True, False)) >= 5
    assert nominal.count(("clear", False)) >= 5


@pytest.mark.parametrize("offset_mm", [BELOW, ABOVE])
@pytest.mark.parametrize(
    "label", ["tension_clamp", "suspension_clamp", "damper", "splice", "spacer", "marker_ball", "unknown"]
)
def test_each_obstacle_is_named_and_ranged_and_never_called_clear(label, offset_mm):
    right = 0
    for seed in (3, 4, 5):  # naming is statistical, so one hard scene in three may end as `unknown`; safety may not
        scene = approach(seed, label, offset_mm)
        decisions = replayed(setup_of(scene), film(scene, 1800, 1000, 25))
        assert all(d.clear_mm <= scene.truth(1800 + 1000 * d.time_s)[1] for d in decisions)
        nearest = decisions[-1].obstacles[0]
        assert nearest.label in (label, "unknown")
        right += (nearest.label, nearest.range_mm) == (label, pytest.approx(800, rel=0.2))
    assert right >= 2


def test_our_insulator_is_seen_and_boxed():
    scene = approach(3, "suspension_clamp", ABOVE)
    last = replayed(setup_of(scene), film(scene, 2500, 1000, 6))[-1]
    x0, y0, x1, _ = last.insulator_box
    assert last.insulator and x0 < 320 < x1 and y0 < last.obstacles[0].box[1]


def test_range_works_without_odometry():
    scene = approach(3, "suspension_clamp", BELOW)
    last = replayed(setup_of(scene), film(scene, 2500, 1000, 16), speed_mm_s=None)[-1]
    assert [(o.id, o.range_mm) for o in last.obstacles] == [(1, pytest.approx(1000, rel=0.2))]


@pytest.mark.parametrize(
    ("health", "spoil"),
    [
        ("dark", lambda p: p // 12),
        ("glare", lambda p: 215 + p // 7),
        ("fogged", lambda p: 150 + p // 9),
        ("covered", lambda p: 90 + p % 3),
        ("no_wire", lambda p: np.ascontiguousarray(p[::-1])),
    ],
)
def test_a_spoilt_picture_is_blind_and_says_why(bare, health, spoil):
    setup, frames = bare
    last = replayed(setup, frames[:5] + changed(frames[5:6], spoil))[-1]
    assert (last.state, last.health, last.clear_mm, last.max_speed_mm_s) == ("blind", health, 0, 0)


@pytest.mark.parametrize("size_px", [(15, 15), (21, 1), (1, 31)])
def test_a_blurred_picture_is_blind(bare, size_px):
    setup, frames = bare
    assert replayed(setup, changed(frames, lambda p: cv2.blur(p, size_px)))[-1].max_speed_mm_s == 0


def test_a_repeated_picture_is_frozen(bare):
    setup, frames = bare
    assert replayed(setup, [*frames, replace(frames[-1], time_s=0.9)])[-1].health == "frozen"


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_patch_over_the_far_wire_ends_the_clear_stretch(bare, level):
    setup, frames = bare
    covered = changed(frames, lambda p: cv2.circle(p.copy(), (320, 240), 110, (level,) * 3, -1))
    assert max(d.clear_mm for d in replayed(setup, covered)) < 1000


def test_grey_and_larger_pictures_give_the_same_answer():
    scene = approach(3, "suspension_clamp", BELOW)
    frames = list(film(scene, 3000, 1000, 8))
    usual = replayed(setup_of(scene), frames)[-1].obstacles[0]
    for zoom, change in (
        (1, lambda p: cv2.cvtColor(p, cv2.COLOR_BGR2GRAY)),
        (3, lambda p: cv2.resize(p, None, fx=3, fy=3)),
    ):
        other = replayed(setup_of(scene), changed(frames, change))[-1].obstacles[0]
        assert (other.label, other.range_mm) == (usual.label, pytest.approx(usual.range_mm, rel=0.08))
        assert np.divide(other.box, zoom) == pytest.approx(usual.box, abs=25)


def test_step_changes_neither_its_memory_nor_the_frame(bare):
    setup, frames = bare
    _, memory = step(setup, Memory(), frames[0], RobotState(0.0))
    stored, pixels = memory.to_json(), frames[1].pixels.copy()
    assert step(setup, memory, frames[1], RobotState(100.0)) == step(setup, memory, frames[1], RobotState(100.0))
    assert memory.to_json() == stored and np.array_equal(pixels, frames[1].pixels)


@settings(max_examples=60)
@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from([1, 4, 40]), st.booleans(), st.integers(0, 999))
def test_no_picture_of_noise_lets_the_robot_move(height, width, grain_px, colour, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (height // grain_px + 1, width // grain_px + 1, 3), np.uint8)
    pixels = cv2.resize(noise, (width, height))
    decision, _ = step(NOMINAL, Memory(), Frame(pixels if colour else pixels[..., 0], 0, 0.0), RobotState())
    assert decision.state != "clear" and decision.max_speed_mm_s == 0


def test_a_road_marking_is_not_taken_for_a_wire():
    road = np.full((480, 640, 3), 35, np.uint8)
    road[:300] = 190
    cv2.fillConvexPoly(road, np.array([(355, 300), (366, 300), (470, 479), (428, 479)]), (225, 225, 225), cv2.LINE_AA)
    grain = np.random.default_rng(0).integers(0, 4, (6, *road.shape), np.uint8)
    decisions = replayed(NOMINAL, [Frame(road + grain[i], i, i / 10) for i in range(6)])
    assert not any(d.state == "clear" or d.max_speed_mm_s for d in decisions)


def test_the_sun_behind_the_wire_is_not_crossed_as_a_ball(bare):
    setup, frames = bare
    dazzled = changed(frames, lambda p: cv2.circle(p.copy(), (320, 200), 150, (255,) * 3, -1))
    assert {d.hint for d in replayed(setup, dazzled, speed_mm_s=1e-9)} == {"stop"}


@pytest.mark.parametrize("label", ["damper", "marker_ball", "suspension_clamp"])
def test_the_real_sequences_are_named_and_never_clear(cli, data, label):
    decisions = cli.records("replay", data / "robot_view" / label)
    assert not any(d["state"] == "clear" for d in decisions)
    assert np.mean([bool(d["obstacles"]) and d["obstacles"][0]["label"] == label for d in decisions]) > 0.9
