"""Keeping the service small enough for a board with 512 MB."""

import ctypes
import gc
import sys
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from robot_vision.guidance.setup import Setup
from robot_vision.guidance.step import warm_up
from robot_vision.models.model_file import Model

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_PICTURE_BYTES = 256 << 10
_YOUNG_OBJECTS = 700


def lean_setup(setup: Setup) -> Setup:
    """With the built namer and the file's id, and none of the file's arrays, which are many times the namer's size."""
    model = Model({}, setup.model.source)
    lean = replace(setup, model=model)
    vars(model)["id"], vars(lean)["namer"] = setup.model.id, setup.namer
    return lean


def warm_up_lean(setup: Setup) -> None:
    _spare_numba_the_blas()
    warm_up(setup)
    gc.collect()
    gc.freeze()  # a full collection over numba's objects would take longer than a frame
    gc.set_threshold(_YOUNG_OBJECTS)  # commands collect seldom, to start quickly; a service must not let garbage gather
    with suppress(AttributeError):  # glibc only
        libc = ctypes.CDLL(None)
        libc.malloc_trim(0)
        libc.mallopt(_M_ARENA_MAX, 1)  # or each thread keeps its own pool of freed frames
        libc.mallopt(_M_MMAP_THRESHOLD, _PICTURE_BYTES)  # or freed frames leave holes in the heap


def _spare_numba_the_blas() -> None:
    """numba imports SciPy's linear algebra, 12 MB, only to see whether it is there. A kernel can still ask for it."""
    if "scipy.linalg" not in sys.modules:
        sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules["scipy.linalg"]
