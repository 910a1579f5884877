import io
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.errors import CalibrationError
from calibration.lens_file import write_lens
from robot_vision.bench import measure_live
from robot_vision.bench.measure_mount import measure_mount, sampled
from robot_vision.bench.measure_range import Reading, correct_ranges, read_ranges, shots_in
from robot_vision.bench.rig import read_rig
from robot_vision.cli.calibrate_wire import calibrate_mount, calibrate_range
from robot_vision.errors import InputError
from robot_vision.frames.camera import Camera
from robot_vision.frames.sources import open_source
from robot_vision.frames.video_writer import write_video
from robot_vision.guidance.setup_files import load_setup
from robot_vision.settings.editing import write_settings
from robot_vision.settings.loading import load_settings
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach

SCENE = approach(933, "marker_ball")
WIRE = SCENE.settings.conductor
FITTING_MM = SCENE.truth(0)[1]
WHEEL_MM = 200
TAPE_MM = (1300, 1100, 900, 700, 600, 500)


@pytest.fixture(scope="module")
def bare():
    return list(film(SCENE, FITTING_MM - 4500, 300, 16, fps=5))


@pytest.fixture(scope="module")
def stills():
    return [next(film(SCENE, FITTING_MM - WHEEL_MM - tape_mm, 0, 1)).pixels for tape_mm in TAPE_MM]


@pytest.fixture
def config(tmp_path):
    write_lens(replace(SCENE.lens, camera_mode={"flip": False}), tmp_path / "camera.yaml")
    (tmp_path / "robot.yaml").write_text("camera:\n  calibration: camera.yaml  # ours\n")
    return tmp_path / "robot.yaml"


@pytest.fixture
def mounted(config):
    write_settings(config, {"conductor": WIRE.model_dump()})
    return config


@pytest.fixture
def table(tmp_path, stills):
    for tape_mm, pixels in zip(TAPE_MM, stills, strict=True):
        cv2.imwrite(str(tmp_path / f"{tape_mm}.png"), pixels)
    rows = "".join(f"C:\\photos\\{tape_mm}.PNG;{tape_mm},0\r\n" for tape_mm in sorted(TAPE_MM))
    (tmp_path / "distances.csv").write_text(f"Workshop\r\n\r\nPhoto;Distance (mm)\r\n{rows}", encoding="utf-8-sig")
    return tmp_path / "distances.csv"


def plug_in(monkeypatch, films, flip=False):
    """A camera that shows the next film each time it is opened."""

    class Projector(Camera):
        def open(self):
            self.mode, self.shots = {"flip": flip}, iter(films.pop(0))

        def capture(self):
            return next(self.shots, None)

        def close(self):
            self.shots = None

    monkeypatch.setattr(measure_live, "camera_for", lambda settings: Projector((640, 480)))


def assert_is_the_mount(offset_mm, true_mm=WIRE.offset_mm):
    assert np.hypot(*np.subtract(offset_mm, true_mm)) < 0.05 * np.hypot(*true_mm)


def test_mount_replaces_a_wrong_mount_and_its_range_correction(cli, config, bare, tmp_path):
    write_settings(config, {"conductor": {"right_mm": 400, "up_mm": 0}, "range": {"scale": 1.2}})
    write_video(tmp_path / "wire.mp4", bare)
    done = cli("calibrate", "mount", tmp_path / "wire.mp4", "--config", config, "--diameter-mm", WIRE.diameter_mm)
    assert done.returncode == 0, done.stderr
    assert "run `calibrate range` again" in done.stdout
    assert_is_the_mount(load_settings(config).conductor.offset_mm)
    assert load_settings(config).range.scale == 1
    assert "camera.yaml  # ours" in config.read_text()


def test_frames_without_a_wire_leave_the_settings_alone(cli, mounted, tmp_path):
    before = mounted.read_bytes()
    for index in range(4):
        cv2.imwrite(str(tmp_path / f"{index}.png"), np.full((480, 640, 3), 120, np.uint8))
    assert "found in 0 of 4" in cli.refusal("calibrate", "mount", tmp_path, "--config", mounted)
    assert mounted.read_bytes() == before


