"""Our HOG and OpenCV 4's doing the same jobs, as functions to be timed. OpenCV 5 has no HOG, so its side is None."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from robot_vision.features.grey import median_grey, to_grey
from robot_vision.features.hog import HogSpec, describe
from robot_vision.perception.scan import scan

SCALE_STEP = 1.2
_SPEC = HogSpec()
# The weights do not change the work. The bias keeps hits rare, as a trained filter does.
_FILTER = np.append(np.random.default_rng(0).normal(0, 0.05, _SPEC.length), -3).astype(np.float32)

Job = Callable[[np.ndarray], object]  # takes a BGR or grey picture


@dataclass(frozen=True)
class Race:
    """The least processor time that each side took."""

    job: str
    ours_ms: float
    opencv_ms: float | None

    @property
    def ratio(self) -> float | None:
        return None if self.opencv_ms is None else self.opencv_ms / self.ours_ms


def our_dense(pixels: np.ndarray) -> np.ndarray:
    """Every block of the picture, in OpenCV's order."""
    grey = _whole_cells(pixels)
    return describe(grey[None], HogSpec(grey.shape[1], grey.shape[0]))[0]


def peer_dense() -> Job | None:
    def job(pixels: np.ndarray) -> np.ndarray:
        grey = _whole_cells(pixels)
        return _peer(grey.shape[1], grey.shape[0]).compute(grey)

    return job if hasattr(cv2, "HOGDescriptor") else None


def our_scan(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return scan(median_grey(pixels), _SPEC, _FILTER, SCALE_STEP)


def peer_scan() -> Job | None:
    """The usual way to find one kind of thing: a median filter, then one 64x128 filter at stride 8 and scale 1.2."""
    if not hasattr(cv2, "HOGDescriptor"):
        return None
    peer = _peer(_SPEC.width_px, _SPEC.height_px)
    peer.setSVMDetector(_FILTER)
    return lambda pixels: peer.detectMultiScale(median_grey(pixels), winStride=(8, 8), scale=SCALE_STEP)


@contextmanager
def one_thread() -> Iterator[None]:
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


def races(pixels: np.ndarray, repeats: int = 20) -> list[Race]:
    """Dense HOG and the pyramid scan. The sides take turns, so that a busy machine slows both alike."""
    results = []
    jobs = (("dense HOG", to_grey(pixels), our_dense, peer_dense()), ("pyramid scan", pixels, our_scan, peer_scan()))
    with one_thread():
        for name, picture, ours, peer in jobs:
            sides: list[Job] = [ours, peer] if peer else [ours]
            least = np.min([[_cpu_ms(side, picture) for side in sides] for _ in range(repeats + 1)], axis=0)
            results.append(Race(name, float(least[0]), float(least[1]) if peer else None))
    return results


def _cpu_ms(job: Job, pixels: np.ndarray) -> float:
    start = time.process_time()
    job(pixels)
    return (time.process_time() - start) * 1000


def _whole_cells(pixels: np.ndarray) -> np.ndarray:
    height, width = (px - px % _SPEC.cell_px for px in pixels.shape[:2])
    return to_grey(pixels[:height, :width])


def _peer(width_px: int, height_px: int) -> Any:
    return cv2.HOGDescriptor((width_px, height_px), (16, 16), (8, 8), (8, 8), 9, 1, -1, 0, 0.2, True)
