import numpy as np
import pandas as pd
import pytest

from skoutlierprob import DiagnosticModel


def draw_cohort(n, seed=0, n_genes=300, classes=("normal", "tumour")):
    """Logs from one fixed source, in which each class is raised in 15 genes of its own."""
    source = np.random.default_rng(99)
    levels = source.normal(8, 2, n_genes)
    loadings = source.normal(0, 0.15, (3, n_genes))
    rng = np.random.default_rng(seed)
    X = levels + rng.normal(size=(n, 3)) @ loadings + rng.normal(0, 0.4, (n, n_genes))
    labels = np.arange(n) % len(classes)
    for label in range(len(classes)):
        X[labels == label, 15 * label : 15 * label + 15] += 2.5
    names = [f"patient{seed}x{row}" for row in range(n)]
    genes = [f"g{column}" for column in range(n_genes)]
    return pd.DataFrame(X, names, genes), pd.Series(np.array(classes)[labels], names)


@pytest.fixture(scope="session")
def draw():
    return draw_cohort


@pytest.fixture(scope="session")
def model():
    """A fitted model, which no test may change."""
    return DiagnosticModel(n_genes=20, random_state=0).fit(*draw_cohort(60))
