"""Pictures of simple shapes on clutter, to learn from."""

import cv2
import numpy as np

SHAPES = ("discs", "ring", "cross", "zigzag")


def draw(shape, seed, size=(96, 64)):
    rng = np.random.default_rng([seed, SHAPES.index(shape)])
    pixels = cv2.resize(rng.integers(110, 220, (9, 12, 3), np.uint8), (96, 64), interpolation=cv2.INTER_CUBIC)
    x, y = int(rng.integers(42, 55)), int(rng.integers(27, 38))
    ink = [int(level) for level in rng.integers(0, 70, 3)]
    if shape == "discs":
        for step in range(-36, 37, 12):
            cv2.ellipse(pixels, (x + step, y), (3, 18), 0, 0, 360, ink, -1)
    elif shape == "ring":
        cv2.circle(pixels, (x, y), int(rng.integers(17, 25)), ink, 4)
    elif shape == "cross":
        cv2.drawMarker(pixels, (x, y), ink, cv2.MARKER_TILTED_CROSS, int(rng.integers(36, 50)), 4)
    else:
        corners = [(x + step, y + (8 if step % 16 else -8)) for step in range(-40, 41, 8)]
        cv2.polylines(pixels, [np.array(corners)], False, ink, 2)
    return cv2.resize(pixels, size)


def write_classes(root, shapes, seeds):
    for shape in shapes:
        (root / shape).mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            cv2.imwrite(str(root / shape / f"{shape}{seed}.png"), draw(shape, seed))
    return root
