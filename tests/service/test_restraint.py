from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.lens import Lens
from calibration.lens_file import write_lens
from robot_vision.frames.cameras import camera_for
from robot_vision.guidance.decision import CrossingOffer, Decision
from robot_vision.guidance.setup import Setup
from robot_vision.models.model_file import load_model
from robot_vision.service.board import Board, read_board
from robot_vision.service.camera_feed import CameraFeed
from robot_vision.service.journal import Changes
from robot_vision.service.loop import Loop
from robot_vision.service.restraint import Restraint, fitting_lens, missing_figures
from robot_vision.service.serial_line import SerialLine
from robot_vision.settings.schema import Settings
from tests.frames import fake_picamera2

LENS = Lens(1280, 960, 1200, 1200, 640, 480)
CLEAR = Decision(0, 0.0, "bare wire", "clear", clear_mm=2000, calibrated=True, hint="proceed", max_speed_mm_s=800)


def set_board(root, celsius, flags="0"):
    files = {
        "sys/class/thermal/thermal_zone0/temp": f"{celsius * 1000}\n",
        "sys/devices/platform/soc/soc:firmware/get_throttled": f"{flags}\n",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@given(st.integers(0, 5000), st.booleans(), st.sampled_from(["", "why"]), st.booleans(), st.sampled_from([0.25, 0.5]))
def test_a_restraint_only_takes_away(speed_mm_s, crossing, uncalibrated, shadow, share):
    decision = replace(CLEAR, max_speed_mm_s=speed_mm_s)
    if crossing:
        decision = replace(decision, hint="cross", offer=CrossingOffer(1, "roll_over", 150, 900))
    sent = Restraint(uncalibrated, shadow, Board(90, share, "hot")).apply(decision)
    assert sent.max_speed_mm_s < share * speed_mm_s + 1
    assert sent.hint != "proceed"
    assert sent.calibrated == (not uncalibrated)
    if uncalibrated or shadow:
        assert (sent.hint, sent.max_speed_mm_s, sent.offer) == ("stop", 0, None)


def test_with_nothing_wrong_the_decision_is_left_alone():
    assert Restraint().apply(CLEAR) == CLEAR


def test_a_figure_counts_only_when_the_user_gave_it():
    conductor = {"diameter_mm": 24, "right_mm": 0, "up_mm": 150}
    robot = {"lens_to_wheel_mm": 120, "braking_mm_s2": 500, "reaction_ms": 100}  # the same as the defaults
    assert missing_figures(Settings(conductor=conductor, robot=robot)) == ""
    assert missing_figures(Settings(conductor=conductor | {"up_mm": None}, robot={"reaction_ms": 0})) == (
        "not set: conductor.up_mm, robot.lens_to_wheel_mm, robot.braking_mm_s2"
    )


def test_a_calibration_is_rescaled_for_the_same_shape_and_refused_for_another(tmp_path):
    write_lens(LENS, tmp_path / "camera.yaml")
    same, wide = (Settings(camera={"calibration": tmp_path / "camera.yaml", "height_px": px}) for px in (480, 360))
    assert fitting_lens(same, camera_for(same.camera))[0].fx_px == 600
    lens, why = fitting_lens(wide, camera_for(wide.camera))
    assert lens is None
    assert "another crop" in why


@pytest.mark.parametrize(("focus_mm", "held"), [(1000, False), (300, True)])
def test_the_loop_holds_a_camera_that_is_set_otherwise_than_at_calibration(monkeypatch, eventually, focus_mm, held):
    fake_picamera2.install(monkeypatch)
    settings = Settings(camera={"focus_mm": focus_mm})
    setup = Setup(settings, load_model(), replace(LENS, camera_mode={"lens_position": 1.0}))
    sent = []
    with CameraFeed(camera_for(settings.camera)) as feed:
        loop = Loop(setup, "", feed, SerialLine(None, 115_200), listener=lambda decision, _: sent.append(decision))
        eventually(lambda: loop.turn() and sent and sent[-1].health != "no_picture")
    assert ("lens_position was 1.0" in sent[-1].reason) == held


def test_heat_lowers_the_speed_and_it_returns_only_after_cooling(tmp_path):
    board, shares = None, []
    for celsius in (79, 80, 78, 86, 83, 81, 76):
        set_board(tmp_path, celsius)
        board = read_board(board, tmp_path)
        shares.append(board.speed_share)
    assert shares == [1, 0.5, 0.5, 0.25, 0.25, 0.5, 1]


@pytest.mark.parametrize(("flags", "trouble"), [("50005", "voltage"), ("80008", "throttled"), ("50000", None)])
def test_only_present_throttling_counts(tmp_path, flags, trouble):
    set_board(tmp_path, 50, flags)
    board = read_board(root=tmp_path)
    assert board.speed_share == (0.5 if trouble else 1)
    assert (trouble or "") in board.trouble


def test_a_computer_without_sensors_is_not_slowed(tmp_path):
    assert read_board(root=tmp_path) == Board()


def test_a_flickering_state_is_logged_once_a_second_and_its_last_value_is_not_lost(caplog):
    caplog.set_level("INFO")
    changes = Changes()
    for tick in range(300):
        changes.note("ahead", ("clear", "blind", "blind")[tick % 3] if tick < 90 else "obstacle", tick / 30)
    assert len(caplog.messages) <= 5
    assert caplog.messages[-1] == "ahead: obstacle"
