"""Naming a cut-out picture: the model's "classifier" part."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from robot_vision.errors import InputError
from robot_vision.frames.images import map_ahead, read_image
from robot_vision.models.model_file import Model, Part
from robot_vision.models.svm import Svm

PART = "classifier"
# Each is a function of BGR pixels and of keyword parameters, and returns one vector.
# A model file can only choose among them. They are named, not imported, to keep the start quick.
FEATURES = {
    "fisher": "robot_vision.features.fisher:describe_crop",
    "hog": "robot_vision.features.crop_hog:describe_crop",
    "cooccurrence": "robot_vision.features.cooccurrence:describe_crop",
    "emd": "robot_vision.features.emd:describe_crop",
    "wavelet": "robot_vision.features.wavelet:describe_crop",
    "surface": "robot_vision.features.texture:describe_crop",
}
LEARNED_PREFIX = "features."  # arrays that are passed to the function beside the parameters
MEMORY = "memory"  # features of training examples, as small integers
SUPPORT_ROWS = "support_rows"  # those rows of the memory that stand in for the SVM's own support vectors
_BATCH = 16  # pictures that share one pass over the support vectors

Describe = Callable[[np.ndarray], np.ndarray]


def describer(features: str, parameters: Mapping[str, Any]) -> Describe:
    return partial(resolve_name(FEATURES[features]), **parameters)


def learned_arrays(part: Part) -> dict[str, np.ndarray]:
    names = (name for name in part.arrays if name.startswith(LEARNED_PREFIX))
    return {name.removeprefix(LEARNED_PREFIX): part.arrays[name] for name in names}


@dataclass(frozen=True)
class Answer:
    label: str
    confidence: float
    scores: dict[str, float]  # label to probability


@dataclass(frozen=True)
class Classifier:
    classes: tuple[str, ...]
    describe: Describe
    svm: Svm

    @classmethod
    def of(cls, model: Model) -> Self:
        return model.build(PART, cls.from_part)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        describe = describer(part.options["features"], {**part.options["parameters"], **learned_arrays(part)})
        svm = Svm.from_arrays(part.arrays)
        if SUPPORT_ROWS in part.arrays:
            svm = replace(svm, support=part.arrays[MEMORY][part.arrays[SUPPORT_ROWS]] * svm.scale)
        classifier = cls(part.classes, describe, svm)
        # A trial shows arrays that do not fit together now, not half-way through a folder.
        classifier.classify(np.zeros((32, 32, 3), np.uint8))
        return classifier

    def probabilities(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """A row for each vector from `describe`, and a column for each class."""
        batches = (features[start : start + 16 * _BATCH] for start in range(0, len(features), 16 * _BATCH))
        return np.vstack([self.svm.probabilities(self.svm.scores(np.array(batch, np.float32))) for batch in batches])

    def classify(self, pixels: np.ndarray) -> Answer:
        """Name a BGR picture that one fitting fills."""
        return self._answer(self.probabilities([self.describe(pixels)])[0])

    def classify_files(self, paths: Sequence[Path]) -> Iterator[Answer | InputError]:
        """In order and on every core. An unreadable file gives its error in place of an answer."""
        size = min(_BATCH, 1 + len(paths) // _BATCH)  # a few large photos must still spread over the cores
        batches = (paths[start : start + size] for start in range(0, len(paths), size))
        return chain.from_iterable(map_ahead(self._classify_batch, batches))

    def _classify_batch(self, paths: Sequence[Path]) -> list[Answer | InputError]:
        described: list[np.ndarray | InputError] = []
        for path in paths:
            try:
                described.append(self.describe(read_image(path)))
            except InputError as error:
                described.append(error.with_traceback(None))
        features = [vector for vector in described if isinstance(vector, np.ndarray)]
        rows = iter(self.probabilities(features) if features else ())
        return [item if isinstance(item, InputError) else self._answer(next(rows)) for item in described]

    def _answer(self, probabilities: np.ndarray) -> Answer:
        scores = dict(zip(self.classes, probabilities.tolist(), strict=True))
        label = max(scores, key=scores.__getitem__)
        return Answer(label, scores[label], scores)
