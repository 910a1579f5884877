import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("ROBOT_VISION_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def need():
    """need(present, what): skip without it, except in CI, where everything must run."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return present

    return check


@pytest.fixture(scope="session")
def tool(need):
    """tool(name): the path of a system program."""
    return lambda name: need(shutil.which(name), name)


@pytest.fixture(scope="session")
def data(need):
    need(DATA.is_dir(), "the data folder (set ROBOT_VISION_DATA)")
    return DATA


class Command:
    """The installed command, as users call it."""

    path = str(Path(sys.executable).with_name("robot-vision"))

    def __call__(self, *args, **options):
        return subprocess.run([self.path, *map(str, args)], capture_output=True, text=True, timeout=600, **options)

    def records(self, *args, **options):
        done = self(*args, "--json", **options)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def refusal(self, *args, **options):
        done = self(*args, **options)
        assert done.returncode == 2, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr


@pytest.fixture(scope="session")
def cli():
    return Command()
