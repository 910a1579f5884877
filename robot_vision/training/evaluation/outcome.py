"""What measuring one part of a model gives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from robot_vision.models.model_file import Part
from robot_vision.training.datasets import Box
from robot_vision.training.groups import FINGERPRINTS, near_duplicates

MOST_MISTAKES = 48


@dataclass(frozen=True, slots=True)
class Verdict:
    path: Path
    box: Box | None
    label: str | None  # None for a detection of nothing
    said: str | None  # None for a box that was not found
    confidence: float

    def to_json(self) -> dict[str, Any]:
        box = self.box and [round(edge, 1) for edge in self.box]
        return {"path": str(self.path), "box": box, "label": self.label, "said": self.said} | {
            "confidence": round(self.confidence, 4)
        }


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, Any]
    curves: dict[str, tuple[np.ndarray, np.ndarray]]  # label to precision and recall
    mistakes: list[Verdict]  # the worst first
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return {**self.figures, "worst_mistakes": [mistake.to_json() for mistake in self.mistakes]}


def overlap_with_training(part: Part, name: str, fingerprints: np.ndarray) -> tuple[int, list[str]]:
    """How many of these pictures the part has as good as seen, and a warning if any."""
    known = part.arrays.get(FINGERPRINTS)
    if known is None or known.dtype != np.uint8 or known.shape[1:] != fingerprints.shape[1:]:
        return 0, []
    count = int(near_duplicates(fingerprints, known).sum())
    warning = f"{count} of {len(fingerprints)} pictures, or near-duplicates, trained the {name}: its figures flatter it"
    return count, [warning] if count else []
