"""Drawn photos of a beaded chain, a ring and a cross among clutter, with their boxes."""

import json

import cv2
import numpy as np

from robot_vision.perception.scan_boxes import upright

WIDTH, HEIGHT = 288, 208


def clutter(rng, width=WIDTH, height=HEIGHT):
    pixels = cv2.resize(rng.integers(120, 220, (5, 6, 3), np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(6):
        ends = rng.integers(0, (width, height), (2, 2)).tolist()
        cv2.line(pixels, *ends, [int(rng.integers(60, 200))] * 3, int(rng.integers(1, 4)), cv2.LINE_AA)
    return pixels


def chain(pixels, rng, degrees):
    x, y, length, thickness = rng.uniform((95, 95, 130, 20), (105, 113, 160, 26))
    axis = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    for along in np.linspace(4 - length / 2, length / 2 - 4, round(length / 11)):
        centre = np.int32(np.round((x, y) + axis * along)).tolist()
        cv2.ellipse(pixels, centre, (3, round(thickness / 2)), degrees, 0, 360, (40, 40, 90), -1, cv2.LINE_AA)
    return upright(np.array([[x, y, length, thickness, np.radians(degrees)]]))[0]


def mark(pixels, rng, label):
    x, y, radius = rng.integers((220, 40, 17), (255, 168, 25)).tolist()
    if label == "ring":
        cv2.circle(pixels, (x, y), radius - 2, (30, 30, 30), 4, cv2.LINE_AA)
    else:
        cv2.drawMarker(pixels, (x, y), (30, 30, 30), cv2.MARKER_TILTED_CROSS, 2 * radius - 4, 5, cv2.LINE_AA)
    return np.array([x - radius, y - radius, x + radius, y + radius], float)


def photo(seed, labels=("chain", "ring"), degrees=None):
    """Pixels, and a box for each label."""
    rng = np.random.default_rng(seed)
    pixels = clutter(rng)
    degrees = (0, 90, 4, 87, 15, 177)[seed % 6] if degrees is None else degrees
    return pixels, {
        name: chain(pixels, rng, degrees) if name == "chain" else mark(pixels, rng, name) for name in labels
    }


def write_coco(folder, seeds, labels=("chain", "ring")):
    folder.mkdir()
    coco = {"images": [], "annotations": [], "categories": [{"id": name, "name": name} for name in labels]}
    for seed in seeds:
        pixels, boxes = photo(seed, labels)
        cv2.imwrite(str(folder / f"{seed}.png"), pixels)
        coco["images"].append({"id": seed, "file_name": f"{seed}.png"})
        for name, (x0, y0, x1, y1) in boxes.items():
            coco["annotations"].append({"image_id": seed, "category_id": name, "bbox": [x0, y0, x1 - x0, y1 - y0]})
    (folder / "annotations.json").write_text(json.dumps(coco))
    return folder
