import cv2
import numpy as np
import pytest

from robot_vision.viewer.focus import focus_score
from tests.viewer.samples import texture


def test_the_score_falls_with_every_step_of_blur():
    scores = [focus_score(cv2.GaussianBlur(texture(), (0, 0), sigma)) for sigma in (0.3, 0.6, 1, 2, 4)]
    assert (np.diff(scores) < 0).all()


def test_exposure_hardly_moves_it():
    assert focus_score(texture() // 2) == pytest.approx(focus_score(texture()), rel=0.02)


def test_the_noise_of_a_covered_lens_scores_low():
    noise = np.random.default_rng(0).integers(0, 3, (480, 640), np.uint8)
    assert focus_score(noise) < focus_score(texture()) / 2
