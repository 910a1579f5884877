"""Recipes that teach the "classifier" part: describe each cut-out, then fit an SVM."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from robot_vision.errors import InputError
from robot_vision.models.classifier import PART, describer
from robot_vision.models.model_file import Part
from robot_vision.training.cutouts import Cutout, map_cutouts
from robot_vision.training.datasets import open_dataset
from robot_vision.training.groups import FINGERPRINTS, group_sources, number_sources, splittable
from robot_vision.training.job import Job
from robot_vision.training.metrics import class_figures
from robot_vision.training.recipes import DEFAULT_CLASSIFIER
from robot_vision.training.svm_fit import Fit, fit_svm

MIN_PICTURES = 2


@dataclass(frozen=True)
class Examples:
    """One row for each cut-out, and extra rows that only teach, such as disturbed copies."""

    features: np.ndarray
    labels: np.ndarray  # names
    sources: np.ndarray  # numbers: the same within a run, or for pieces of one photo
    fingerprints: np.ndarray
    is_extra: np.ndarray

    @classmethod
    def of(cls, cutouts: Iterable[Cutout[np.ndarray]]) -> "Examples":
        """A result is one vector, or several: the cut-out's own and then its copies'."""
        rows = [(cutout, vector, n > 0) for cutout in cutouts for n, vector in enumerate(np.atleast_2d(cutout.result))]
        owners, features, is_extra = zip(*rows, strict=True)
        labels, fingerprints = np.array([c.label for c in owners]), np.array([c.fingerprint for c in owners])
        sources = number_sources(cutout.picture for cutout in owners)
        return cls(np.array(features), labels, sources, fingerprints, np.array(is_extra))

    @property
    def groups(self) -> np.ndarray:
        return group_sources(self.sources, self.fingerprints)

    def joined(self, more: "Examples") -> "Examples":
        more = replace(more, sources=more.sources + self.sources.max() + 1)
        return Examples(*(np.concatenate([ours, vars(more)[name]]) for name, ours in vars(self).items()))


@dataclass(frozen=True)
class CropRecipe:
    features: str  # a key of models.classifier.FEATURES
    parameters: Mapping[str, Any] = field(default_factory=dict)  # for that function, as JSON values
    fit: Callable[..., Fit] = fit_svm  # usually `fit_svm` with some of its options set

    def __call__(self, job: Job) -> dict[str, Part]:
        parameters = dict(self.parameters)
        if job.gamma_correction is not None:
            parameters["gamma_correction"] = job.gamma_correction
        describe = describer(self.features, parameters)
        cutouts = map_cutouts(lambda pixels, _: describe(pixels), job.dataset, job.seed, job.progress)
        examples = Examples.of(cutouts)
        return {PART: fit_part(job, examples, self.fit, self.features, parameters)}


IHOG_SVM = CropRecipe("hog", {"median": True})
HOG_SVM = CropRecipe("hog", {"median": False}, partial(fit_svm, kernels=("linear",)))


def fit_part(
    job: Job, examples: Examples, fit: Callable[..., Fit], features: str, parameters: Mapping[str, Any]
) -> Part:
    return part_and_fit(job, examples, fit, features, parameters)[0]


def part_and_fit(
    job: Job, examples: Examples, fit: Callable[..., Fit], features: str, parameters: Mapping[str, Any]
) -> tuple[Part, Fit]:
    counts = Counter(sorted(examples.labels[~examples.is_extra].tolist()))
    _check_counts(counts, job.dataset.path)
    names, labels = np.unique(examples.labels, return_inverse=True)
    classes = tuple(names.tolist())
    groups, lumped = splittable(examples.groups, labels, examples.is_extra)
    chosen = {"kernels": (job.kernel,)} if job.kernel else {}
    (fitted,) = (
        fit(examples.features, labels, groups, judged=~examples.is_extra, seed=job.seed, **chosen)
        for _ in job.progress([None], "Cross-validating and fitting", 1)
    )
    rows = fitted.held_out_rows
    provenance = {
        "pictures": dict(counts),
        "groups": len(np.unique(groups)),
        "seed": job.seed,
        "kernel": fitted.kernel,
        "c": fitted.c,
        "cross_validation": class_figures(classes, labels[rows], fitted.held_out.argmax(axis=1), groups[rows]),
        "warnings": [_lumped_warning([classes[label] for label in lumped])] if lumped else [],
    }
    arrays = {**fitted.svm.to_arrays(), FINGERPRINTS: np.unique(examples.fingerprints, axis=0)}
    options = {"features": features, "parameters": dict(parameters)}
    return Part(job.recipe, classes, arrays, options, provenance), fitted


def train_bundled(data: Path) -> Part:
    from robot_vision.training.fisher_recipe import train

    job = Job(open_dataset(data / "crops" / "train"), DEFAULT_CLASSIFIER)
    return train(job, scenery=open_dataset(data / "photos" / "train"))[PART]


def _check_counts(counts: Counter[str], source: Path) -> None:
    if len(counts) < 2:
        raise InputError(f"{source} has only the class {', '.join(counts)}: give a second one, or use --add")
    if few := [label for label, count in counts.items() if count < MIN_PICTURES]:
        raise InputError(f"{source}: a class needs at least {MIN_PICTURES} readable pictures; see {', '.join(few)}")


def _lumped_warning(classes: list[str]) -> str:
    shown = ", ".join(classes[:6]) + (f" and {len(classes) - 6} more" if len(classes) > 6 else "")
    return f"nearly all pictures of {shown} come from one run or source, so cross-validation flatters them"
