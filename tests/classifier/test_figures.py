from pathlib import Path

import cv2
import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from robot_vision.training.datasets import Picture
from robot_vision.training.groups import fingerprint, group_pictures, splittable
from robot_vision.training.metrics import average_precision, class_figures, precision_recall
from tests.classifier.shapes import draw


def test_figures_agree_with_scikit_learn():
    truth, said = np.random.default_rng(0).integers(0, 3, (2, 200))
    figures = class_figures("abc", truth, said, np.arange(200) // 3)
    for name, expected in zip(
        ("precision", "recall", "f1"), precision_recall_fscore_support(truth, said), strict=False
    ):
        for row, value in zip(figures["classes"].values(), expected, strict=True):
            assert row[name] == pytest.approx(value, abs=1e-4)
            assert row[f"{name}_interval"][0] < value < row[f"{name}_interval"][1]


def test_intervals_widen_for_few_pictures_and_for_groups_that_fail_together():
    perfect = np.zeros(8, int)
    assert class_figures("a", perfect, perfect, np.arange(8))["accuracy_interval"] == pytest.approx(
        [0.676, 1], abs=1e-3
    )
    truth, said = np.zeros(200, int), (np.arange(200) < 40).astype(int)
    apart, together = (class_figures("ab", truth, said, np.arange(200) // n)["accuracy_interval"] for n in (1, 20))
    assert np.ptp(together) > 3 * np.ptp(apart)


def test_average_precision_counts_what_was_never_found():
    curve = precision_recall(np.array([0.7, 0.9, 0.8]), np.array([True, True, False]), wanted=4)
    assert average_precision(*curve) == pytest.approx((1 + 2 / 3) / 4)


def test_groups_join_runs_pieces_and_near_duplicates_only():
    names = ["img-1", "img-2", "copy", "DSC_0412-1", "DSC_0412-b2", "DSC_0413-1", "x", "y"]
    pictures = [Picture(Path(f"{name}.jpg"), run="monday" if name in "xy" else None) for name in names]
    pixels = [draw("ring", seed) for seed in range(8)]
    pixels[2] = cv2.imdecode(cv2.imencode(".jpg", cv2.resize(pixels[0], (150, 100)) // 4 * 3)[1], cv2.IMREAD_COLOR)
    assert group_pictures(pictures, np.array([*map(fingerprint, pixels)])).tolist() == [0, 1, 0, 2, 2, 3, 4, 4]


def test_a_class_from_one_run_is_cut_into_stretches():
    groups, lumped = splittable(np.r_[np.zeros(10, int), 1, 2], np.r_[np.zeros(10, int), 1, 1])
    assert (groups.tolist(), lumped) == ([3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 1, 2], [0])
