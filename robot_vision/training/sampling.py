"""Taking a bounded, even sample."""

import numpy as np


def sample_rows(labels: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """At most `count` rows in order, taken from the classes in turn so that rare ones stay whole."""
    order = rng.permutation(len(labels))
    turn = np.empty(len(labels), np.intp)
    for label in np.unique(labels):
        mine = labels[order] == label
        turn[mine] = np.arange(mine.sum())
    return np.sort(order[np.argsort(turn, kind="stable")[:count]])
