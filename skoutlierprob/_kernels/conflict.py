"""How far a sample leans towards a class other than its own."""

import numpy as np

from .ridge import held_out_predictions, remoteness
from .robust import MAD_TO_SD, median

# These constants were chosen on simulations and on labels swapped in public data.
_PENALTY = 0.3  # Times the total variance.
_N_REFITS = 2
_CORE_LIMIT = 0.7
_LEAST_SEPARATION = 0.5
_LEAST_MIXTURE = 0.5
_SMALL_COHORT = 25
_TRIM = 2.5
_TRIMMED_SD = 0.955  # Of a standard normal variable within _TRIM.


def conflict_outlyingness(
    products: np.ndarray, drawn: np.ndarray, labels: np.ndarray, evidence: float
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
    core, penalty = np.ones(len(drawn), dtype=bool), _PENALTY * variance
    for _ in range(1 + _N_REFITS):
        predicted = held_out_predictions(products[:, core], drawn[core], indicators[core], penalty)
        scores = _conflicts(predicted, members, evidence)
        trusted = scores[drawn, labels] < _CORE_LIMIT
        if (trusted == core).all() or indicators[trusted].sum(axis=0).min() < 3:
            break
        core = trusted
    return scores


def _conflicts(affinities: np.ndarray, members: list[np.ndarray], evidence: float) -> np.ndarray:
    """Each lean towards a rival, over the lean that makes the rival `evidence` times as likely.

    Leans count as normal within classes. The cut-off is then a quarter of the way for classes that
    are far apart (halfway to an even mixture), and out of reach for classes that hardly differ.
    """
    scores = np.full(affinities.shape, -np.inf)
    for first, second in zip(*np.triu_indices(len(members), 1), strict=True):
        lean = affinities[:, second] - affinities[:, first]
        pair = members[first], members[second]
        centres = [median(lean[rows]) for rows in pair]
        deviations = [
            np.abs(lean[rows] - centre) for rows, centre in zip(pair, centres, strict=True)
        ]
        # A trimmed variance is steadier than the MAD, and less inflated by the conflicts.
        limit = _TRIM * MAD_TO_SD * median(np.concatenate(deviations))
        squares = [np.square(values[values <= limit]) for values in deviations]
        pooled = np.concatenate(squares).mean()
        for side, (label, sign) in enumerate([(first, 1), (second, -1)]):
            own = squares[side].mean() if len(squares[side]) else limit**2
            scale = np.sqrt((own + pooled) / 2) / _TRIMMED_SD
            # In a small cohort the resamples disagree, so the bootstrap's vote is strict already.
            size = max((len(pair[side]) + len(pair[1 - side]) / 2) / _SMALL_COHORT, 1)
            log_ratio = np.log(evidence * np.sqrt(size) * (len(members) - 1))
            gap = max(centres[1] - centres[0], _LEAST_SEPARATION * scale, 1e-9)
            # Of all mixtures with the rival, take the one that gives such evidence soonest.
            gap = min(max(np.sqrt(2 * log_ratio) * scale, _LEAST_MIXTURE * gap), gap)
            cutoff = gap / 2 + log_ratio * scale**2 / gap
            scores[:, label] = np.maximum(scores[:, label], sign * (lean - centres[side]) / cutoff)
    return scores
