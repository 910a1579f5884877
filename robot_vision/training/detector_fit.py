"""SVMs for the detector, which has far more examples than an exact kernel machine could hold or score in time.

The kernel is spanned by a fixed number of centres, and the squared hinge loss is minimised by Newton's method. Given a
`prior` machine, a fit changes it as little as the new examples allow, which is how pictures are added to a model.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from robot_vision.models.detector import Finder
from robot_vision.models.svm import Svm
from robot_vision.training.svm_fit import calibrate, sample_rows

_NEWTON_STEPS = 8
_FOLDS = 3
_SPACE_ROWS = 6000
_BATCH_ROWS = 4096
_PRIOR_STIFFNESS = 30  # how much more firmly a linear machine is held to its prior than to zero
_ANCHOR_WEIGHT = 3  # each of a prior's centres keeps its score as firmly as this many examples would make it


class TooFewExamples(Exception):
    """A class cannot be learned from these photos."""


@dataclass(frozen=True)
class KernelSize:
    inputs: int
    centres: int
    gamma: float = 1.0  # relative to the inputs' total variance
    penalty: float = 0.3
    whitening: float = 0.25  # 0 keeps the principal components' spreads; 0.5 evens them out


def fit_linear(features: np.ndarray, wanted: np.ndarray, penalty: float, prior: Svm | None = None) -> Svm:
    """`wanted` is true for examples of the thing. Both sides weigh the same, however few one has."""
    _need_both_sides(wanted)
    size = features.shape[1]
    start = np.r_[prior.weights[:, 0], prior.bias] if prior else np.zeros(size + 1)
    stiffness = np.eye(size) * penalty * (_PRIOR_STIFFNESS if prior else 1)
    weights = np.where(wanted, 0.5 / wanted.mean(), 0.5 / (1 - wanted.mean()))
    return _machine(_minimise(features, wanted, weights, stiffness, start))


def _ridge(features: np.ndarray, targets: np.ndarray, penalty: float) -> Svm:
    """Least squares. The penalty is relative to the features' total variance."""
    if not len(features):
        raise TooFewExamples("nothing like its boxes was found")
    mean, target_mean = features.mean(axis=0), targets.mean(axis=0)
    centred = features - mean
    gram = (centred.T @ centred).astype(float)
    gram[np.diag_indices_from(gram)] += penalty * np.trace(gram) + 1e-3
    weights = solve(gram, centred.T @ (targets - target_mean).astype(np.float32), assume_a="pos")
    return Svm(weights.astype(np.float32), (target_mean - mean @ weights).astype(np.float32))


