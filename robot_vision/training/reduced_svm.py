"""An RBF SVM small enough for every frame.

An exact SVM on a hundred thousand windows keeps tens of thousands of support vectors. Here their number is fixed, and
they are moved, together with the kernel's metric and the weights, down the gradient of the SVM's own losses: squared
hinge for the classes, and an insensitive loss for regressions.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from robot_vision.models.svm import Svm

FEATURE_STEP = 1 / 100  # features are kept as bytes
_BATCH = 512
_RATE = 0.009
_DROPOUT_SHARE = 0.88  # dropout widens every distance, so the last steps go without, or the regressions stay biased


@dataclass(frozen=True)
class Samples:
    features: np.ndarray  # uint8
    labels: np.ndarray  # -1 where only the regressions count
    values: np.ndarray  # NaN where one does not apply

    @staticmethod
    def of(features: np.ndarray, labels: np.ndarray, values: np.ndarray) -> "Samples":
        packed = np.minimum(features / FEATURE_STEP + 0.5, 255).astype(np.uint8)
        return Samples(packed, np.asarray(labels, np.int8), np.asarray(values, np.float32))

    @staticmethod
    def joined(parts: list["Samples"]) -> "Samples":
        return Samples(*(np.concatenate(arrays) for arrays in zip(*(vars(p).values() for p in parts), strict=True)))

    def unpacked(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.features[rows] * np.float32(FEATURE_STEP)


@dataclass(frozen=True)
class Size:
    inputs: int
    support: int
    epochs: int
    value_weights: tuple[float, ...] = ()
    dropout: float = 0.15  # features hidden at random, so that no one cue of the simulator's is relied on
    decay: float = 0.05


def _loss_gradient(scores: np.ndarray, labels: np.ndarray, values: np.ndarray, size: Size) -> np.ndarray:
    classes, rows = scores.shape[1] - values.shape[1], np.arange(len(scores))
    gradient = np.empty_like(scores)
    # The hinge turns linear for gross errors, which are mostly things that cannot be seen at all.
    short = np.clip(1 + scores[:, :classes] - scores[rows, labels, None], 0, 1.5) * (labels >= 0)[:, None]
    short[rows, labels] = 0
    short[rows, labels] = -short.sum(axis=1)
    gradient[:, :classes] = short
    miss = np.nan_to_num(scores[:, classes:] - values)
    gradient[:, classes:] = np.clip(miss * 12, -1, 1) * (abs(miss) > 0.003) * size.value_weights
    return gradient / len(scores)


def fit_reduced_svm(samples: Samples, classes: int, size: Size, fallback: int, seed: int = 0) -> Svm:
    """A place that resembles no support vector gets the class `fallback`."""
    rng, (count, length) = np.random.default_rng(seed), samples.features.shape
    some = samples.unpacked(rng.integers(count, size=4000))
    mean = some.mean(axis=0)
    projection = rng.standard_normal((length, size.inputs), np.float32)
    gain = np.float32(0.7 / np.sqrt(((some - mean) @ projection).var(axis=0).sum()))
    projection *= gain
    support = (some[: size.support] - mean) @ projection
    weights = np.zeros((size.support, classes + samples.values.shape[1]), np.float32)
    bias = np.zeros(weights.shape[1], np.float32)
    bias[fallback] = 1
    parameters, rates = (projection, support, weights), (0.12, 1.0, 2.0)
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in parameters]
    kept = (rng.random((8 * _BATCH, length), np.float32) > size.dropout) / np.float32(1 - size.dropout)
    steps = max(300, size.epochs * count // _BATCH)
    for step in range(1, steps + 1):
        rows, skip = rng.integers(count, size=_BATCH), rng.integers(7 * _BATCH)
        features = samples.unpacked(rows)
        features -= mean
        if step < _DROPOUT_SHARE * steps:
            features *= kept[skip : skip + _BATCH]
        inputs = features @ projection
        kernel = Svm(weights, bias, support=support).mapped(inputs)
        by_score = _loss_gradient(kernel @ weights + bias, samples.labels[rows], samples.values[rows], size)
        pull = by_score @ (2 * weights.T)
        pull *= kernel
        by_input = pull @ support - pull.sum(axis=1)[:, None] * inputs
        gradients = (features.T @ by_input, pull.T @ inputs - pull.sum(axis=0)[:, None] * support, kernel.T @ by_score)
        rate = _RATE * min(step / 100, 1) * (1 - step / steps) ** 1.3
        for array, gradient, (first, second), share in zip(parameters, gradients, moments, rates, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient - second)
            array *= np.float32(1 - rate * size.decay)
            array -= np.float32(rate * share) * first / (np.sqrt(second) + np.float32(1e-8))
    projection = projection.astype(np.float16).astype(np.float32)  # as it will be stored
    return Svm(weights, bias, projection, support + mean @ projection)


def calibrated(svm: Svm, held_out: Samples, classes: int) -> Svm:
    """Scale the margins so that the probabilities are right on samples that the fit has not seen."""
    known = np.flatnonzero(held_out.labels >= 0)
    scores, labels = svm.scores(held_out.unpacked(known))[:, :classes], held_out.labels[known]

    def surprise(gain: float) -> float:
        return -np.log(svm.probabilities(scores * gain)[np.arange(len(labels)), labels] + 1e-6).mean()

    gain = minimize_scalar(surprise, bounds=(0.5, 6), method="bounded").x
    return replace(svm, calibration=np.eye(classes + 1, classes, dtype=np.float32) * np.float32(gain))
