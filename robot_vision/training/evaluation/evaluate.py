"""Measuring every part of a model that a data set can test."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robot_vision.models.classifier import PART
from robot_vision.models.model_file import load_model
from robot_vision.training.datasets import Dataset, open_dataset
from robot_vision.training.evaluation.naming import measure_classifier
from robot_vision.training.evaluation.outcome import Outcome
from robot_vision.training.job import Progress, no_progress


@dataclass(frozen=True)
class Evaluation:
    model: str
    dataset: Dataset
    classifier: Outcome | None
    noisy: Outcome | None  # the classifier again, on the same pictures with noise added
    detector: Outcome | None

    @property
    def warnings(self) -> list[str]:
        return [warning for outcome in (self.classifier, self.detector) if outcome for warning in outcome.warnings]

    def to_json(self) -> dict[str, Any]:
        others = {"noisy": self.noisy, "detection": self.detector}
        return {
            "model": self.model,
            "dataset": str(self.dataset.path),
            "format": self.dataset.format,
            **(self.classifier.to_json() if self.classifier else {}),
            **{name: outcome.to_json() for name, outcome in others.items() if outcome},
            "skipped": self.dataset.skipped_json(),
            "warnings": self.warnings,
        }


def evaluate(
    source: Path,
    model_path: Path | None = None,
    *,
    classes: Sequence[str] = (),
    noise: bool = False,
    progress: Progress = no_progress,
) -> Evaluation:
    model = load_model(model_path)
    known = [label for _, part in sorted(model.parts.items(), reverse=True) for label in part.classes]
    dataset = open_dataset(source, "val").spelt_as(known)
    if classes:
        dataset, classes = dataset.only(classes), dataset.named(classes)
    found = clean = noisy = None
    if dataset.has_boxes and "detector" in model.parts:
        from robot_vision.training.evaluation.finding import measure_detector

        found = measure_detector(model, dataset, progress)
    # With nothing else to report, the classifier is left to say why it cannot be measured.
    if found is None or (PART in model.parts and set(model.parts[PART].classes) & set(dataset.classes)):
        clean = measure_classifier(model, dataset, classes, False, progress)
        noisy = measure_classifier(model, dataset, classes, True, progress) if noise else None
    return Evaluation(str(model_path or "bundled"), dataset, clean, noisy, found)
