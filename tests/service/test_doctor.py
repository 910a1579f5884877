import json
import os

import pytest

from firmware_bridge.link import LinkStatus
from firmware_bridge.messages import ControllerMessage
from firmware_bridge.session import Counts
from firmware_bridge.testing.emulator import Emulator
from firmware_bridge.testing.virtual_port import VirtualPort
from robot_vision.bench.service_scene import SETTINGS, VIDEO
from robot_vision.frames.cameras import camera_for
from robot_vision.frames.sources import open_source
from robot_vision.guidance.decision import Decision
from robot_vision.service.doctor import machine, trial
from robot_vision.settings.devices import RecordingSettings
from robot_vision.settings.schema import Settings


def put(root, name, text=""):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
    return root / name


def doctor(cli, tmp_path, *options):
    done = cli("doctor", "--json", *options, env=os.environ | {"STATE_DIRECTORY": str(tmp_path)})
    *findings, verdict = map(json.loads, done.stdout.splitlines())
    assert done.returncode == (0 if verdict["go"] else 1)
    assert all(bool(finding["remedy"]) == (finding["result"] != "ok") for finding in findings)
    return {finding["check"]: finding for finding in findings}, set(verdict["failed"])


def test_a_sound_robot_passes_and_is_not_moved(cli, scene, tmp_path):
    with VirtualPort() as port, Emulator(port) as controller:
        options = "--config", scene / SETTINGS, "--source", scene / VIDEO, "--port", port.path
        findings, failed = doctor(cli, tmp_path, *options)
    assert failed <= {"speed", "disk"}  # those depend on the test machine
    assert {"camera", "picture", "focus", "controller", "calibration", "model", "speed"} <= findings.keys()
    assert {message.max_speed_mm_s for message in controller.received} == {0}


def test_a_bare_robot_is_no_go(cli, tmp_path):
    config = put(tmp_path, "robot.yaml", "camera: {kind: usb, device: video0}")
    findings, failed = doctor(cli, tmp_path, "--config", config, "--port", tmp_path / "tty")
    assert failed >= {"settings", "port", "camera", "controller", "calibration"}
    assert "video0" in findings["camera"]["detail"]
    assert "model" in doctor(cli, tmp_path, "--config", config, "--model", config)[1]


@pytest.mark.parametrize(
    ("device", "file", "text", "result", "remedy"),
    [
        ("ttyAMA0", "sys/class/tty/console/active", "ttyAMA0 tty1", "fail", "raspi-config"),
        ("ttyAMA0", "sys/class/tty/console/active", "ttyAMA10 tty1", "ok", ""),
        ("ttyS0", "proc/device-tree/model", "Raspberry Pi 4 Model B\0", "warn", "disable-bt"),
        ("ttyAMA10", "proc/device-tree/model", "Raspberry Pi 5 Model B\0", "warn", "uart0-pi5"),
    ],
)
def test_the_port_behind_serial0(tmp_path, device, file, text, result, remedy):
    put(tmp_path, file, text)
    (tmp_path / "serial0").symlink_to(put(tmp_path, device))
    (finding,) = machine.check_port(str(tmp_path / "serial0"), tmp_path)
    assert finding.result == result
    assert remedy in finding.remedy


def test_a_login_prompt_and_a_numbered_adapter(tmp_path):
    put(tmp_path, "run/systemd/units/other").with_name("invocation:serial-getty@ttyUSB0.service").symlink_to("an id")
    findings = machine.check_port(str(put(tmp_path, "ttyUSB0")), tmp_path)
    assert [finding.result for finding in findings] == ["fail", "warn"]


def test_a_device_that_this_user_may_not_open(tmp_path, monkeypatch):
    heap = put(tmp_path, "dev/dma_heap/linux,cma")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(os, "access", lambda path, _: path != heap)
    assert str(heap) in machine.check_permissions(Settings(), None, tmp_path).detail


def test_two_opencvs(tmp_path, monkeypatch):
    assert machine.check_packages().result == "ok"
    put(tmp_path, "opencv_python-4.11.dist-info/METADATA", "Name: opencv-python\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert machine.check_packages().result == "fail"


def test_the_disk(tmp_path):
    assert machine.check_disk(RecordingSettings(folder=tmp_path / "new", quota_gb=1e-6)).result == "ok"
    assert machine.check_disk(RecordingSettings(folder=tmp_path, quota_gb=1e5)).result != "ok"
    assert machine.check_disk(RecordingSettings(folder=put(tmp_path, "file") / "new")).result == "fail"


@pytest.mark.parametrize(("celsius", "result"), [(50, "ok"), (72, "warn"), (82, "fail")])
def test_heat(tmp_path, celsius, result):
    put(tmp_path, "sys/class/thermal/thermal_zone0/temp", str(1000 * celsius))
    assert machine.check_heat(tmp_path).result == result


def seen(health="ok", latency_s=0.05):
    return [(Decision(index, index / 10, "", health=health, valid_ms=400), latency_s) for index in range(20)]


@pytest.mark.parametrize(("latency_s", "result"), [(0.05, "ok"), (0.15, "warn"), (0.35, "fail")])
def test_speed(latency_s, result):
    assert trial.check_speed(seen(latency_s=latency_s)).result == result


@pytest.mark.parametrize(("health", "check"), [("blurred", "focus"), ("dark", "picture"), ("no_wire", "picture")])
def test_a_poor_picture(scene, health, check):
    tried = trial.Trial(seen(health), next(iter(open_source(scene / VIDEO))), "", None)
    findings = trial.check_camera(tried, camera_for(Settings().camera))
    assert [finding.check for finding in findings if finding.result == "fail"] == [check]


@pytest.mark.parametrize(
    ("controller", "counts", "result", "remedy"),
    [
        (None, Counts(), "fail", "cross TX and RX"),
        (None, Counts(damaged=9), "fail", "baud"),
        (None, Counts(echoed=9), "fail", "console"),
        (None, Counts(wrong_version=9), "fail", "this release"),
        (ControllerMessage(), Counts(), "fail", "controller's RX"),
        (ControllerMessage(accepts_bench=True), Counts(round_trip_ms=5), "warn", "opt-in"),
    ],
)
def test_the_controller(controller, counts, result, remedy):
    finding = trial.check_controller(LinkStatus(None, controller, counts, 0, 0))
    assert finding.result == result
    assert remedy in finding.remedy
