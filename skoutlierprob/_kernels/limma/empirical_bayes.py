"""Empirical Bayes moderation of gene variances (Smyth 2004)."""

import numpy as np
from scipy.special import digamma, zeta

_VARIANCE_FLOOR = 1e-5


def fit_prior(
    variances: np.ndarray, df: int, covariate: np.ndarray | None = None
) -> tuple[float, float | np.ndarray]:
    """The prior's degrees of freedom and variance, from the moments of the log variances.

    With a `covariate`, the prior variance is a smooth function of it: one value a gene.
    """
    n_genes = len(variances)
    if n_genes == 1:
        return 0.0, float(variances[0]) if covariate is None else variances
    # Constant genes have no logarithm; limma counts them at this share of the median.
    if variances.min() <= _VARIANCE_FLOOR * variances.max():
        variances = np.maximum(variances, _VARIANCE_FLOOR * (np.median(variances) or 1))
    logs = np.log(variances) - _log_bias(df)
    centre, rank = (logs.mean(), 1) if covariate is None else _fit_spline(covariate, logs)
    excess = np.square(logs - centre).sum() / (n_genes - rank) - zeta(2, df / 2)
    if excess > 0:
        df_prior = 2 * _trigamma_inverse(excess)
        return df_prior, np.exp(centre + _log_bias(df_prior))
    # The variances differ no more than sampling alone would make them.
    return np.inf, np.exp(centre) if rank > 1 else np.zeros_like(centre) + variances.mean()


def posterior_variances(
    variances: np.ndarray, df: int, df_prior: float, s2_prior: float | np.ndarray
) -> np.ndarray:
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
    root = np.linalg.cholesky(covariance) / np.sqrt(np.diag(covariance))[:, None]
    return np.square(np.linalg.inv(root) @ t).mean(axis=0)


def _log_bias(df: float) -> float:
    """The mean of log(χ² / df)."""
    return digamma(df / 2) - np.log(df / 2)


def _trigamma_inverse(x: float) -> float:
    """Newton's method on 1 / trigamma, from the appendix of Smyth 2004."""
    if x < 1e-6:
        return float(1 / x)
    y, step = 0.5 + 1 / x, -np.inf
    while -step > 1e-8 * y:
        trigamma, tetragamma = zeta(2, y), -2 * zeta(3, y)
        step = trigamma * (1 - trigamma / x) / tetragamma
        y += step
    return float(y)


def _fit_spline(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, int]:
    """Least-squares natural cubic spline with knots at quantiles: fitted values and rank."""
    ordered = np.sort(x)
    n_knots = 1 + sum(len(x) >= enough for enough in (3, 6, 30))  # limma's choice
    n_knots = min(n_knots, 1 + int(np.count_nonzero(np.diff(ordered))))
    if n_knots == 1:
        return np.full_like(y, y.mean()), 1
    low, span = ordered[0], ordered[-1] - ordered[0]
    x = (x - low) / span
    knots = (np.quantile(ordered, np.linspace(0, 1, n_knots)) - low) / span
    # Truncated powers, scaled to the same curvature at 1, so that their differences end straight.
    # Many genes with one average can repeat an inner knot, which adds a lower power there.
    pieces = [
        np.maximum(x - knot, 0) ** power / (power * (power - 1) * (1 - knot) ** (power - 2))
        for knot, repeats in zip(*np.unique(knots[knots < 1], return_counts=True), strict=True)
        for power in (3, 2)[: repeats if knot > 0 else 1]
    ]
    basis = np.array([np.ones_like(x), x, *(piece - pieces[0] for piece in pieces[1:])]).T
    coefficients, _, rank, _ = np.linalg.lstsq(basis, y)
    return basis @ coefficients, int(rank)
