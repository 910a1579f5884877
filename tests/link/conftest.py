import shutil
import subprocess
import time

import pytest

from firmware_bridge.c_controller import C_FOLDER, STRICT_FLAGS, CController
from firmware_bridge.controller import ReferenceController
from firmware_bridge.messages import DecisionMessage


@pytest.fixture(scope="session")
def go():
    return DecisionMessage(
        valid_ms=300, live=True, calibrated=True, health="ok", state="clear", hint="proceed", clear_mm=2000,
        lens_to_wheel_mm=120, max_speed_mm_s=800,
    )  # fmt: skip


@pytest.fixture(scope="session", params=["python", "c"])
def make_controller(request, tool):
    if request.param == "python":
        return ReferenceController
    tool("cc")
    return CController


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.005)
        return result

    return wait


@pytest.fixture(scope="session")
def run():
    def checked(*command, **options):
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return checked


@pytest.fixture(scope="session")
def build(tool, run, tmp_path_factory):
    """build(compiler, *arguments): the library and more, with every warning an error. Returns the program."""

    def compile_and_link(compiler, *arguments, library=C_FOLDER):
        program = tmp_path_factory.mktemp("build") / "program"
        run(tool(compiler), *STRICT_FLAGS, f"-I{library}", *sorted(library.glob("*.c")), *arguments, "-o", program)
        return program

    return compile_and_link


@pytest.fixture
def altered_library(tmp_path):
    """altered_library(old, new): a copy of the C library with one line changed."""

    def alter(old, new):
        folder = shutil.copytree(C_FOLDER, tmp_path / "c")
        source = (folder / "rv_client.c").read_text()
        assert source.count(old) == 1
        (folder / "rv_client.c").write_text(source.replace(old, new))
        return folder

    return alter
