"""A kernel that first loads on the wire would blind the robot for seconds."""

import subprocess
import sys

# In a process of its own, where no other test has loaded the kernels.
SCRIPT = """
import gc

from numba.core.dispatcher import Dispatcher

from robot_vision import api
from robot_vision.guidance.setup import Setup
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach


def loaded():
    return {(k.__name__, str(s)) for k in gc.get_objects() if type(k).__base__ is Dispatcher for s in k.signatures}


scene, nominal = approach(3, "marker_ball"), api.load_setup()
frames = list(film(scene, 3000, 1000, 18))
api.warm_up(nominal)
before = loaded()
assert len(before) > 8
for setup in (nominal, Setup(scene.settings, nominal.model, scene.lens)):
    memory = api.Memory()
    for frame in frames:
        _, memory = api.step(setup, memory, frame, api.RobotState(1000 * frame.time_s, 1000))
print(sorted(loaded() - before))
"""


def test_no_kernel_is_left_for_a_real_frame_to_load():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stdout + done.stderr
