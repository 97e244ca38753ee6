"""Judging many resamples, on as many workers as pay and fit in memory."""

from collections.abc import Callable

import numpy as np

from .._blas import blas_threads
from .._kernels.linalg.geometry import Geometry
from .._parallel import local_workers, on_a_cluster, run_tasks
from ._protocol import Cohort

Outlyingness = Callable[[Geometry, np.ndarray, np.ndarray], np.ndarray]

_RESAMPLES_A_TASK = 5  # In processes, where each task has to be sent.
# What a class of a resample costs in Python, with the handing over of the GIL between threads.
_GIL_SECONDS_A_CLASS = 0.002
# Threads that the user did not ask for may take this much memory together.
_MOST_BYTES_UNASKED = 2**28


def judge_resamples(
    outlyingness: Outlyingness,
    cohort: Cohort,
    resamples: np.ndarray,
    *,
    releases_gil: bool,
    bytes_each: float,
    n_jobs: int | None,
    verbose: bool,
) -> np.ndarray:
    """Resamples × samples × classes of outlyingness."""
    in_threads = releases_gil and not on_a_cluster()
    step = 1 if in_threads else _RESAMPLES_A_TASK
    batches = [resamples[start : start + step] for start in range(0, len(resamples), step)]
    n_classes = cohort.labels.max() + 1
    results = run_tasks(
        _judge_batch,
        (outlyingness, cohort.geometry, cohort.labels),
        batches,
        n_jobs=_n_jobs(releases_gil, bytes_each, n_jobs),
        verbose=verbose,
        unit="resample",
        sizes=[len(batch) for batch in batches],
        gil_seconds=_GIL_SECONDS_A_CLASS * n_classes if in_threads else None,
    )
    return np.concatenate(results)


def workers_bytes(releases_gil: bool, bytes_each: float, n_jobs: int | None) -> float:
    """The memory that all workers on this machine take together."""
    return local_workers(_n_jobs(releases_gil, bytes_each, n_jobs)) * bytes_each


def _n_jobs(releases_gil: bool, bytes_each: float, n_jobs: int | None) -> int | None:
    if n_jobs is None and releases_gil and not on_a_cluster() and local_workers(None) == 1:
        # A resample each makes better use of the threads that linear algebra would have taken.
        return max(1, min(blas_threads(), int(_MOST_BYTES_UNASKED / (bytes_each or 1))))
    return n_jobs


def _judge_batch(
    outlyingness: Outlyingness, geometry: Geometry, labels: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    return np.array([outlyingness(geometry, labels, counts) for counts in batch])
