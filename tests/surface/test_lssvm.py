import numpy as np
from sklearn.datasets import make_circles
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import check_estimator

from robot_vision.training.lssvm import LSSVC


def test_keeps_scikit_learns_contract():
    check_estimator(LSSVC(), on_skip=None)


def test_solves_the_published_system():
    rows, labels = make_circles(60, noise=0.05, factor=0.4, random_state=0)
    sides = labels * 2.0 - 1
    omega = np.outer(sides, sides) * rbf_kernel(rows, gamma=2) + np.eye(60) / 5
    bias, *alphas = np.linalg.solve(np.block([[0, sides], [sides[:, None], omega]]), np.r_[0, np.ones(60)])
    machine = LSSVC(C=5, gamma=2).fit(rows, labels)
    np.testing.assert_allclose(machine.dual_coef_[:, 0], alphas * sides, atol=1e-9)
    np.testing.assert_allclose(machine.intercept_, bias)
    assert machine.score(*make_circles(100, noise=0.05, factor=0.4, random_state=1)) == 1