def test_live_mount_checks_the_cameras_mode(monkeypatch, capsys, mounted, bare):
    before, shots = mounted.read_bytes(), [(frame.pixels, frame.time_s) for frame in bare]
    plug_in(monkeypatch, [shots])
    calibrate_mount(mounted, live=True, dry_run=True, as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert_is_the_mount((result["right_mm"], result["up_mm"]))
    assert mounted.read_bytes() == before
    plug_in(monkeypatch, [shots], flip=True)
    with pytest.raises(CalibrationError, match="flip"):
        calibrate_mount(mounted, live=True)


@pytest.mark.parametrize("wheel", [{}, {"robot": {"lens_to_wheel_mm": 50}}])
def test_after_range_the_product_reports_the_tapes_distance(cli, mounted, table, wheel):
    write_settings(mounted, wheel | {"range": {"scale": 2}})
    cli.records("calibrate", "range", table, "--config", mounted)
    (decision,) = cli.records("replay", table.with_name("900.png"), "--config", mounted)
    to_wheel_mm = load_settings(mounted).robot.lens_to_wheel_mm
    assert decision["obstacles"][0]["range_mm"] - to_wheel_mm == pytest.approx(900, rel=0.06)
    assert to_wheel_mm == (50 if wheel else pytest.approx(WHEEL_MM, abs=100))


def test_live_range_asks_for_each_distance(monkeypatch, capsys, mounted, stills):
    plug_in(monkeypatch, [[(pixels * 0, 0.0), (pixels, 1.0)] for pixels in stills])
    monkeypatch.setattr("sys.stdin", io.StringIO("1.3\n" + "".join(f"{tape_mm} mm\n" for tape_mm in TAPE_MM)))
    calibrate_range(config=mounted, live=True, as_json=True)
    output = capsys.readouterr()
    assert "whole number" in output.err
    assert [frame["tape_mm"] for frame in json.loads(output.out)["frames"]] == list(TAPE_MM)


def test_a_calibrated_robot_takes_only_a_small_correction(mounted):
    readings = [Reading("", tape_mm, tape_mm / 2, "damper") for tape_mm in TAPE_MM]
    assert correct_ranges(load_setup(), readings, True, None).changes == {"range": {"scale": 2, "offset_mm": 0}}
    with pytest.raises(CalibrationError, match="too much to correct"):
        correct_ranges(load_setup(mounted), readings, True, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,distance_mm\n", "no rows"),
        ("file,distance_mm\n900.png,0.9", "line 2: distance_mm must be in millimetres"),
        ("file,distance_mm\n900.png,900\ngone.png,500", "line 3.*gone.png"),
        ("frame,distance_mm\n0,900\n0,800", "row already"),
        ("frame,distance_mm\n6,900", "no frame 6"),
        ("name,distance_mm\n900.png,900", "under `file`"),
    ],
)
def test_a_mistake_in_the_table_is_named(table, text, cause):
    table.write_text(text)
    with pytest.raises(InputError, match=cause):
        list(shots_in(table, None))


@pytest.mark.parametrize("name", ["bare-14", "bare-15", "bare-16"])
def test_the_mount_of_ray_traced_footage(data, name):
    rig = read_rig(data / "rendered" / name / "rig.json")
    frames = sampled(open_source(data / "rendered" / name / "video.mp4"))
    fit = measure_mount(rig.applied_to(load_setup()), frames, rig.conductor.diameter_mm)
    assert_is_the_mount((fit.right_mm, fit.up_mm), rig.conductor.offset_mm)


def test_five_real_frames_predict_the_rest(data):
    setup = load_setup()
    readings = list(read_ranges(setup, shots_in(data / "robot_view" / "marker_ball" / "truth.csv", None)))
    assert correct_ranges(setup, readings, False, 5).fit.median_error < 0.025
