"""Kernel ridge regression with a free intercept, giving only held-out values.

`products` holds the inner products of some samples (down) with the core that is fitted (across),
and `core` says which of its rows the core's samples are. Each of those gets the value that it
would have if it alone were left out, so that it compares fairly with the other rows.
"""

import numpy as np
from scipy.linalg import lapack

from .robust import median


def remoteness(gram: np.ndarray) -> np.ndarray:
    """Half of each sample's median squared distance to the samples; typically, their variance."""
    norms = gram.diagonal()
    return median(norms[:, None] + norms - 2 * gram) / 2


def held_out_residuals(
    products: np.ndarray, squared_norms: np.ndarray, core: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rebuild each sample as a mix of the core, with weights that sum to 1.

    Returns the squared length of what is left, and the weights' sum of squares (the leverage).
    """
    centred, inverse, centring = _factorise(products, core, penalty)
    weights = centred @ inverse
    leverage = np.einsum("ij,ij->i", weights, weights) + 1 / len(core)
    cost = squared_norms + centring - np.einsum("ij,ij->i", weights, centred) + penalty / len(core)
    own = inverse.diagonal()
    leverage[core] = np.einsum("ij,ij->i", inverse, inverse) / own**2 - 1
    cost[core] = 1 / own - penalty
    return cost - penalty * leverage, leverage


def held_out_predictions(
    products: np.ndarray, core: np.ndarray, targets: np.ndarray, penalty: float
) -> np.ndarray:
    """Predict the columns of the core's `targets` for each sample."""
    centred, inverse, _ = _factorise(products, core, penalty)
    duals = inverse @ targets
    predictions = centred @ duals + targets.mean(axis=0)
    predictions[core] = targets - duals / inverse.diagonal()[:, None]
    return predictions


def _factorise(
    products: np.ndarray, core: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Products around the core's mean, the ridge inverse, and what centring adds to each norm."""
    with_mean = products.mean(axis=1)
    mean_norm = with_mean[core].mean()
    centred = products - with_mean[:, None]
    centred -= with_mean[core] - mean_norm
    system = centred[core]
    system.flat[:: len(core) + 1] += penalty
    root = lapack.dtrtri(lapack.dpotrf(system.T, overwrite_a=True)[0], overwrite_c=True)[0]
    # The intercept takes the constant direction, so the inverse must leave that out.
    return centred, root @ root.T - 1 / (len(core) * penalty), mean_norm - 2 * with_mean
