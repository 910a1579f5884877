"""Geometry of many boxes at once. Upright boxes are rows of x0, y0, x1, y1.

Turned boxes are rows of centre x, centre y, length, thickness and angle (radians, clockwise from +x).
"""

import numpy as np


def overlaps(boxes: np.ndarray, others: np.ndarray, of_first: bool = False) -> np.ndarray:
    """[boxes, others]: the shared area as a part of the union, or of the first box."""
    a, b = np.reshape(boxes, (-1, 1, 4)), np.reshape(others, (1, -1, 4))
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=2)
    whole = sizes(a).prod(axis=2) if of_first else sizes(a).prod(axis=2) + sizes(b).prod(axis=2) - shared
    return shared / np.maximum(whole, 1e-9)


def best_overlap(boxes: np.ndarray, others: np.ndarray, of_first: bool = False) -> np.ndarray:
    return overlaps(boxes, others, of_first).max(axis=1, initial=0)


def sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def direction(angle: np.ndarray | float) -> np.ndarray:
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def along_and_across(offsets: np.ndarray, angle: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = np.cos(angle), np.sin(angle)
    return offsets[..., 0] * cos + offsets[..., 1] * sin, offsets[..., 1] * cos - offsets[..., 0] * sin


def angle_between(angle: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
    """From `other` to `angle`, for lines that have no direction: within a quarter turn either way."""
    return (np.subtract(angle, other) + np.pi / 2) % np.pi - np.pi / 2


def upright(turned: np.ndarray, rounded: bool = False) -> np.ndarray:
    """The upright box round each turned one, or round the ellipse inside it."""
    axis = abs(direction(turned[:, 4]))
    along, across = axis * turned[:, 2:3], axis[:, ::-1] * turned[:, 3:4]
    half = (np.hypot(along, across) if rounded else along + across) / 2
    return np.hstack([turned[:, :2] - half, turned[:, :2] + half])


def as_turned(boxes: np.ndarray) -> np.ndarray:
    return np.hstack([centres(boxes), sizes(boxes), np.zeros((len(boxes), 1))])


def clipped(boxes: np.ndarray, width: float, height: float) -> np.ndarray:
    return boxes.clip(0, [width, height, width, height])


def strongest(boxes: np.ndarray, scores: np.ndarray, most: int, overlap: float, inside: float = 1.0) -> np.ndarray:
    """Indices, best first, without boxes that overlap a better one by more than `overlap`.

    Nor do two stay when more than `inside` of one lies within the other.
    """
    left, kept = np.argsort(-scores, kind="stable"), list[int]()
    areas = sizes(boxes).prod(axis=1)
    while len(left) and len(kept) < most:
        best, left = left[0], left[1:]
        kept.append(best)
        shared = overlaps(boxes[best], boxes[left], of_first=True)[0] * areas[best]
        apart = shared <= overlap * (areas[best] + areas[left] - shared)
        left = left[apart & (shared <= inside * np.minimum(areas[best], areas[left]) + 1e-6)]
    return np.array(kept, np.intp)


def voted(boxes: np.ndarray, weights: np.ndarray, kept: np.ndarray, overlap: float) -> np.ndarray:
    """Each kept box as the weighted mean of those that agree with it."""
    votes = (overlaps(boxes[kept], boxes) > overlap) * (weights + 1e-9)
    votes[np.arange(len(kept)), kept] += 1e-9
    return votes @ boxes / votes.sum(axis=1, keepdims=True)
