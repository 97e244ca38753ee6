"""What the package's Lanczos iteration gains over SciPy's eigensolvers in a bagplot bootstrap.

The times are CPU seconds on one thread, for 100 resamples.
"""

import time
from unittest.mock import patch

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits
from timing import cohort

from skoutlierprob import BootstrapOutlierProbability
from skoutlierprob._kernels.linalg import symmetric

SIZES = [(110, 1_000), (258, 5_000), (610, 5_000)]
N_ROUNDS = 3


def lapack_eigenpairs(matrix, count):
    places = (len(matrix) - count, len(matrix) - 1)
    return eigh(matrix, subset_by_index=places, driver="evx", check_finite=False)


def arpack_eigenpairs(matrix, count):
    return eigsh(matrix, count, which="LA", v0=np.cos(np.arange(len(matrix))), tol=1e-10)


SOLVERS = {
    "Ours": symmetric.lanczos_eigenpairs,
    "eigh": lapack_eigenpairs,
    "eigsh": arpack_eigenpairs,
}


def cpu_seconds(solver, X, y):
    with patch.object(symmetric, "lanczos_eigenpairs", solver):
        start = time.process_time()
        BootstrapOutlierProbability("bagplot", random_state=0).fit(X, y)
        return time.process_time() - start


if __name__ == "__main__":
    threadpool_limits(1)
    print(f"| Samples × genes | {' | '.join(SOLVERS)} | Gain |\n|---|---|---|---|---|")
    for n, n_genes in SIZES:
        X, y = cohort(n, n_genes)
        rounds = [[cpu_seconds(s, X, y) for s in SOLVERS.values()] for _ in range(N_ROUNDS)]
        ours, *theirs = np.min(rounds, axis=0)
        cells = " | ".join(f"{seconds:.3f}" for seconds in (ours, *theirs))
        print(f"| {n} × {n_genes:,} | {cells} | {min(theirs) / ours:.2f}× |", flush=True)