def fit_shaper(features: np.ndarray, targets: np.ndarray, penalty: float, prior: Finder | None) -> Svm:
    """Ridge regression; or a change to the prior's shaper that is nil on the things that its checker knows."""
    if prior is None or not len(features):
        return _ridge(features, targets, penalty)
    old, checker = prior.shaper, prior.checker
    assert checker.projection is not None and checker.scale is not None and checker.support is not None
    to_inputs = checker.projection * checker.scale
    known = checker.support[replace(checker, projection=None, scale=None).scores(checker.support)[:, 0] > 0]
    known = np.repeat(known, max(1, len(features) // max(1, len(known))), axis=0)
    misses = np.vstack([targets - old.scores(features), np.zeros((len(known), targets.shape[1]))])
    change = _ridge(np.vstack([features @ to_inputs, known]), misses, penalty)
    return Svm(old.weights + to_inputs @ change.weights, old.bias + change.bias)


def fit_kernel(
    features: np.ndarray,
    wanted: np.ndarray,
    size: KernelSize,
    rng: np.random.Generator,
    prior: Svm | None = None,
    groups: np.ndarray | None = None,
    natural: np.ndarray | slice = slice(None),
) -> Svm:
    """An RBF machine. With `groups`, it is calibrated on scores from machines that had not seen each group.

    Only the `natural` rows count there: those that a scan came upon, not those made from the labels.
    """
    _need_both_sides(wanted)
    sample = sample_rows(wanted, min(_SPACE_ROWS, 3 * int(wanted.sum()) + size.inputs), rng)
    space = prior or _input_space(features[sample].astype(np.float32), size)
    inputs = _in_batches(replace(space, support=None), features)
    old = np.empty((0, inputs.shape[1]), np.float32) if prior is None or prior.support is None else prior.support
    count = size.centres // (8 if prior else 2)
    hard = ~wanted
    if hard.sum() > _SPACE_ROWS:  # centres are wasted on what a straight line already rejects
        margins = fit_linear(inputs, wanted, 1.0).scores(inputs)[:, 0]
        hard &= margins >= np.sort(margins[hard])[-_SPACE_ROWS]
    support = np.vstack([old, *(_centres(inputs[side], count, rng) for side in (wanted, hard))])
    kernel = Svm(np.empty(0), np.empty(0), support=support)
    mapped, gram = _in_batches(kernel, inputs), kernel.mapped(support).astype(float)
    stiffness = (
        size.penalty * (gram + 0.003 * np.eye(len(gram))) + _ANCHOR_WEIGHT * gram[: len(old)].T @ gram[: len(old)]
    )
    start = (
        np.r_[prior.weights[:, 0], np.zeros(len(support) - len(old)), prior.bias] if prior else np.zeros(len(gram) + 1)
    )
    weights = np.ones(len(wanted))
    fitted = _machine(_minimise(mapped, wanted, weights, stiffness, start))
    calibration = space.calibration
    if groups is not None and prior is None:
        held_out = fitted.scores(mapped)
        folds = rng.permutation(groups.max() + 1)[groups] % _FOLDS
        for rest in (folds != fold for fold in range(_FOLDS)):
            if wanted[rest].any() and not wanted[rest].all():
                machine = _machine(_minimise(mapped, wanted, weights * rest, stiffness, start))
                held_out[~rest] = machine.scores(mapped[~rest])
        calibration = calibrate(held_out[natural], wanted[natural].astype(np.intp), 2)[0]
    return replace(space, weights=fitted.weights, bias=fitted.bias, support=support, calibration=calibration)


def _need_both_sides(wanted: np.ndarray) -> None:
    if not wanted.any():
        raise TooFewExamples("nothing like its boxes was found")
    if wanted.all():
        raise TooFewExamples("no photo shows background round it")


def _input_space(features: np.ndarray, size: KernelSize) -> Svm:
    """Principal components, rounded to the eight bits in which they are stored."""
    centred = features - features.mean(axis=0)
    _, spreads, components = randomized_svd(centred, min(size.inputs, *centred.shape), n_iter=3, random_state=0)
    steps = abs(components).max(axis=1) / 127
    variances = spreads**2 / len(features) + 1e-6
    scale = variances**-size.whitening
    scale *= np.sqrt(size.gamma / 2 / (variances * scale**2).sum())
    projection = np.ascontiguousarray(np.round(components.T / steps), np.float32)
    return Svm(np.empty(0), np.empty(0), projection, scale=(scale * steps).astype(np.float32))


def _centres(inputs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    inputs = rng.permutation(inputs)[:_SPACE_ROWS]
    if len(inputs) > count:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # repeated pictures give repeated centres
            inputs = KMeans(count, init=inputs[:count], max_iter=4).fit(inputs).cluster_centers_
    return inputs.astype(np.float16).astype(np.float32)


def _in_batches(svm: Svm, features: np.ndarray) -> np.ndarray:
    batches = np.array_split(features, len(features) // _BATCH_ROWS + 1)
    return np.vstack([svm.mapped(batch.astype(np.float32, copy=False)) for batch in batches])


def _minimise(
    features: np.ndarray, wanted: np.ndarray, weights: np.ndarray, stiffness: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Weights then bias, for the squared hinge loss plus (w - start)' stiffness (w - start)."""
    sides = np.where(wanted, 1.0, -1.0)
    hessian = np.pad(stiffness, (0, 1))
    hessian[-1, -1] = 1e3 if start.any() else 1e-3  # a prior's bias speaks for everything far from the new examples
    pull = hessian @ start
    solution, active = start, np.zeros(len(sides), bool)
    for _ in range(_NEWTON_STEPS):
        inside = (sides * (features @ solution[:-1].astype(np.float32) + solution[-1]) < 1) & (weights > 0)
        if (inside != active).sum() <= active.sum() // 200:
            break
        # Only the examples that crossed the margin change the sums.
        for sign, changed in ((1, inside & ~active), (-1, active & ~inside)):
            for rows in np.array_split(np.flatnonzero(changed), changed.sum() // _BATCH_ROWS + 1):
                roots = np.sqrt(weights[rows])
                block = np.column_stack([features[rows], np.ones(len(rows))]) * roots[:, None]
                hessian += sign * (block.T @ block)
                pull += sign * (roots * sides[rows]) @ block
        solution, active = np.linalg.solve(hessian, pull), inside
    return solution


def _machine(solution: np.ndarray) -> Svm:
    return Svm(solution[:-1, None].astype(np.float32), solution[-1:].astype(np.float32))
