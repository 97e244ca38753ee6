import numpy as np
import pytest
from numpy.testing import assert_array_equal

from skoutlierprob.datasets import make_expression_outliers


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_papers_sizes(n_classes):
    X, y, is_outlier = make_expression_outliers(n_classes, random_state=0)
    assert X.shape == (55 * n_classes, 1000)
    assert_array_equal(np.bincount(y[is_outlier]), [5] * n_classes)
    assert_array_equal(make_expression_outliers(n_classes, as_frame=True, random_state=0)[0], X)


def test_how_many_genes_change():
    X, _, _ = make_expression_outliers(noise=0, random_state=0)
    regular, outlier, other_regular, other_outlier = X[[0, 50, 55, 105]]
    assert (regular != other_regular).sum() == 100
    assert (regular != outlier).sum() == (other_regular != other_outlier).sum() == 50


def test_too_few_genes():
    with pytest.raises(ValueError, match="n_genes is 20"):
        make_expression_outliers(n_genes=20)
