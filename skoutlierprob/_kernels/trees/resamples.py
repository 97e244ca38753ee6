"""The resample of each tree."""

import numpy as np

_LAST_RESORT = 1e-12  # The chance of a sample outside the pool: it counts only in an empty pool.


def draw_resamples(
    chances: np.ndarray, admissions: np.ndarray, n_trees: int, generator: np.random.Generator
) -> np.ndarray:
    """Trees × samples: how often each is drawn.

    Each tree admits each sample to a pool with the probability `admissions`, and takes a bootstrap
    resample of that pool with the relative `chances`. This is how classes are weighted. A fully
    grown tree gives a class room by its distinct samples, so further copies would not do.
    """
    pools = np.ones((n_trees, len(chances)))
    if admissions.min() < 1:
        pools[generator.random(pools.shape) >= admissions] = _LAST_RESORT
    pools *= chances / chances.max()
    pools /= pools.sum(axis=1, keepdims=True)
    return generator.multinomial(round(admissions.sum()), pools)
