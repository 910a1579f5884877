"""What the default detector has learned: one finder for each class, made of a few SVMs."""

from dataclasses import dataclass, fields

import numpy as np

from robot_vision.models.model_file import Part
from robot_vision.models.svm import Svm

PART = "detector"
RECIPE = "detector"
PLAIN_RECIPE = "hog-detector"
FEATURES_VERSION = 1


@dataclass(frozen=True)
class RunFinder:
    """For long things, such as insulator strings: finds short runs, and joins them."""

    gate: Svm  # linear, on every window; passes those above zero
    spotter: Svm  # is this window a run?
    ends: Svm  # does the thing end here?
    checker: Svm  # is this the whole thing?
    shaper: Svm  # how much thicker is its box than the run?


@dataclass(frozen=True)
class WholeFinder:
    """For compact things, such as clamps: finds each in one piece."""

    gate: Svm  # linear, on every window
    shaper: Svm  # how should this box move?
    checker: Svm
    facing: np.ndarray  # features that point against this are mirrored, so that all things face one way
    places: np.ndarray  # where such things lie from the end of a long thing, in its thicknesses


Finder = RunFinder | WholeFinder
_KINDS: dict[str, type[Finder]] = {"run": RunFinder, "whole": WholeFinder}


def finders_to_part(finders: dict[str, Finder], provenance: dict[str, object]) -> Part:
    arrays: dict[str, np.ndarray] = {}
    for index, finder in enumerate(finders.values()):
        for field in fields(finder):
            value, name = getattr(finder, field.name), f"{index}.{field.name}"
            arrays |= _narrowed(value, f"{name}.") if isinstance(value, Svm) else {name: value}
    kinds = ["run" if isinstance(finder, RunFinder) else "whole" for finder in finders.values()]
    return Part(RECIPE, tuple(finders), arrays, {"features": FEATURES_VERSION, "kinds": kinds}, provenance)


def finders_from_part(part: Part) -> dict[str, Finder]:
    if part.options["features"] != FEATURES_VERSION:
        raise ValueError(f"its features are version {part.options['features']}, not {FEATURES_VERSION}")
    finders = {}
    for index, (label, kind) in enumerate(zip(part.classes, part.options["kinds"], strict=True)):
        values = []
        for field in fields(_KINDS[kind]):
            name = f"{index}.{field.name}"
            values.append(Svm.from_arrays(part.arrays, f"{name}.") if field.type is Svm else part.arrays[name])
        finders[label] = _KINDS[kind](*values)  # type: ignore[arg-type]
    return finders


def _narrowed(svm: Svm, prefix: str) -> dict[str, np.ndarray]:
    """Training rounds the two large arrays before it fits the weights, so nothing is lost here."""
    narrow = {f"{prefix}projection": np.int8, f"{prefix}support": np.float16}
    return {name: array.astype(narrow.get(name, np.float32)) for name, array in svm.to_arrays(prefix).items()}
