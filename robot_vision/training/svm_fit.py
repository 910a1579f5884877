"""Fitting an `Svm`: one machine a class, C and kernel by grouped cross-validation, calibrated probabilities."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn import config_context
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from robot_vision.frames.images import map_ahead
from robot_vision.models.svm import Svm
from robot_vision.training.sampling import sample_rows

Kernel = Literal["linear", "rbf"]
# (kernel matrix, rows x machines of +1 and -1, C) -> (rows x machines of coefficients, a bias for each machine)
Solver = Callable[[np.ndarray, np.ndarray, float], tuple[np.ndarray, np.ndarray]]

FOLDS = 5
# A kernel matrix grows with the square of its rows. These bounds keep time and memory linear in the data set.
SEARCH_ROWS = 3000
WORKING_ROWS = 7000
MINING_ROUNDS = 3
_BATCH_ROWS = 1024


@dataclass(frozen=True)
class Fit:
    """With two classes there is one machine, and its positive side is class 1."""

    svm: Svm
    kernel: Kernel
    c: float
    support_rows: np.ndarray  # the rows that the weights rest on
    held_out_rows: np.ndarray  # the rows that cross-validation scored,
    held_out: np.ndarray  # and their class probabilities from machines that had not seen their group


def solve_c_svm(gram: np.ndarray, targets: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    gram = np.ascontiguousarray(gram, np.float64)
    coefficients, bias = np.zeros(targets.shape), np.zeros(targets.shape[1])
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for machine, sides in enumerate(targets.T):
            if sides.min() == sides.max():  # a rare class can be missing from a fold
                bias[machine] = sides[0]
                continue
            svc = SVC(C=c, kernel="precomputed", tol=0.01).fit(gram, sides)
            coefficients[svc.support_, machine], bias[machine] = svc.dual_coef_[0], svc.intercept_[0]
    return coefficients, bias


def fit_svm(
    features: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    kernels: Sequence[Kernel] = ("linear", "rbf"),
    cs: Sequence[float] = (0.3, 3.0, 30.0),
    gammas: Sequence[float] = (1.0,),
    standardise: bool = False,
    mixing: bool = False,
    solve: Solver = solve_c_svm,
    judged: np.ndarray | None = None,
    search_rows: int = SEARCH_ROWS,
    seed: int = 0,
) -> Fit:
    """Labels count from 0, and rows of one group never meet across a fold.

    `cs` and `gammas` are relative to the features' total variance, so the same values suit any features.
    `standardise` gives every column the same weight, for features in mixed units.
    `judged` marks the rows that are like real input; the others teach, but are not scored.
    """
    features, labels = np.asarray(features), np.asarray(labels, np.intp)
    groups = np.arange(len(labels)) if groups is None else np.asarray(groups)
    rng = np.random.default_rng(seed)
    class_count = int(labels.max()) + 1
    targets = np.where(labels[:, None] == np.arange(class_count), 1.0, -1.0)[:, int(class_count == 2) :]
    rows = sample_rows(labels, search_rows, rng)
    space = _Space.of(features[rows], standardise)
    folds = _folds(labels[rows], groups[rows], seed)
    products = space.products(features[rows])
    scored = np.arange(len(rows)) if judged is None else np.flatnonzero(judged[rows])

    trials = []
    for kernel in kernels:
        for gamma in gammas if kernel == "rbf" else (1.0,):
            gram = _kernel_matrix(products, kernel, gamma)
            for c in cs:
                scores = _held_out_scores(gram, targets[rows], folds, c, solve)[scored]
                calibration, loss = calibrate(scores, labels[rows[scored]], class_count, mixing)
                trials.append((loss, kernel, gamma, c, scores, calibration))
    _, kernel, gamma, c, scores, calibration = min(trials, key=lambda trial: trial[0])

    def fit_rows(chosen: np.ndarray) -> tuple[Svm, np.ndarray]:
        gram = _kernel_matrix(
            products if len(chosen) == len(labels) == len(rows) else space.products(features[chosen]), kernel, gamma
        )
        coefficients, bias = solve(gram, targets[chosen], c)
        used = coefficients.any(axis=1)
        return space.svm(features[chosen[used]], coefficients[used], bias, kernel, gamma), chosen[used]

    fits_whole = len(labels) <= WORKING_ROWS
    svm, support = fit_rows(np.arange(len(labels)) if fits_whole else rows)
    for _ in range(0 if fits_whole else MINING_ROUNDS):
        inside = np.setdiff1d(_inside_margin(svm, features, targets), support)
        room = WORKING_ROWS - len(support)
        if not len(inside) or room < WORKING_ROWS // 10:
            break
        svm, support = fit_rows(np.union1d(support, rng.permutation(inside)[:room]))
    svm = replace(svm, calibration=calibration)
    return Fit(svm, kernel, c, support, rows[scored], svm.probabilities(scores))


def calibrate(
    scores: np.ndarray, labels: np.ndarray, class_count: int, mixing: bool = False
) -> tuple[np.ndarray, float]:
    """Platt scaling for many classes: one slope, and an offset a class. Returns `Svm.calibration` and its log loss.

    With `mixing`, each class may also lean a little on the other classes' machines.
    """
    machines = scores.shape[1]
    spread = np.eye(class_count) if machines == class_count else np.array([[-0.5, 0.5]])
    plain = np.vstack([spread, np.zeros(class_count)])
    inputs = np.hstack([scores, np.ones((len(scores), 1))])
    first_free = 0 if mixing and machines > 1 else machines  # the row from which the matrix may differ from `plain`
    # As in Platt's method, the targets stop short of certainty, so that a few separable pictures do not claim it.
    doubt = 1 / (len(labels) + 2)
    wanted = np.eye(class_count)[labels] * (1 - doubt) + doubt / class_count

    def matrix(values: np.ndarray) -> np.ndarray:
        result = values[0] * plain
        result[first_free:] += values[1:].reshape(-1, class_count)
        return result

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logs, free = log_softmax(inputs @ matrix(values), axis=1), values[1:]
        pull = inputs.T @ (np.exp(logs) - wanted)
        return -(wanted * logs).sum() + free @ free, np.r_[(pull * plain).sum(), pull[first_free:].ravel() + 2 * free]

    start = np.r_[2.0, np.zeros(plain[first_free:].size)]
    bounds = [(0.1, None)] + [(None, None)] * (len(start) - 1)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return matrix(best.x).astype(np.float32), float(best.fun) / len(labels)


@dataclass(frozen=True)
class _Space:
    """Features centred and scaled to a total variance of one."""

    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, standardise: bool) -> "_Space":
        features = features.astype(np.float32, copy=False)
        variance = features.var(axis=0)
        spread = variance * len(variance) if standardise else variance.sum(keepdims=True)
        return cls(features.mean(axis=0), np.where(spread > 1e-12, spread, np.float32(1)) ** -0.5)

    def products(self, features: np.ndarray) -> np.ndarray:
        inputs = np.subtract(features, self.mean, dtype=np.float32)
        inputs *= self.scale
        return inputs @ inputs.T

    def svm(self, support: np.ndarray, coefficients: np.ndarray, bias: np.ndarray, kernel: Kernel, gamma: float) -> Svm:
        support, coefficients, bias = (array.astype(np.float32) for array in (support, coefficients, bias))
        if kernel == "linear":
            weights = ((support - self.mean) * self.scale**2).T @ coefficients
            return Svm(weights, bias - self.mean @ weights)
        scale = self.scale * np.float32(gamma**0.5)
        return Svm(coefficients, bias, support=support * scale, scale=scale)


def _kernel_matrix(products: np.ndarray, kernel: Kernel, gamma: float) -> np.ndarray:
    if kernel == "linear":
        return products
    norms = products.diagonal()
    gram = 2 * products
    gram -= norms
    gram -= norms[:, None]
    gram *= gamma
    return np.exp(gram, out=gram)


def _folds(labels: np.ndarray, groups: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    count = min(FOLDS, len(np.unique(groups)), int(np.bincount(labels).max()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        folds = StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(labels, labels, groups)
        return [(train, test) for train, test in folds if len(train) and len(test)]


def _held_out_scores(
    gram: np.ndarray, targets: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]], c: float, solve: Solver
) -> np.ndarray:
    def score(fold: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        train, test = fold
        coefficients, bias = solve(gram[train][:, train], targets[train], c)
        return gram[test][:, train] @ coefficients + bias

    scores = np.zeros(targets.shape)
    for (_, test), fold_scores in zip(folds, map_ahead(score, folds), strict=True):
        scores[test] = fold_scores
    return scores


def _inside_margin(svm: Svm, features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    batches = (features[start : start + _BATCH_ROWS] for start in range(0, len(features), _BATCH_ROWS))
    scores = np.vstack(list(map_ahead(svm.scores, batches)))
    return np.flatnonzero((scores * targets).min(axis=1) < 0.99)
