"""The tracks of a recording, and the labels that a user gave them."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, StringConstraints, ValidationError

from robot_vision.errors import InputError
from robot_vision.files import replacing
from robot_vision.guidance.decision import Box, Obstacle
from robot_vision.models.namer import NOTHING
from robot_vision.recording.reader import Run
from robot_vision.tables import identifier
from robot_vision.text_files import read_text
from robot_vision.training.sampling import sample_rows

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MAX_BYTES = 4 << 20
_RANGE_STEP_MM = 25


@dataclass(frozen=True, slots=True)
class Sighting:
    frame: int
    time_s: float
    obstacle: Obstacle


@dataclass(frozen=True)
class Track:
    id: int
    sightings: list[Sighting]  # in recorded pictures
    label: str | None = None  # the user's

    def to_json(self) -> dict[str, object]:
        first, last = self.sightings[0], self.sightings[-1]
        ranges_mm = [sighting.obstacle.range_mm for sighting in self.sightings]
        return {
            "track": self.id,
            "frames": len(self.sightings),
            "first_s": first.time_s,
            "last_s": last.time_s,
            "farthest_mm": max(ranges_mm),
            "nearest_mm": min(ranges_mm),
            "named": last.obstacle.label,
            "confidence": last.obstacle.confidence,
            "label": self.label,
        }


class _Label(BaseModel):
    label: Annotated[str, StringConstraints(min_length=1)]
    # One sighting, which proves that a later recording has not taken over the run's name.
    frame: int
    box: Box


class _Header(BaseModel):
    version: int = FORMAT_VERSION


class _LabelFile(_Header):
    tracks: dict[int, _Label] = {}


def labels_path(run: Run) -> Path:
    return run.segments[0].with_name(f"{run.name}.labels.json")


def read_tracks(run: Run) -> list[Track]:
    seen = defaultdict(list)
    for cycle in run:
        for obstacle in cycle.decision.obstacles:
            if obstacle.in_view and cycle.picture is not None:
                seen[obstacle.id].append(Sighting(cycle.decision.frame, cycle.decision.time_s, obstacle))
    labels = {}
    for track, given in _read(labels_path(run)).tracks.items():
        if any((sighting.frame, sighting.obstacle.box) == (given.frame, given.box) for sighting in seen.get(track, ())):
            labels[track] = identifier(given.label)
        else:
            log.warning("%s: track %d is not in this recording, so its label is passed over", labels_path(run), track)
    return [Track(track, sightings, labels.get(track)) for track, sightings in seen.items()]


def give_label(run: Run, track_id: int, label: str | None) -> Track:
    """Label every frame of a track; None takes its label away."""
    track = next((track for track in read_tracks(run) if track.id == track_id), None)
    if track is None:
        raise InputError(f"{run.name} has no track {track_id}; `label RECORDING` lists its tracks")
    path = labels_path(run)
    labels = _read(path)
    if label is None:
        labels.tracks.pop(track_id, None)
    else:
        label = _checked(label)
        last = track.sightings[-1]  # the oldest segments are the first to be deleted
        labels.tracks[track_id] = _Label(label=label, frame=last.frame, box=last.obstacle.box)
    with replacing(path) as scratch:
        scratch.write_text(labels.model_dump_json(indent=1) + "\n", "utf-8")
    return Track(track_id, track.sightings, label)


def spread_over_range(sightings: Iterable[Sighting], count: int) -> list[Sighting]:
    """A waiting robot records one view a thousand times, which must not crowd out the approach."""
    sightings = list(sightings)
    steps = np.array([sighting.obstacle.range_mm // _RANGE_STEP_MM for sighting in sightings])
    return [sightings[row] for row in sample_rows(steps, count, np.random.default_rng(0))]


def _checked(label: str) -> str:
    name = identifier(label)
    if not name:
        raise InputError(f"'{label}' cannot be a label: use letters, digits and underscores")
    if name == NOTHING:
        raise InputError(f"a track cannot be labelled {NOTHING}: no label may make the wire clear")
    return name


def _read(path: Path) -> _LabelFile:
    if not path.exists():
        return _LabelFile()
    text = read_text(path, MAX_BYTES)
    try:
        if (version := _Header.model_validate_json(text).version) != FORMAT_VERSION:
            raise InputError(f"{path} has format {version}; this release reads format {FORMAT_VERSION}")
        return _LabelFile.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{path} is damaged ({error.errors()[0]['msg']})") from error
