import re
import subprocess
from pathlib import Path

import pytest
import yaml

from robot_vision.bench import service_rig
from robot_vision.service.restraint import missing_figures
from robot_vision.settings.loading import load_settings
from robot_vision.settings.schema import Settings
from robot_vision.settings.section import Section

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
UNIT = (DEPLOY / "robot-vision.service").read_text()


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_systemd_accepts_the_unit(tool, cli, tmp_path):
    unit = tmp_path / "robot-vision.service"
    unit.write_text(UNIT.replace("/opt/robot-vision/current/bin/robot-vision", cli.path))
    done = run(tool("systemd-analyze"), "verify", unit)
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr  # an unknown key is only a warning


def test_the_fault_benchmark_supervises_as_the_unit_does():
    assert f"\nWatchdogSec={service_rig.WATCHDOG_S:g}\n" in UNIT
    assert f"\nRestartSec={service_rig.RESTART_S:g}\n" in UNIT


def test_the_scripts_pass_shellcheck(tool):
    done = run(tool("shellcheck"), DEPLOY / "robot-vision", *DEPLOY.rglob("*.sh"))
    assert done.returncode == 0, done.stdout


def test_the_installer_refuses_a_folder_without_our_wheel(tmp_path):
    done = run(DEPLOY / "install.sh", "--wheels", tmp_path)
    assert done.returncode == 2
    assert "collect-wheels.sh" in done.stderr


def test_the_example_allows_no_motion_until_its_figures_are_filled_in(tmp_path):
    example = load_settings(DEPLOY / "robot.yaml")
    assert example.model_dump() == Settings().model_dump()
    assert missing_figures(example) == missing_figures(Settings())

    filled = re.sub(r"(?m)^( *)# (?= *[a-z_0-9]+:)", r"\1", (DEPLOY / "robot.yaml").read_text())
    (tmp_path / "robot.yaml").write_text(filled)
    settings = load_settings(tmp_path / "robot.yaml")
    assert missing_figures(settings) == ""
    assert settings.camera.calibration == tmp_path / "camera.yaml"


@pytest.mark.parametrize("name", Settings.model_fields)
def test_the_manual_lists_every_key_with_its_default(name):
    manual = (ROOT / "docs/settings.md").read_text()
    section = getattr(Settings(), name)
    values = {f"{name}.{key}": value for key, value in section} if isinstance(section, Section) else {name: section}
    for key, default in values.items():
        row = re.search(rf"^\| `{key}` \| (.*?) \|", manual, re.MULTILINE)
        assert row, key
        if isinstance(default, bool | int | float | str):
            assert yaml.safe_load(row[1].strip("`")) == default, key
