"""The main jobs, from a folder outside the checkout. `make test-newest` runs these on a wheel with OpenCV 5."""

import subprocess
import sys

import cv2
import pytest

from robot_vision.frames.sources import open_source
from robot_vision.frames.video_writer import write_video
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    frames = list(film(approach(3, "marker_ball", (15, 140)), 2500, 1000, 16))
    write_video(folder / "ball.mp4", frames)
    cv2.imwrite(str(folder / "ball.png"), frames[-1].pixels)
    return folder


def test_the_demo_rides_a_whole_span(cli, tmp_path):
    (summary,) = cli.records("demo", cwd=tmp_path)
    assert (summary["met"], summary["collisions"]) == (["damper", "suspension_clamp", "splice", "tension_clamp"], 0)
    met = [(event["meeting"]["crossing"], event["meeting"]["insulator"]) for event in summary["events"]]
    assert met[1:] == [("step_over", True), ("roll_over", False), ("dead_end", True)]
    replayed = cli.records("replay", tmp_path / "demo-output" / "recordings")
    began = [event for decision in replayed for event in decision["events"] if "began" in event]
    assert [event.split()[-1] for event in began] == ["roll_over", "step_over", "roll_over", "dead_end"]
    assert sum(1 for _ in open_source(tmp_path / summary["video"])) == round(10 * summary["time_s"])
    assert "tension_clamp" in (tmp_path / summary["report"]).read_text(encoding="utf-8")


def test_the_bundled_model_serves_replay_classify_and_detect(cli, footage):
    assert cli.records("replay", "ball.mp4", cwd=footage)[-1]["obstacles"][0]["label"] == "marker_ball"
    assert sum(cli.records("classify", "ball.png", cwd=footage)[0]["scores"].values()) == pytest.approx(1, abs=0.01)
    assert cli.records("detect", "ball.png", cwd=footage)[0]["path"] == "ball.png"


def test_the_firmware_kit_is_in_the_package(cli, tmp_path):
    assert cli("link", "kit", "kit", cwd=tmp_path).returncode == 0
    assert {".c", ".h", ".json", ".yaml"} <= {path.suffix for path in (tmp_path / "kit").rglob("*")}


def test_bench_times_the_stages_and_gives_a_speed(cli, footage):
    rows = {row["job"]: row for row in cli.records("bench", "--source", "ball.mp4", "--no-commands", cwd=footage)}
    assert {"step, ball.mp4", "naming", "dense HOG", "pyramid scan"} <= rows.keys()
    assert ("ratio" in rows["dense HOG"]) == hasattr(cv2, "HOGDescriptor")
    assert "speed_mm_s" in rows["supported speed"]


def test_deciding_needs_no_training_library(footage):
    program = (
        "import sys, robot_vision.api as api\n"
        "print(list(api.replay('ball.mp4'))[-1].obstacles[0].label, 'sklearn' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=footage, check=True)
    assert done.stdout.split() == ["marker_ball", "False"]
