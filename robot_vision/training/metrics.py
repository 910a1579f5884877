"""Figures of merit, with 95% intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix

_DRAWS = 400
_Z = 1.96


def class_figures(classes: Sequence[str], truth: np.ndarray, said: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    """Accuracy, and each class's precision, recall and F1. A figure with nothing to count is None."""
    group_of = np.unique(groups, return_inverse=True)[1]
    group_count = group_of.max() + 1
    # Pictures of one group fail together, so whole groups are drawn. Row 0 is the data as it is.
    draws = np.random.default_rng(0).multinomial(group_count, np.full(group_count, 1 / group_count), _DRAWS + 1)
    draws[0] = 1

    def tally(labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return draws @ coo_matrix((weights.astype(float), (group_of, labels)), (group_count, len(classes))).tocsr()

    right, present, named = tally(truth, truth == said), tally(truth, truth >= 0), tally(said, said >= 0)
    per_class = {
        label: {
            "count": int(present[0, index]),
            **_share("precision", right[:, index], named[:, index]),
            **_share("recall", right[:, index], present[:, index]),
            **_share("f1", right[:, index], (named[:, index] + present[:, index]) / 2),
        }
        for index, label in enumerate(classes)
        if present[0, index] or named[0, index]
    }
    return {"count": len(truth), **_share("accuracy", right.sum(axis=1), present.sum(axis=1)), "classes": per_class}


def _share(name: str, part: np.ndarray, whole: np.ndarray) -> dict[str, Any]:
    """The wider of the bootstrap's interval and Wilson's: the bootstrap alone calls 8 of 8 a certainty."""
    if not whole[0]:
        return {name: None, f"{name}_interval": None}
    shares, count = part[whole > 0] / whole[whole > 0], whole[0]
    middle = (shares[0] + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    half = _Z * np.sqrt(shares[0] * (1 - shares[0]) / count + (_Z / (2 * count)) ** 2) / (1 + _Z**2 / count)
    low, high = np.percentile(shares, (2.5, 97.5))
    interval = [min(low, middle - half), max(high, middle + half)]
    return {name: round(float(shares[0]), 4), f"{name}_interval": [round(abs(float(end)), 4) for end in interval]}


def precision_recall(confidences: np.ndarray, right: np.ndarray, wanted: int) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall as the threshold falls. Among equal confidences the mistakes count first."""
    found = np.cumsum(right[np.lexsort((right, -confidences))])
    return found / np.arange(1, len(found) + 1), found / wanted


def average_precision(precision: np.ndarray, recall: np.ndarray) -> float:
    """The area under the curve's upper envelope, as in Pascal VOC since 2010."""
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ np.diff(recall, prepend=0))
