import subprocess
from contextlib import ExitStack

import pytest

from robot_vision.bench.service_rig import Supervised, wait_until
from robot_vision.bench.service_scene import SETTINGS, VIDEO, write_scene


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    write_scene(folder, count=12)
    return folder


@pytest.fixture(scope="session")
def eventually():
    def check(condition):
        assert wait_until(condition, 300) is not None

    return check


@pytest.fixture
def start(cli, scene, tmp_path):
    """start(*options, config=...): `robot-vision run` on the scene's video. Its log goes to tmp_path/log."""
    with ExitStack() as stack:

        def started(*options, config=scene / SETTINGS, source=scene / VIDEO, stderr=None):
            command = [cli.path, "run", "--config", config, *(["--source", source, "--loop"] if source else [])]
            stderr = stderr or stack.enter_context((tmp_path / "log").open("w"))
            env = {"STATE_DIRECTORY": str(tmp_path)}
            return stack.enter_context(Supervised([*command, *options], env=env, stderr=stderr, stdout=subprocess.PIPE))

        yield started
