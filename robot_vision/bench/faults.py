"""Spoiling footage on purpose, to see how decisions hold up."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from robot_vision.bench.shots import Shot
from robot_vision.errors import InputError


def _noise(pixels: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
    return (pixels + sigma * rng.standard_normal(pixels.shape, np.float32)).round().clip(0, 255).astype(np.uint8)


def _specks(pixels: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    draw = rng.random(pixels.shape[:2], np.float32)
    spoilt = pixels.copy()
    spoilt[draw < share] = 255
    spoilt[draw < share / 2] = 0
    return spoilt


def _blur(pixels: np.ndarray, length_px: float, _: np.random.Generator) -> np.ndarray:
    return cv2.blur(pixels, (max(round(length_px), 1), 1))  # sideways, as when the robot sways


def _glare(pixels: np.ndarray, radius: float, _: np.random.Generator) -> np.ndarray:
    """A low sun straight ahead, where the wire runs. The radius is a share of the picture's height."""
    height, width = pixels.shape[:2]
    rows, columns = (np.exp(-(((np.arange(n) - n / 2) / (radius * height + 1e-9)) ** 2)) for n in (height, width))
    light = np.minimum(255 * math.e * np.outer(rows, columns), 255).astype(np.uint8)
    return cv2.add(pixels, light if pixels.ndim == 2 else cv2.merge([light] * 3))


def _dark(pixels: np.ndarray, share_lost: float, _: np.random.Generator) -> np.ndarray:
    return cv2.convertScaleAbs(pixels, alpha=1 - share_lost)


@dataclass(frozen=True)
class _Kind:
    usual: float
    most: float
    spoil: Callable[[np.ndarray, float, np.random.Generator], np.ndarray] | None = None  # else it strikes whole frames


KINDS = {
    "noise": _Kind(10, 255, _noise),
    "specks": _Kind(0.05, 1, _specks),
    "blur": _Kind(9, 200, _blur),
    "glare": _Kind(0.2, 2, _glare),
    "dark": _Kind(0.95, 1, _dark),
    "drop": _Kind(0.3, 1),
    "freeze": _Kind(1, 1),
    "hang": _Kind(1, 1),
}
_NUMBER = r"(\d+\.?\d*|\.\d+)"
_SPEC = re.compile(rf"([a-z]+)(?:[:=]{_NUMBER})?(?:@{_NUMBER}-{_NUMBER}?)?")


@dataclass(frozen=True)
class Fault:
    kind: str
    amount: float
    start_s: float = 0.0
    end_s: float = math.inf

    @staticmethod
    def parse(text: str) -> "Fault":
        """KIND[:AMOUNT][@START-[END]], such as noise:20@1.5-3."""
        match = _SPEC.fullmatch(text.strip().lower())
        if not match or match[1] not in KINDS:
            raise InputError(f"--fault {text}: write KIND[:AMOUNT][@START-END], with one of {', '.join(KINDS)}")
        kind = KINDS[match[1]]
        fault = Fault(match[1], float(match[2] or kind.usual), float(match[3] or 0), float(match[4] or math.inf))
        if fault.amount > kind.most:
            raise InputError(f"--fault {text}: the amount of {fault.kind} must lie between 0 and {kind.most:g}")
        if fault.start_s >= fault.end_s:
            raise InputError(f"--fault {text}: the start must come before the end")
        return fault


def inject(shots: Iterable[Shot], faults: Sequence[Fault], first_s: float = 0.0, seed: int = 0) -> Iterator[Shot]:
    """A frame is spoilt in the same way whichever part of the footage is played."""
    last_pixels = memory = None
    for shot in shots:
        memory = shot.memory or memory  # a dropped frame hands it on
        frame, is_dropped = shot.frame, False
        for place, fault in enumerate(faults):
            if frame is None or not fault.start_s <= shot.time_s - first_s < fault.end_s:
                continue
            rng = np.random.default_rng([seed, place, shot.index])
            if spoil := KINDS[fault.kind].spoil:
                frame = replace(frame, pixels=spoil(frame.pixels, fault.amount, rng))
            elif rng.random() >= fault.amount:
                continue
            elif fault.kind == "drop":
                is_dropped = True
            elif fault.kind == "hang":
                frame, shot = None, replace(shot, why_missing="the camera hangs (injected)")
            elif last_pixels is not None:
                frame = replace(frame, pixels=last_pixels)
        if not is_dropped:
            last_pixels = frame.pixels if frame else last_pixels
            yield replace(shot, frame=frame, memory=memory)
            memory = None
