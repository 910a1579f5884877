"""Compiles the kernels into numba's cache. The installer runs this, so that no start on the wire has to."""

from robot_vision.guidance.setup_files import load_setup
from robot_vision.guidance.step import warm_up

if __name__ == "__main__":
    warm_up(load_setup())
