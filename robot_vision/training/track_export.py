"""Exporting, as COCO, the recorded frames on which the model was unsure or wrong."""

import json
from pathlib import Path
from typing import Any

import cv2

from robot_vision.errors import InputError
from robot_vision.files import replacing
from robot_vision.guidance.decision import Obstacle
from robot_vision.recording.reader import Run
from robot_vision.training.track_labels import read_tracks, spread_over_range

SURE = 0.8
FRAMES_A_TRACK = 50


def export_doubtful(run: Run, folder: Path) -> dict[str, Any]:
    index = folder / "annotations.json"
    if index.exists():  # it may hold hours of corrections
        raise InputError(f"{index} already exists: export to a new folder")
    tracks = read_tracks(run)
    labels = {track.id: track.label for track in tracks if track.label}
    wanted = set()
    for track in tracks:
        doubtful = (sighting for sighting in track.sightings if _is_doubtful(sighting.obstacle, track.label))
        wanted |= {sighting.frame for sighting in spread_over_range(doubtful, FRAMES_A_TRACK)}

    folder.mkdir(parents=True, exist_ok=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    categories: dict[str, int] = {}
    for cycle in run:
        if cycle.decision.frame not in wanted or (frame := cycle.frame()) is None:
            continue
        name = f"{run.name}-{frame.index:06d}.png"
        (folder / name).write_bytes(cv2.imencode(".png", frame.pixels)[1].tobytes())
        height, width = frame.pixels.shape[:2]
        images.append({"id": len(images) + 1, "file_name": name, "width": width, "height": height})
        for obstacle in (obstacle for obstacle in cycle.decision.obstacles if obstacle.in_view):
            category = categories.setdefault(labels.get(obstacle.id, obstacle.label), len(categories) + 1)
            ids = {"id": len(annotations) + 1, "image_id": len(images), "category_id": category}
            annotations.append(ids | _annotation(obstacle, by_user=obstacle.id in labels))
    names = [{"id": number, "name": label} for label, number in categories.items()]
    with replacing(index) as scratch:
        scratch.write_text(json.dumps({"images": images, "annotations": annotations, "categories": names}), "utf-8")
    return {"annotations": str(index), "frames": len(images), "boxes": len(annotations)}


def _is_doubtful(obstacle: Obstacle, label: str | None) -> bool:
    return obstacle.label == "unknown" or obstacle.confidence < SURE or label not in (None, obstacle.label)


def _annotation(obstacle: Obstacle, by_user: bool) -> dict[str, Any]:
    x0, y0, x1, y1 = obstacle.box
    return {
        "bbox": [x0, y0, x1 - x0, y1 - y0],
        "area": (x1 - x0) * (y1 - y0),
        "iscrowd": 0,
        "track_id": obstacle.id,
        "range_mm": obstacle.range_mm,
        "labelled_by": "user" if by_user else "model",
    }
