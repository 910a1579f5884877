"""The real pictures of the data folder, as views."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from robot_vision.bench.truth import read_truth
from robot_vision.features.windows import UPRIGHT_RAD, Planes
from robot_vision.frames.images import find_images, read_image
from robot_vision.perception.conductor import Mount, find_wires
from robot_vision.perception.places import Box
from robot_vision.simulation.backdrop import from_photo
from robot_vision.training.namer_views import Mark, View, as_jpeg

SEQUENCES = ("damper", "marker_ball", "suspension_clamp")  # the stills are for checking only
_SIZE_PX = (640, 480)


def marked_view(pixels: np.ndarray, label: str, box: Box, anchor_share: float) -> View:
    """A picture from below the wire, which meets the fitting `anchor_share` of the way down its box."""
    x0, y0, x1, y1 = box
    anchor = ((x0 + x1) / 2, y0 + (y1 - y0) * anchor_share)
    for wire in find_wires(Planes.of(pixels), Mount((320, 240), 600, UPRIGHT_RAD)):
        reach_px = wire.wedge.reach_px(*anchor)
        if wire.edge_px > 60 and reach_px > 40 and x0 < wire.wedge.points_px(reach_px)[0] < x1:
            return View(as_jpeg(pixels), (Mark(label, box, 0, reach_px),), wire.wedge)
    return View(as_jpeg(pixels), (Mark(label, box, 0),))


def rig_views(data: Path, copies: int, left_out_mm: tuple[tuple[int, int], ...] = ()) -> Iterator[View]:
    """Each frame of the test-rig sequences, shifted, turned and mirrored, except within some blocks of range."""
    rng = np.random.default_rng(0)
    for folder in (data / "robot_view" / name for name in SEQUENCES):
        for frame, truth in read_truth(folder / "truth.csv").items():
            assert truth.box and truth.range_mm
            if any(near <= truth.range_mm <= far for near, far in left_out_mm):
                continue
            pixels = read_image(folder / f"{frame:03d}.jpg")
            corners = np.array([[*truth.box[:2], 1], [*truth.box[2:], 1]])
            for _ in range(copies):
                zoom = rng.uniform(0.85, 1.2)
                matrix = np.asarray(cv2.getRotationMatrix2D((320, 240), rng.normal(0, 2), zoom), float)
                matrix[:, 2] += rng.normal(0, (20, 12))
                if rng.random() < 0.5:
                    matrix[0] = (0, 0, _SIZE_PX[0] - 1) - matrix[0]
                centre, half = matrix @ corners.mean(axis=0), (corners[1, :2] - corners[0, :2]) * zoom / 2
                moved = cv2.warpAffine(pixels, matrix, _SIZE_PX, borderMode=cv2.BORDER_REPLICATE)
                box = (centre[0] - half[0], centre[1] - half[1], centre[0] + half[0], centre[1] + half[1])
                yield marked_view(moved, truth.label, box, 0.5 if truth.label == "marker_ball" else 0.1)


def backdrop_photos(data: Path) -> list[np.ndarray]:
    return [read_image(path) for kind in ("sky", "wires") for path in find_images(data / "backgrounds" / kind)]


def wireless_views(photos: list[np.ndarray], count: int) -> Iterator[View]:
    """Pictures that do not look along a wire."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        pixels = from_photo(rng, photos[rng.integers(len(photos))])[120:600, 130:770].copy()
        yield View(as_jpeg(pixels), ())
