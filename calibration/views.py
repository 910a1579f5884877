"""Choosing among views of a board, and mapping what they cover."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from calibration.board import Corners

MOST_VIEWS = 40  # more add time and no accuracy
LEAST_MOVE = 0.02  # of the picture's longer side: a board that moved less repeats a view, and its errors
MAP_CELLS = (16, 12)


def distinct(views: Mapping[str, Corners], size_px: tuple[int, int]) -> dict[str, Corners]:
    """The views that differ most from each other, in their first order."""
    if not views:
        return {}
    outlines = np.array([_outline(view.pixels) for view in views.values()]) / max(size_px)
    gaps = np.full(len(views), np.inf)
    chosen: set[int] = set()
    while len(chosen) < MOST_VIEWS and gaps.max() >= LEAST_MOVE:
        chosen.add(pick := int(np.argmax(gaps)))
        gaps = np.minimum(gaps, np.abs(outlines - outlines[pick]).max(axis=1))
    return {name: view for at, (name, view) in enumerate(views.items()) if at in chosen}


def coverage(views: Iterable[Corners], size_px: tuple[int, int]) -> np.ndarray:
    """For each cell of a coarse map of the picture, how many views reach it."""
    counts = np.zeros(MAP_CELLS[::-1], np.uint8)
    for view in views:
        cells = ((view.pixels + 0.5) * MAP_CELLS / size_px).astype(np.int32)
        counts += cv2.fillConvexPoly(np.zeros_like(counts), cv2.convexHull(cells), (1,))
    return counts


def draw_coverage(counts: np.ndarray) -> str:
    """The map as text: # where three views or more reached, + for one or two, and . for none."""
    return "\n".join(" ".join(".++#"[min(count, 3)] for count in row) for row in counts)


def _outline(pixels: np.ndarray) -> np.ndarray:
    """How far the board reaches in eight directions, whichever corner the detector began with."""
    angles = np.arange(8) * np.pi / 4
    return (pixels @ [np.cos(angles), np.sin(angles)]).max(axis=0)
