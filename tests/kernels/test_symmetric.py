import numpy as np
import pytest
from numpy.testing import assert_allclose

from skoutlierprob._kernels.linalg.symmetric import leading_eigenpairs

SPECTRA = {
    "crowded": lambda n: np.linspace(1, 0.5, n),
    "repeated": lambda n: np.r_[2, 2, np.ones(n - 2)],
    "all equal": np.ones,
    "one gross axis": lambda n: np.r_[1e8, np.linspace(1, 0, n - 1)],
    "rank two": lambda n: np.r_[3, 1, np.zeros(n - 2)],
    "rank one": lambda n: np.r_[3, np.zeros(n - 1)],
    "zero": np.zeros,
}


@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize("size", [3, 31, 33, 150])
@pytest.mark.parametrize("rotated", [True, False])
def test_leading_eigenpairs_of_known_spectra(spectrum, size, rotated):
    expected = SPECTRA[spectrum](size)
    axes = np.linalg.qr(np.random.default_rng(size).normal(size=(size, size)))[0]
    matrix = axes * expected @ axes.T if rotated else np.diag(expected)
    values, vectors = leading_eigenpairs(matrix, 2)
    assert_allclose(values, expected[:2][expected[:2] > 0], rtol=1e-6)
    assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-10)
    assert_allclose(matrix @ vectors, vectors * values, atol=1e-9 + 1e-14 * expected[0])
