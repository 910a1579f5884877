"""Measuring the detector on whole pictures with boxes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from robot_vision.frames.images import map_ahead
from robot_vision.models.detector import PART
from robot_vision.models.model_file import Model
from robot_vision.perception.scan_boxes import best_overlap, overlaps
from robot_vision.perception.scan_photo import Detection, Detector
from robot_vision.training.datasets import Dataset, Picture
from robot_vision.training.evaluation.outcome import MOST_MISTAKES, Outcome, Verdict, overlap_with_training
from robot_vision.training.groups import fingerprint, group_pictures
from robot_vision.training.job import Progress
from robot_vision.training.metrics import average_precision, class_figures, precision_recall

LEAST_OVERLAP = 0.5
LEAST_CONFIDENCE = 0.02  # where the curves end
WORKING_CONFIDENCE = 0.5  # where precision, recall and F1 are taken


def measure_detector(model: Model, dataset: Dataset, progress: Progress) -> Outcome | None:
    """None if the detector knows none of the classes, or no picture can be read."""
    detector = Detector.of(model)
    classes = [label for label in dataset.classes if label in detector.classes]

    def look(picture: Picture) -> tuple[Picture, np.ndarray, list[Detection]] | None:
        pixels = dataset.read(picture)
        return None if pixels is None else (picture, fingerprint(pixels), detector.detect(pixels, LEAST_CONFIDENCE))

    usable = [picture for picture in dataset.pictures if any(map(picture.is_complete_for, classes))]
    seen = list(filter(None, progress(map_ahead(look, usable), "Detecting", len(usable))))
    if not seen:
        return None
    fingerprints = np.array([mark for _, mark, _ in seen])
    groups = group_pictures([picture for picture, _, _ in seen], fingerprints)
    judged = [
        (group, verdict)
        for group, (picture, _, found) in zip(groups, seen, strict=True)
        for label in filter(picture.is_complete_for, classes)
        for verdict in match_boxes(picture, label, found)
    ]
    verdicts = [verdict for _, verdict in judged]
    curves = {label: _curve(label, verdicts) for label in classes if any(v.label == label for v in verdicts)}
    if not curves:
        return None
    figures: dict[str, Any] = {
        "recipe": model.parts[PART].recipe,
        "count": len(seen),
        "classes": _class_figures(classes, judged),
    }
    for label, row in figures["classes"].items():
        row["average_precision"] = round(average_precision(*curves[label]), 4) if label in curves else None
    figures["overlap"], warnings = overlap_with_training(model.parts[PART], PART, fingerprints)
    if strangers := sorted(set(dataset.classes) - set(classes)):
        warnings.append(f"the detector does not know {', '.join(strangers)}")
    false = sorted((v for v in verdicts if v.label is None), key=lambda verdict: -verdict.confidence)
    missed = [verdict for verdict in verdicts if verdict.said is None][: MOST_MISTAKES // 2]
    return Outcome(figures, curves, false[: MOST_MISTAKES - len(missed)] + missed, warnings)


def match_boxes(picture: Picture, label: str, found: Sequence[Detection]) -> Iterator[Verdict]:
    """The surest detection of a box takes it. One that lies in an ignored box counts neither way."""
    wanted = [box.box for box in picture.boxes if box.label == label and not box.ignore]
    ignored = np.array([box.box for box in picture.boxes if box.label == label and box.ignore])
    for hit in sorted((hit for hit in found if hit.label == label), key=lambda hit: -hit.confidence):
        shares = overlaps(np.array(hit.box), np.array(wanted))[0]
        if shares.max(initial=0) >= LEAST_OVERLAP:
            yield Verdict(picture.path, wanted.pop(int(shares.argmax())), label, label, hit.confidence)
        elif best_overlap(np.array(hit.box), ignored, of_first=True)[0] < LEAST_OVERLAP:
            yield Verdict(picture.path, hit.box, None, label, hit.confidence)
    yield from (Verdict(picture.path, box, label, None, 0.0) for box in wanted)


def _curve(label: str, verdicts: list[Verdict]) -> tuple[np.ndarray, np.ndarray]:
    said = [verdict for verdict in verdicts if verdict.said == label]
    right = np.array([verdict.label == label for verdict in said], bool)
    wanted = sum(verdict.label == label for verdict in verdicts)
    return precision_recall(np.array([verdict.confidence for verdict in said]), right, wanted)


def _class_figures(classes: list[str], judged: list[tuple[int, Verdict]]) -> dict[str, Any]:
    """As for a classifier, with one more class for "nothing"."""
    names = [*classes, ""]
    rows = [
        (
            names.index(v.label or ""),
            names.index(v.said if v.said and v.confidence >= WORKING_CONFIDENCE else ""),
            group,
        )
        for group, v in judged
    ]
    figures = class_figures(names, *np.array(rows).T)["classes"]
    return {label: row for label, row in figures.items() if label}
