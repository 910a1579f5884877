"""What the report's scrubber shows of one frame."""

import base64
from typing import Any

import cv2
import numpy as np

from firmware_bridge.framing import Decoder
from firmware_bridge.monitor import describe
from robot_vision.features.grey import median_grey
from robot_vision.features.hog import cell_map
from robot_vision.guidance.decision import Decision
from robot_vision.recording.reader import RecordedCycle
from robot_vision.viewer.close_up import pixels_of, square_around
from robot_vision.viewer.overlay import draw
from robot_vision.viewer.page import jpeg_url

MAX_SIDE_PX = 640
CLOSE_UP_PX, CELL_PX, BINS = 128, 8, 9
MAX_SENT_BYTES = 400  # a few messages; after a gap in the recording there can be thousands
_FLAT_ENERGY = 400.0**2  # cells of plain sky stay dark


def describe_moment(cycle: RecordedCycle) -> dict[str, Any]:
    sent = cycle.sent[-MAX_SENT_BYTES:]
    return {
        "decision": cycle.decision.to_json(),
        "has_odometry": cycle.robot.odometry_mm is not None,
        "speed_mm_s": cycle.robot.speed_mm_s,
        "latency_s": cycle.latency_s,
        "link": cycle.link,
        "bookmarks": cycle.bookmarks,
        "sent": sent.hex(" "),
        "messages": [describe(item) for item in Decoder().feed(sent)],
        **_pictures(cycle),
    }


def _pictures(cycle: RecordedCycle) -> dict[str, Any]:
    pixels = pixels_of(cycle)
    if pixels is None:
        is_lost = cycle.picture_lost or cycle.picture
        return {"missing": "The recording lacks this picture." if is_lost else "The camera gave no picture."}
    close_up = _close_up(pixels, cycle.decision)
    return {
        "picture": jpeg_url(draw(pixels, cycle.decision, captions=False, max_side_px=MAX_SIDE_PX)),
        "close_up": jpeg_url(close_up),
        "hog": {"side": CLOSE_UP_PX // CELL_PX, "bins": BINS, "cells": base64.b64encode(hog_cells(close_up)).decode()},
    }


def _close_up(pixels: np.ndarray, decision: Decision) -> np.ndarray:
    """The nearest obstacle in view, else the far end of the bare wire, else the whole picture."""
    height, width = pixels.shape[:2]
    boxes = [obstacle.box for obstacle in decision.obstacles if obstacle.in_view]
    if decision.wire:
        x, y = min(decision.wire, key=lambda point: abs(point[0] - width / 2) + abs(point[1] - height / 2))
        boxes.append((x, y, x, y))
    x0, y0, x1, y1 = square_around(boxes[0] if boxes else (0, 0, width, height), width, height)
    grey = median_grey(pixels[y0:y1, x0:x1])
    method = cv2.INTER_AREA if len(grey) > CLOSE_UP_PX else cv2.INTER_LINEAR
    return cv2.resize(grey, (CLOSE_UP_PX, CLOSE_UP_PX), interpolation=method)


def hog_cells(grey: np.ndarray) -> bytes:
    """A byte for each bin of each cell, row by row, normalised against the cells around it as HOG's blocks are."""
    cells = cell_map(grey, CELL_PX, BINS)
    shares = cells / np.sqrt(cv2.blur((cells**2).sum(axis=2), (3, 3)) + _FLAT_ENERGY)[..., None]
    return (255 * np.minimum(shares, 1)).astype(np.uint8).tobytes()
