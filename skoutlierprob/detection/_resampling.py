"""Judging many resamples, on as many workers as pay and fit in memory."""

import numpy as np

from .._kernels.linalg.geometry import Geometry
from .._parallel import blas_threads, local_workers, on_a_cluster, run_tasks
from ._strategy import DetectorStrategy

_RESAMPLES_A_TASK = 5
_DRAWN_SHARE = 0.66  # 1 - 1/e of the samples, and a margin.
# What a class of a resample costs in Python, with the handing over of the GIL between threads.
_GIL_SECONDS_A_CLASS = 0.002
_MOST_BYTES_UNASKED = 2**28


def judge_resamples(
    strategy: DetectorStrategy,
    geometry: Geometry,
    labels: np.ndarray,
    resamples: np.ndarray,
    n_jobs: int | None,
    verbose: bool,
) -> np.ndarray:
    """Resamples × samples × classes of outlyingness."""
    each = _bytes_each(strategy, np.bincount(labels), geometry.n_genes)
    in_threads = strategy.releases_gil and not on_a_cluster()
    step = 1 if in_threads else _RESAMPLES_A_TASK
    batches = np.split(resamples, range(step, len(resamples), step))
    return np.concatenate(
        run_tasks(
            _judge_batch,
            (strategy, geometry, labels),
            batches,
            n_jobs=_n_jobs(strategy, each, n_jobs),
            verbose=verbose,
            unit="resample",
            sizes=[len(batch) for batch in batches],
            gil_seconds=_GIL_SECONDS_A_CLASS * (labels.max() + 1) if in_threads else None,
        )
    )


def judging_bytes(
    strategy: DetectorStrategy,
    n_resamples: int,
    n_jobs: int | None,
    class_sizes: np.ndarray,
    n_genes: int,
) -> float:
    """The memory that a bootstrap's workers and its tables of results take."""
    each = _bytes_each(strategy, class_sizes, n_genes)
    tables = float(n_resamples) * class_sizes.sum() * (16 * len(class_sizes) + 32)
    return local_workers(_n_jobs(strategy, each, n_jobs)) * each + tables


def _bytes_each(strategy: DetectorStrategy, class_sizes: np.ndarray, n_genes: int) -> float:
    return strategy.working_bytes(np.ceil(_DRAWN_SHARE * class_sizes).astype(int), n_genes)


def _n_jobs(strategy: DetectorStrategy, bytes_each: float, n_jobs: int | None) -> int | None:
    if n_jobs is None and strategy.releases_gil and not on_a_cluster() and local_workers(None) == 1:
        # A resample each makes better use of the threads that linear algebra would have taken.
        return max(1, min(blas_threads(), int(_MOST_BYTES_UNASKED / (bytes_each or 1))))
    return n_jobs


def _judge_batch(
    strategy: DetectorStrategy, geometry: Geometry, labels: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    return np.array([strategy.class_outlyingness(geometry, labels, counts) for counts in batch])
