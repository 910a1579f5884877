"""Naming a cut-out picture: the model's "classifier" part."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from robot_vision.errors import InputError
from robot_vision.frames.images import map_ahead, read_image
from robot_vision.models.model_file import Model, Part
from robot_vision.models.svm import Svm

PART = "classifier"
# Each is a function of BGR pixels and of keyword parameters, and returns one float32 vector.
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
        classifier = cls(part.classes, describe, Svm.from_arrays(part.arrays))
        # A trial shows arrays that do not fit together now, not half-way through a folder.
        classifier.classify(np.zeros((32, 32, 3), np.uint8))
        return classifier

    def probabilities(self, pixels: np.ndarray) -> np.ndarray:
        return self.svm.probabilities(self.svm.scores(self.describe(pixels)[None]))[0]

    def classify(self, pixels: np.ndarray) -> Answer:
        scores = dict(zip(self.classes, self.probabilities(pixels).tolist(), strict=True))
        label = max(scores, key=scores.__getitem__)
        return Answer(label, scores[label], scores)

    def classify_files(self, paths: Sequence[Path]) -> Iterator[Answer | InputError]:
        """In order and on every core. An unreadable file gives its error in place of an answer."""

        def answer(path: Path) -> Answer | InputError:
            try:
                return self.classify(read_image(path))
            except InputError as error:
                return error

        return map_ahead(answer, paths)
