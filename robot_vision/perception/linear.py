"""Linear algebra inside kernels."""

import numpy as np
from numba import njit


@njit(cache=True, fastmath=True)
def solve(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """For a small positive-definite system. Numba's own solver would load SciPy, which slows every start."""
    for pivot in range(len(vector)):
        for row in range(len(vector)):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                vector[row] -= factor * vector[pivot]
                for column in range(len(vector)):
                    matrix[row, column] -= factor * matrix[pivot, column]
    return vector / np.diag(matrix)
