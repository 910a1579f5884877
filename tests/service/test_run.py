"""The installed command, between a notify socket, a serial port and a disk."""

import fcntl
import os
import re
import signal
import time
import urllib.request
from contextlib import suppress
from functools import partial

import pytest
import yaml

from firmware_bridge.controller import ReferenceController
from firmware_bridge.framing import Decoder
from firmware_bridge.testing.emulator import Emulator
from firmware_bridge.testing.virtual_port import VirtualPort
from robot_vision.bench.service_scene import SETTINGS, VIDEO
from robot_vision.models.model_file import Model, Part, load_model, save_model
from robot_vision.recording.reader import open_run

TRUSTING = partial(ReferenceController, accept_bench=True, accept_uncalibrated=True)


@pytest.fixture
def port():
    with VirtualPort() as port:
        yield port


@pytest.fixture
def changed(scene, tmp_path):
    def write(**sections):
        settings = yaml.safe_load((scene / SETTINGS).read_text())
        settings["camera"]["calibration"] = str(scene / "camera.yaml")
        (tmp_path / "changed.yaml").write_text(yaml.safe_dump(settings | sections))
        return tmp_path / "changed.yaml"

    return write


def stop(service):
    service.process.terminate()
    assert service.process.wait(120) == 0


def test_it_reports_to_systemd_moves_the_robot_and_stops_it_last(start, port, eventually, tmp_path):
    with Emulator(port, TRUSTING) as controller:
        service = start("--port", port.path)
        eventually(lambda: controller.allowed_mm_s > 0 and list(service.notices).count("WATCHDOG=1") > 1)
        controller.robot.controller.bookmark()
        eventually(lambda: list(tmp_path.glob("recordings/*.keep")))
        stop(service)
    eventually(lambda: service.notices[-1] == "STOPPING=1")
    assert service.notices[0] == "READY=1"
    assert {(message.live, message.model_id) for message in controller.received} == {(False, load_model().id)}
    assert (controller.received[-1].hint, controller.received[-1].max_speed_mm_s) == ("stop", 0)

    cycles = list(open_run(tmp_path / "recordings"))
    assert Decoder().feed(b"".join(cycle.sent for cycle in cycles))[0] == controller.received[0]
    assert any(cycle.received and cycle.robot.odometry_mm is not None for cycle in cycles)
    assert all(cycle.robot.picture_age_s > 0 for cycle in cycles)


def test_a_video_plays_to_its_end_with_no_controller_and_replays_alike(cli, scene, changed, tmp_path):
    config = changed(recording={"lossless": True})
    live = cli.records("run", "--config", config, "--source", scene / VIDEO, "--record", tmp_path / "runs")
    replayed = cli.records("replay", tmp_path / "runs")
    assert any(decision["state"] == "clear" for decision in live)
    keys = ("frame", "state", "clear_mm", "hint", "max_speed_mm_s")
    assert [[each[key] for key in keys] for each in live] == [[each[key] for key in keys] for each in replayed]


@pytest.mark.parametrize(
    ("sections", "why"),
    [
        ({"robot": {"lens_to_wheel_mm": 120, "reaction_ms": 100}}, "not set: robot.braking_mm_s2"),
        ({"camera": {"calibration": "lost.yaml"}}, "lost.yaml"),
        ({"shadow": True}, "shadow mode"),
    ],
)
def test_it_sees_and_records_but_allows_no_motion(start, port, changed, eventually, tmp_path, sections, why):
    with Emulator(port, TRUSTING) as controller:
        service = start("--port", port.path, config=changed(**sections))
        eventually(lambda: len({message.frame for message in list(controller.received) if message.clear_mm}) > 5)
        stop(service)
    assert {(message.hint, message.max_speed_mm_s) for message in controller.received} == {("stop", 0)}
    assert re.search(f"no motion: .*{why}", (tmp_path / "log").read_text())
    assert any(cycle.decision.max_speed_mm_s and why in cycle.link for cycle in open_run(tmp_path / "recordings"))


def test_without_a_camera_it_is_ready_blind_and_says_why(start, port, changed, eventually, tmp_path):
    with Emulator(port) as controller:
        config = changed(camera={"kind": "usb", "device": "video0"}, link={"port": port.path})
        service = start(config=config, source=None)
        eventually(lambda: len(controller.received) > 10 and "video0: No such file" in "".join(service.notices))
        stop(service)
    assert {(message.state, message.health, message.live) for message in controller.received} == {
        ("blind", "no_picture", True)
    }
    assert (tmp_path / "log").read_text().count("cannot open the camera") == 1


def test_the_watchdog_starves_when_the_loop_hangs(start, eventually):
    service = start("--json")  # nobody reads the decisions, so printing one blocks the loop
    fcntl.fcntl(service.process.stdout, fcntl.F_SETPIPE_SZ, 4096)
    eventually(lambda: service.ready_after_s)
    counts = [-1]
    while counts[-1] != len(service.notices):
        counts.append(len(service.notices))
        assert len(counts) < 20, "the pings go on"
        time.sleep(2.5)
    os.set_blocking(service.process.stdout.fileno(), False)
    eventually(lambda: service.process.stdout.read() and len(service.notices) > counts[-1])


def test_a_blocked_journal_stops_neither_decisions_nor_the_shutdown(start, port, eventually):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with suppress(BlockingIOError):
        while True:
            os.write(writing, b"x" * 4096)
    os.set_blocking(writing, True)
    with Emulator(port, TRUSTING) as controller, os.fdopen(reading), os.fdopen(writing, "w") as full:
        service = start("--port", port.path, stderr=full)
        eventually(lambda: controller.allowed_mm_s > 0)
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(120) == 0


def test_the_live_view_is_served_when_asked_for(start, changed, eventually, tmp_path):
    start(config=changed(view={"enabled": True, "port": 0}))
    eventually(lambda: "live view at" in (tmp_path / "log").read_text())
    url = re.search(r"http://127\.0\.0\.1:\d+/", (tmp_path / "log").read_text())[0]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=120) as page:
        assert b"<html" in page.read()


def test_unusable_input_is_refused(cli, scene, tmp_path):
    (tmp_path / "typo.yaml").write_text("robot:\n  breaking_mm_s2: 500\n")
    assert "robot.braking_mm_s2" in cli.refusal("run", "--config", tmp_path / "typo.yaml")
    (tmp_path / "label.yaml").write_text("crossings: {marker_balls: {crossing: hold}}\n")
    assert "crossings.marker_ball?" in cli.refusal("run", "--config", tmp_path / "label.yaml")
    assert "lost.mp4" in cli.refusal("run", "--config", scene / SETTINGS, "--source", tmp_path / "lost.mp4")
    assert "--source" in cli.refusal("run", "--config", scene / SETTINGS, "--loop")


def test_a_model_that_cannot_name_fittings_is_refused(cli, scene, tmp_path):
    save_model(Model({"classifier": Part("ihog", ("a", "b"), {})}), tmp_path / "crops.rvm")
    assert "'namer'" in cli.refusal("run", "--config", scene / SETTINGS, "--model", tmp_path / "crops.rvm")
