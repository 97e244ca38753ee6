"""Empirical Bayes moderation of gene variances (Smyth 2004).

A gene's residual variance s² has d degrees of freedom, and the true variances follow a scaled
inverse χ² prior with d0 degrees of freedom and scale s0². With ψ the digamma function and
e = log s² - ψ(d/2) + log(d/2), the prior follows from the first two moments over the genes:

    ψ'(d0/2) = var(e) - ψ'(d/2),        log s0² = mean(e) + ψ(d0/2) - log(d0/2).

The moderated variance is (d0 s0² + d s²) / (d0 + d). Put in the place of s², it gives t and F
statistics with d0 + d degrees of freedom. With a trend (Law et al. 2014), mean(e) is a spline in
the genes' average expression.
"""

import numpy as np
from scipy.special import digamma, zeta

# Constant genes have no logarithm; limma counts them at this share of the median variance.
_VARIANCE_FLOOR = 1e-5
# From each of these numbers of genes on, limma's trend has one more degree of freedom.
_GENES_FOR_A_KNOT = (3, 6, 30)
# Below this x, 1 / x is the inverse of trigamma to six digits.
_TINY_TRIGAMMA = 1e-6
# Newton's method stops at a step of this relative size.
_TOLERANCE = 1e-8


def fit_prior(
    variances: np.ndarray, df: int, covariate: np.ndarray | None = None
) -> tuple[float, float | np.ndarray]:
    """The prior's degrees of freedom and variance, from the moments of the log variances.

    With a `covariate`, the prior variance is a smooth function of it: one value a gene.
    """
    n_genes = len(variances)
    if n_genes == 1:
        return 0.0, float(variances[0]) if covariate is None else variances
    if variances.min() <= _VARIANCE_FLOOR * variances.max():
        variances = np.maximum(variances, _VARIANCE_FLOOR * (np.median(variances) or 1))
    logs = np.log(variances) - _log_bias(df)
    if covariate is None:
        centre = logs.mean()
        rank = 1
    else:
        centre, rank = _fit_spline(covariate, logs)
    excess = np.square(logs - centre).sum() / (n_genes - rank) - _trigamma(df / 2)
    if excess > 0:
        df_prior = 2 * _trigamma_inverse(excess)
        return df_prior, np.exp(centre + _log_bias(df_prior))
    # The variances differ no more than sampling alone would make them.
    if rank > 1:
        return np.inf, np.exp(centre)
    return np.inf, np.zeros_like(centre) + variances.mean()


def posterior_variances(
    variances: np.ndarray, df: int, df_prior: float, s2_prior: float | np.ndarray
) -> np.ndarray:
    """Each gene's own variance and the prior's, weighted by their degrees of freedom."""
    own_share = df / (df + df_prior)
    return own_share * variances + (1 - own_share) * s2_prior


def contrast_t(differences: np.ndarray, totals: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """t of each later class's difference from the first, given the classes' total weights."""
    errors = np.sqrt(variances * (1 / totals[1:] + 1 / totals[0]))
    with np.errstate(divide="ignore"):  # A lone gene has no prior to lift a zero variance.
        return np.divide(differences, errors, out=np.zeros_like(errors), where=differences != 0)


def overall_f(t: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """F for all contrasts at once. As in limma, their correlation ignores precision weights."""
    if len(t) == 1:
        return np.square(t[0])
    if np.isinf(t).any():
        return np.full(t.shape[1], np.inf)
    covariance = np.diag(1 / sizes[1:]) + 1 / sizes[0]
    # F is the mean square of the t statistics, once the root of their correlation is divided out.
    root = np.linalg.cholesky(covariance) / np.sqrt(np.diag(covariance))[:, None]
    return np.square(np.linalg.inv(root) @ t).mean(axis=0)


def _log_bias(df: float) -> float:
    """The mean of log(χ² / df)."""
    return digamma(df / 2) - np.log(df / 2)


def _trigamma(x: float) -> float:
    return zeta(2, x)


def _trigamma_inverse(x: float) -> float:
    """Newton's method on 1 / trigamma, from the appendix of Smyth 2004."""
    if x < _TINY_TRIGAMMA:
        return float(1 / x)
    y = 0.5 + 1 / x
    step = -np.inf
    while -step > _TOLERANCE * y:
        trigamma = _trigamma(y)
        tetragamma = -2 * zeta(3, y)
        step = trigamma * (1 - trigamma / x) / tetragamma
        y += step
    return float(y)


def _fit_spline(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, int]:
    """Least-squares natural cubic spline with knots at quantiles: fitted values and rank."""
    ordered = np.sort(x)
    n_knots = 1 + sum(len(x) >= enough for enough in _GENES_FOR_A_KNOT)
    n_knots = min(n_knots, 1 + int(np.count_nonzero(np.diff(ordered))))
    if n_knots == 1:
        return np.full_like(y, y.mean()), 1
    span = ordered[-1] - ordered[0]
    knots = np.quantile(ordered, np.linspace(0, 1, n_knots))
    basis = _natural_basis((x - ordered[0]) / span, (knots - ordered[0]) / span)
    coefficients, _, rank, _ = np.linalg.lstsq(basis, y)
    return basis @ coefficients, int(rank)


def _natural_basis(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Points × functions that span the natural cubic splines with `knots` from 0 to 1."""
    pieces = []
    for knot, repeats in zip(*np.unique(knots[knots < 1], return_counts=True), strict=True):
        # Many genes with one average can repeat an inner knot, which adds a lower power there.
        powers = (3, 2) if repeats > 1 and knot > 0 else (3,)
        for power in powers:
            curvature_at_one = power * (power - 1) * (1 - knot) ** (power - 2)
            pieces.append(np.maximum(x - knot, 0) ** power / curvature_at_one)
    # The pieces have the same curvature at 1, so their differences end straight.
    curves = [piece - pieces[0] for piece in pieces[1:]]
    return np.column_stack([np.ones_like(x), x, *curves])
