"""Teaching the "namer" part from the labelled tracks of recordings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from robot_vision.errors import InputError
from robot_vision.labels import label_key
from robot_vision.models.model_file import Model, Part
from robot_vision.recording.folder import find_runs
from robot_vision.recording.reader import Run, open_run
from robot_vision.training.job import Progress
from robot_vision.training.namer_teaching import Example, teach
from robot_vision.training.track_labels import Track, labels_path, read_tracks, spread_over_range

FRAMES_A_TRACK = 120


def teach_from_recording(path: Path, base: Model, progress: Progress) -> tuple[Part, dict[str, Any]]:
    """A folder stands for every run in it that has labels. Returns the part, and a summary of what it was shown."""
    names = [path / f"run{number}" for number in find_runs(path)] if path.is_dir() else [path]
    part = base.build("namer", lambda part: part)
    shown: Counter[str] = Counter()
    has_crossing = {"unknown", *part.classes}
    for run in (run for run in map(open_run, names) if labels_path(run).exists()):
        tracks = [track for track in read_tracks(run) if track.label]
        counts = Counter(str(track.label) for track in tracks for _ in track.sightings[:FRAMES_A_TRACK])
        if tracks:
            examples = progress(_examples(run, tracks), f"Learning from {run.name}", counts.total())
            part = teach(part, examples, run.header.settings, run.header.lens)
        shown += counts
        has_crossing.update(run.header.settings.crossings)
    if not shown:
        raise InputError(f"{path} has no labelled track; `robot-vision label` lists and labels its tracks")
    new = sorted(label for label in shown if label_key(label) not in has_crossing)
    warnings = [f"the robot holds at {label} unless `crossings` in its settings says how to pass" for label in new]
    return part, {"pictures": dict(shown), "warnings": warnings}


def _examples(run: Run, tracks: list[Track]) -> Iterator[Example]:
    wanted = defaultdict(list)
    for track in tracks:
        for sighting in spread_over_range(track.sightings, FRAMES_A_TRACK):
            wanted[sighting.frame].append((str(track.label), sighting.obstacle))
    for cycle in run:
        if cycle.decision.frame in wanted and (frame := cycle.frame()):
            for label, obstacle in wanted[frame.index]:
                yield Example(frame.pixels, label, obstacle.box, obstacle.range_mm)
