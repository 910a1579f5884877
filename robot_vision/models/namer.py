"""The robot's-view part of a model: SVMs that each judge places in a picture by their windows' HOG."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from robot_vision.features.window_hog import Window, describe_places, length
from robot_vision.features.windows import Planes
from robot_vision.models.model_file import Part
from robot_vision.models.svm import Svm

RECIPE = "robot-view"
UNKNOWN, DEAD_END, NOTHING = "unknown", "tension_clamp", "background"
BARE, START, HIDDEN, ASTRAY = range(4)
WALK_CLASSES = ("bare", "start", "hidden", "astray")


@dataclass(frozen=True)
class Machine:
    """The SVM's first scores are those of the classes; the rest are regressions, such as a box."""

    windows: tuple[Window, ...]
    classes: tuple[str, ...]
    svm: Svm

    def judge(self, planes: Planes, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and regressed values, one row a place."""
        return self.judge_features(describe_places(planes, places, self.windows))

    def judge_features(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.svm.scores(features)
        return self.svm.probabilities(scores[:, : len(self.classes)]), scores[:, len(self.classes) :]


@dataclass(frozen=True)
class Namer:
    walk: Machine  # is the wire bare here?
    name: Machine  # what starts here?
    string: Machine  # is our insulator string here?
    closeup: Machine  # is there a large fitting in this box?
    taught: Machine | None = None  # the user's own fittings, on the windows of `name`

    @property
    def labels(self) -> tuple[str, ...]:
        known = (*self.name.classes, *(self.taught.classes if self.taught else ()))
        return tuple(label for label in dict.fromkeys(known) if label != NOTHING)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        machines = {}
        for key, entry in part.options["machines"].items():
            windows = tuple(Window(**window) for window in entry["windows"])
            if not all(4 <= window.columns <= 32 and 4 <= window.rows <= 32 for window in windows):
                raise ValueError(f"the windows of '{key}' must be 4 to 32 cells a side")
            machines[key] = machine = Machine(windows, tuple(entry["classes"]), Svm.from_arrays(part.arrays, f"{key}."))
            machine.judge_features(np.zeros((1, length(windows)), np.float32))  # arrays that do not fit fail now
        return cls(**machines)

    def to_part(self, provenance: Mapping[str, Any], extra_arrays: Mapping[str, np.ndarray] | None = None) -> Part:
        arrays, entries = dict(extra_arrays or {}), {}
        for key, machine in vars(self).items():
            if machine:
                entries[key] = {"windows": [asdict(window) for window in machine.windows], "classes": machine.classes}
                for name, array in machine.svm.to_arrays(f"{key}.").items():
                    arrays[name] = array.astype(np.float16 if name.endswith("projection") else np.float32)
        return Part(RECIPE, self.labels, arrays, {"machines": entries}, provenance)
