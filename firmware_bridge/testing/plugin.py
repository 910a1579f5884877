"""The pytest plugin. It is loaded into every pytest run, so each fixture imports what it needs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from firmware_bridge.controller import ReferenceController
    from firmware_bridge.testing.faulty_line import FaultyLine
    from firmware_bridge.testing.scenario import Scenario
    from firmware_bridge.testing.virtual_port import VirtualPort


@pytest.fixture
def virtual_port() -> Iterator["VirtualPort"]:
    """A pseudo-terminal: give `.path` to the program under test, and use read(), write(), unplug() and plug()."""
    from firmware_bridge.testing.virtual_port import VirtualPort

    with VirtualPort() as port:
        yield port


@pytest.fixture
def faulty_line() -> "FaultyLine":
    """A seeded, sound line: set `.delay_s`, `.damage_rate` or `.cut`, and pass bytes through carry()."""
    from firmware_bridge.testing.faulty_line import FaultyLine

    return FaultyLine()


@pytest.fixture
def reference_controller() -> "ReferenceController":
    """A controller just powered up, which has opted in to nothing."""
    from firmware_bridge.controller import ReferenceController

    return ReferenceController()


@pytest.fixture
def golden_vectors() -> dict[str, Any]:
    """The content of vectors.json."""
    return json.loads((Path(__file__).parents[1] / "vectors" / "vectors.json").read_text(encoding="utf-8"))


@pytest.fixture
def link_scenario(request: pytest.FixtureRequest) -> "Scenario":
    """Runs the test once for each bundled scenario."""
    from firmware_bridge.testing.scenario import load_scenario

    return load_scenario(request.param)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "link_scenario" in metafunc.fixturenames:
        from firmware_bridge.testing.scenario import bundled_scenarios

        metafunc.parametrize("link_scenario", bundled_scenarios(), indirect=True)
