"""Cohorts without outliers, and ways to plant known ones in any cohort."""

import numpy as np

from skoutlierprob import Voom

CLEAN_KINDS = ("independent", "latent", "counts")
FAULTS = ("noise", "low_depth", "few_genes", "foreign", "cluster", "mixed", "swap")


def clean_cohort(kind, n_per_class, separation, rng, n_genes=1000, n_factors=5):
    """Two classes whose means differ in a tenth of the genes, by about `separation` noise SDs."""
    y = np.repeat([0, 1], n_per_class)
    shift = rng.normal(0, separation, n_genes) * (rng.random(n_genes) < 0.1)
    X = np.outer(y, shift)
    if kind == "counts":
        means = np.exp(rng.normal(4, 2, n_genes) + 0.4 * X + rng.normal(0, 0.3, (len(y), 1)))
        size = 1 / rng.uniform(0.05, 0.3, n_genes)
        return Voom().fit_transform(rng.negative_binomial(size, size / (size + means))), y
    if kind == "latent":
        X += rng.normal(size=(len(y), n_factors)) @ rng.normal(0, 0.5, (n_factors, n_genes))
    return X + rng.normal(size=X.shape) + rng.uniform(4, 12, n_genes), y


def plant(fault, X, y, rng, share=0.08):
    """Spoil a share of the samples of a log-scale cohort. Returns X, y and the spoilt mask."""
    X, y = np.array(X, dtype=float), np.array(y)
    n, n_genes = X.shape
    means = {label: X[y == label].mean(axis=0) for label in np.unique(y)}
    spread = np.sqrt(np.median([np.mean((X[row] - means[y[row]]) ** 2) for row in range(n)]))
    pool = np.flatnonzero(y == max(means, key=lambda label: (y == label).sum()))
    rows = rng.choice(pool if fault == "cluster" else n, max(2, round(share * n)), replace=False)
    clean_y = y.copy()
    programme = rng.normal(0, spread / np.sqrt(0.1), n_genes) * (rng.random(n_genes) < 0.1)
    markers = X.mean(axis=0).argsort()[: n_genes // 4 : n_genes // 80][:20]
    spoilt, kept = np.isin(np.arange(n), rows), np.ones(n, dtype=bool)
    for row in rows:
        other = rng.choice(np.flatnonzero((clean_y != clean_y[row]) & ~spoilt))
        if fault == "noise":
            X[row] += rng.normal(0, spread, n_genes)
        elif fault == "low_depth":  # Two reads for the median expressed gene.
            per_read = np.median(2 ** X[row][X[row] > X[row].min() + 1]) / 2
            X[row] = np.log2((rng.poisson(2 ** X[row] / per_read) + 0.5) * per_read)
        elif fault == "few_genes":  # Another tissue's 20 markers, at the level of abundant genes.
            X[row, markers] = np.logaddexp2(X[row, markers], np.quantile(X[row], 0.99))
        elif fault == "foreign":  # A third of the RNA has another level in a tenth of the genes.
            genes = rng.choice(n_genes, n_genes // 10, replace=False)
            X[row, genes] = np.log2((2 * 2 ** X[row, genes] + 2 ** X[other, genes[::-1]]) / 3)
        elif fault == "cluster":  # The same programme in all, so that they can mask each other.
            X[row] += programme
        elif fault == "mixed":  # Half of the RNA is from another class.
            X[row] = np.log2((2 ** X[row] + 2 ** X[other]) / 2)
            kept[other] = False  # Its twin in the cohort would give the mixture away.
        else:
            y[row] = clean_y[other]
    return X[kept], y[kept], spoilt[kept]
