"""Measuring the classifier on cut-outs."""

from collections.abc import Sequence

import numpy as np

from robot_vision.errors import InputError
from robot_vision.models.classifier import PART, Classifier
from robot_vision.models.model_file import Model
from robot_vision.training.cutouts import BACKGROUNDS_A_PICTURE, map_cutouts
from robot_vision.training.datasets import BACKGROUND, Dataset
from robot_vision.training.evaluation.outcome import MOST_MISTAKES, Outcome, Verdict, overlap_with_training
from robot_vision.training.groups import group_pictures, splittable
from robot_vision.training.job import Progress
from robot_vision.training.metrics import average_precision, class_figures, precision_recall
from robot_vision.training.noise import with_noise


def measure_classifier(
    model: Model, dataset: Dataset, among: Sequence[str], noisy: bool, progress: Progress
) -> Outcome:
    """With `among`, the classifier chooses only among those classes."""
    classifier = Classifier.of(model)
    choices = [label for label in classifier.classes if not among or label in among]
    if not set(choices) & set(dataset.classes):
        raise InputError(
            f"{dataset.path} has {', '.join(dataset.classes)}, and the classifier knows none of them: "
            f"it knows {', '.join(classifier.classes)}"
        )

    def describe(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return classifier.describe(with_noise(pixels, rng) if noisy else pixels)

    backgrounds = BACKGROUNDS_A_PICTURE if BACKGROUND in choices else 0
    rows = list(map_cutouts(describe, dataset, progress=progress, backgrounds=backgrounds))
    strangers = sorted({row.label for row in rows} - set(choices))
    classes = choices + strangers
    columns = [classifier.classes.index(label) for label in choices]
    scores = classifier.probabilities([row.result for row in rows])[:, columns].astype(float)
    scores /= scores.sum(axis=1, keepdims=True) + 1e-300
    truth, said = np.array([classes.index(row.label) for row in rows]), scores.argmax(axis=1)
    fingerprints = np.array([row.fingerprint for row in rows])
    groups, _ = splittable(group_pictures([row.picture for row in rows], fingerprints), truth)

    figures = class_figures(classes, truth, said, groups)
    curves = {
        label: precision_recall(scores[:, index], truth == index, int((truth == index).sum()))
        for index, label in enumerate(choices)
        if index in truth
    }
    for label, of_class in figures["classes"].items():
        of_class["average_precision"] = round(average_precision(*curves[label]), 4) if label in curves else None
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (truth, said), 1)
    shown = [classes.index(label) for label in figures["classes"]]
    figures["confusion"] = confusion[np.ix_(shown, shown)].tolist()
    figures["recipe"] = model.parts[PART].recipe
    one_of_each = list({row.picture.path: index for index, row in enumerate(rows)}.values())
    figures["overlap"], warnings = overlap_with_training(model.parts[PART], PART, fingerprints[one_of_each])
    if strangers:
        warnings.append(f"the classifier does not know {', '.join(strangers)}, which count as wrong; see --classes")

    confidences = scores.max(axis=1)
    worst = sorted(np.flatnonzero(truth != said), key=lambda index: -confidences[index])[:MOST_MISTAKES]
    mistakes = [
        Verdict(rows[i].picture.path, rows[i].box, rows[i].label, classes[said[i]], confidences[i]) for i in worst
    ]
    return Outcome(figures, curves, mistakes, warnings)
