"""The least-squares SVM: equality constraints in place of margins, so that training is one linear system."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


def solve_ls_svm(gram: np.ndarray, targets: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Solve (K + I/C) a + b = y with sum(a) = 0. All the machines share one factorisation."""
    system = np.array(gram, np.float64)
    system.flat[:: len(system) + 1] += 1 / c
    factors = cho_factor(system.T, overwrite_a=True, check_finite=False)
    solved = cho_solve(factors, np.column_stack([np.ones(len(targets)), targets]), check_finite=False)
    bias = solved[:, 1:].sum(axis=0) / solved[:, 0].sum()
    return solved[:, 1:] - solved[:, :1] * bias, bias


class LSSVC(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier with the parameters of `SVC`: the RBF kernel is exp(-gamma |x - y|^2).

    Several classes get one machine each, against the rest. Every training row stays as a support vector.
    """

    def __init__(
        self, C: float = 1.0, kernel: Literal["rbf", "linear"] = "rbf", gamma: float | Literal["scale"] = "scale"
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.kernel not in ("rbf", "linear") or not self.C > 0 or not (self.gamma == "scale" or self.gamma > 0):
            raise ValueError("kernel must be 'rbf' or 'linear', C above 0, and gamma 'scale' or above 0")
        rows, names = validate_data(self, X, y, dtype=np.float64, copy=True)
        check_classification_targets(names)
        self.classes_ = np.unique(names)
        if len(self.classes_) < 2:
            raise ValueError("the labels hold only one class")
        self.support_vectors_ = rows
        self.gamma_ = 1 / (rows.shape[1] * rows.var() or 1) if self.gamma == "scale" else self.gamma
        targets = np.where(names[:, None] == self.classes_[int(len(self.classes_) == 2) :], 1.0, -1.0)
        self.dual_coef_, self.intercept_ = solve_ls_svm(self._kernel(rows), targets, self.C)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        scores = self._kernel(validate_data(self, X, reset=False)) @ self.dual_coef_ + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _kernel(self, rows: np.ndarray) -> np.ndarray:
        if self.kernel == "linear":
            return linear_kernel(rows, self.support_vectors_)
        return rbf_kernel(rows, self.support_vectors_, self.gamma_)
