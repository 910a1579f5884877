import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PyEMD import EMD
from scipy.ndimage import gaussian_filter1d

from robot_vision.features.emd import SIFTS, decompose

TIME = np.arange(2000.0)
MIDDLE = slice(300, -300)  # packages differ in how they extend a signal's ends


@pytest.mark.parametrize("fine", [np.sin(TIME / 3), (1 + TIME / 4000) * np.sin(TIME / 4 + TIME**2 / 30_000)])
def test_finds_known_modes(fine):
    coarse, trend = 2 * np.sin(TIME / 35), TIME / 1000
    parts = decompose(fine + coarse + trend)
    np.testing.assert_allclose(parts[0, MIDDLE], fine[MIDDLE], atol=0.02)
    np.testing.assert_allclose(parts[1, MIDDLE], coarse[MIDDLE], atol=0.1)
    np.testing.assert_allclose(parts[2:].sum(axis=0)[MIDDLE], trend[MIDDLE], atol=0.1)


def test_sifts_as_pyemd_does():
    signal = gaussian_filter1d(np.random.default_rng(0).normal(size=len(TIME)), 0.7)
    theirs = EMD(FIXE=SIFTS).emd(signal, max_imf=3)
    np.testing.assert_allclose(decompose(signal)[:3, MIDDLE], theirs[:3, MIDDLE], atol=1e-4)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=80))
def test_the_parts_add_up_even_for_short_or_flat_signals(levels):
    np.testing.assert_allclose(decompose(np.array(levels, float)).sum(axis=0), levels, atol=1e-8)
