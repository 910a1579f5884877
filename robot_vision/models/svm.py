"""Scoring support vector machines from plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

_FEW_ROWS = 4


def _product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """BLAS copies the whole matrix before it multiplies several rows at once, which a few rows do not repay."""
    return (rows[:, None] @ matrix)[:, 0] if len(rows) <= _FEW_ROWS else rows @ matrix


@dataclass(frozen=True)
class Svm:
    """Several linear or RBF machines that share their inputs: features -> projection -> kernel -> one score each."""

    weights: np.ndarray  # (support vectors, or inputs when linear) x machines
    bias: np.ndarray
    projection: np.ndarray | None = None  # features x inputs, to make the kernel cheap
    support: np.ndarray | None = None  # support vectors x inputs, scaled so that the kernel is exp(-|x - s|^2)
    calibration: np.ndarray | None = None  # (machines + 1) x classes: a softmax's weights, then its offsets
    scale: np.ndarray | None = None  # multiplies the inputs: the square root of the RBF's gamma

    def scores(self, features: np.ndarray) -> np.ndarray:
        """One row of signed margins for each row of features."""
        return self.mapped(features) @ self.weights + self.bias

    def mapped(self, features: np.ndarray) -> np.ndarray:
        """The features in the space where the machines are linear."""
        inputs = features if self.projection is None else _product(features, self.projection)
        if self.scale is not None:
            inputs = inputs * self.scale
        if self.support is None:
            return inputs
        exponent = _product(2 * inputs, self.support.T)
        exponent -= self._support_norms
        exponent -= np.einsum("ij,ij->i", inputs, inputs)[:, None]
        return np.exp(exponent, out=exponent)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = scores if self.calibration is None else scores @ self.calibration[:-1] + self.calibration[-1]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    @cached_property
    def _support_norms(self) -> np.ndarray:
        assert self.support is not None
        return np.einsum("ij,ij->i", self.support, self.support)

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        arrays = {prefix + field.name: getattr(self, field.name) for field in fields(self)}
        return {name: array for name, array in arrays.items() if array is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Self:
        """Arrays may be stored in a narrower type; scoring is always in float32."""
        names = [field.name for field in fields(cls) if prefix + field.name in arrays]
        return cls(**{name: np.asarray(arrays[prefix + name], np.float32) for name in names})
