"""The sway's flow and the averaged apex, against the simulator's truth."""

import numpy as np
import pytest

from robot_vision.features.windows import Planes
from robot_vision.guidance.memory import Memory
from robot_vision.perception import sway
from robot_vision.perception.optics import optics_for
from robot_vision.perception.steadying import carried, fused
from robot_vision.perception.wedge import Wedge
from robot_vision.simulation.scenes import approach
from robot_vision.training.namer_views import view_of


def views(seed, label):
    scene = approach(seed, label, (15, 140))
    taken = [view_of(scene, 500 + 100 * index, index / 10) for index in range(25)]
    mount = optics_for(640, 480, scene.lens, scene.settings.conductor).mount
    return mount, [(view.wedge, Planes.of(view.pixels).grey[sway.LEVEL]) for view in taken]


@pytest.fixture(scope="module", params=[(1, None), (2, "tension_clamp")])
def run(request):
    return views(*request.param)


def misses_px(run, errors_px):
    """How far the averaged apex is from the true one, when each picture's own is off by these."""
    (mount, pictures), steady, misses = run, None, []
    for (true, scenery), error_px in zip(pictures, errors_px, strict=True):
        steady = fused(carried(steady, scenery, mount), true.moved_back(error_px, true.taper), scenery)
        misses.append(abs(true.reach_px(*steady.wedge.apex_px)))
    return np.array(misses)


def test_noise_is_averaged_away_while_the_camera_sways(run):
    assert np.ptp([true.apex_y_px for true, _ in run[1]]) > 4
    assert misses_px(run, np.random.default_rng(0).normal(0, 3, 25))[10:].mean() < 1.2


def test_a_few_wrong_wedges_hardly_move_the_apex(run):
    assert misses_px(run, [0] * 15 + [20] * 3 + [0] * 7).max() < 2


def test_an_apex_that_began_wrong_does_not_stick(run):
    assert misses_px(run, [-40] * 8 + [0] * 17)[12:].max() < 2


def test_blank_scenery_leaves_each_picture_to_itself(run):
    mount, pictures = run
    blank = [(true, np.full_like(scenery, 128)) for true, scenery in pictures]
    assert misses_px((mount, blank), [0] * 25).max() < 0.5


def test_the_scenery_survives_being_stored(run):
    steady = fused(None, Wedge(320.0, 240.0, -1.5, 0.08), run[1][0][1])
    assert Memory.from_json(Memory(steady=steady).to_json()).steady == steady
