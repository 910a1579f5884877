import numpy as np
import pytest

from robot_vision.models.svm import Svm
from robot_vision.training import svm_fit
from robot_vision.training.svm_fit import fit_svm


def blobs(count, classes, apart, seed):
    labels = np.arange(count) % classes
    return (np.random.default_rng(seed).normal(size=(count, 6)) + apart * np.eye(6)[labels] + 50).astype("f4"), labels


def probabilities(fit, features):
    svm = Svm.from_arrays(fit.svm.to_arrays())
    return svm.probabilities(svm.scores(features))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_confidence_matches_accuracy_on_new_data(kernel, classes):
    features, labels = blobs(4000, classes, 1.5, seed=1)
    found = probabilities(fit_svm(*blobs(400, classes, 1.5, seed=0), kernels=(kernel,)), features)
    accuracy = np.mean(found.argmax(axis=1) == labels)
    assert accuracy > 0.65
    assert found.max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)


def test_rbf_is_chosen_where_no_plane_separates():
    features = np.random.default_rng(0).normal(size=(200, 2))
    assert fit_svm(features, np.hypot(*features.T) > 1.1).kernel == "rbf"


def test_copies_in_one_group_do_not_flatter_the_figures():
    features, labels = (np.repeat(array, 4, axis=0) for array in blobs(60, 2, 0, seed=0))

    def accuracy(groups):
        return np.mean(fit_svm(features, labels, groups, gammas=(8,)).held_out.argmax(axis=1) == labels)

    assert accuracy(None) > 0.9
    assert accuracy(np.arange(240) // 4) < 0.7


def test_standardising_finds_a_signal_in_small_units():
    features, labels = blobs(200, 2, 4, seed=0)
    features[:, 2:] *= 1000
    assert np.mean(probabilities(fit_svm(features, labels, standardise=True), features).argmax(axis=1) == labels) > 0.95


def test_rows_past_the_search_limit_still_teach(monkeypatch):
    monkeypatch.setattr(svm_fit, "WORKING_ROWS", 600)
    features = np.random.default_rng(0).uniform(-1, 1, size=(2000, 2))
    labels = np.hypot(*features.T) > 0.8
    fit = fit_svm(features, labels, kernels=("rbf",), cs=(30,), search_rows=40)
    assert len(fit.held_out_rows) == 40
    assert np.mean(probabilities(fit, features).argmax(axis=1) == labels) > 0.99


def test_featureless_pictures_give_even_odds():
    fit = fit_svm(np.ones((10, 3)), np.arange(10) % 2)
    assert probabilities(fit, np.ones((1, 3), "f4")) == pytest.approx(0.5, abs=0.1)
