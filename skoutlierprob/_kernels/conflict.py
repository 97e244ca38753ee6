"""How far a sample leans towards a class other than its own."""

import numpy as np
from scipy.special import ndtr, stdtrit

from .ridge import held_out_predictions, remoteness
from .robust import MAD_TO_SD, median

# These constants were chosen on simulations and on labels swapped in public data.
_PENALTY = 0.3  # Times the total variance.
_N_REFITS = 2
_CORE_LIMIT = 0.7


def conflict_outlyingness(
    products: np.ndarray, drawn: np.ndarray, labels: np.ndarray, z: float
) -> np.ndarray | None:
    """Samples × classes: the conflict if a sample had that label; None if there is no spread.

    `products` is samples × drawn samples, `drawn` says which rows those are, and `labels`
    numbers their classes.
    """
    gram = products[drawn]
    if (variance := float(median(remoteness(gram)))) <= 1e-12 * gram.diagonal().max():
        return None
    indicators = np.eye(labels.max() + 1)[labels]
    members = [drawn[labels == label] for label in range(indicators.shape[1])]
    core = np.ones(len(drawn), dtype=bool)
    for _ in range(1 + _N_REFITS):
        affinities = held_out_predictions(
            products[:, core], drawn[core], indicators[core], _PENALTY * variance
        )
        scores = _conflicts(affinities, members, z)
        trusted = scores[drawn, labels] < _CORE_LIMIT
        if (trusted == core).all() or indicators[trusted].sum(axis=0).min() < 3:
            break
        core = trusted
    return scores


def _conflicts(affinities: np.ndarray, members: list[np.ndarray], z: float) -> np.ndarray:
    """A conflict must be unusual for the class, and also more than halfway to the rival."""
    scores = np.full(affinities.shape, -np.inf)
    level = 1 - ndtr(-z) / (len(members) - 1)
    for first, second in zip(*np.triu_indices(len(members), 1), strict=True):
        lean = affinities[:, second] - affinities[:, first]
        pair = members[first], members[second]
        centres = [median(lean[rows]) for rows in pair]
        deviations = [
            np.abs(lean[rows] - centre) for rows, centre in zip(pair, centres, strict=True)
        ]
        pooled = median(np.concatenate(deviations))
        for side, (label, sign) in enumerate([(first, 1), (second, -1)]):
            scale = MAD_TO_SD * np.hypot(median(deviations[side]), pooled) / np.sqrt(2)
            unusual = scale * stdtrit(len(pair[side]) + len(pair[1 - side]) / 2, level)
            cutoff = max(unusual, (centres[1] - centres[0]) / 2, 1e-9)
            scores[:, label] = np.maximum(scores[:, label], sign * (lean - centres[side]) / cutoff)
    return scores
