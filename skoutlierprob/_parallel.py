"""Running tasks through joblib, with a progress bar and the same numbers for any `n_jobs`."""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from joblib import cpu_count, effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from ._blas import one_blas_thread

T = TypeVar("T")

# New processes take a few seconds to import their libraries. A shorter job does without them.
_SECONDS_WORTH_PROCESSES = 3.0
# Tasks on so many values always outlast that, so none is timed first.
_SURELY_LONG_VALUES = 10**7
# The very first task may have had to load or compile code, so a second is timed as well.
_TIMED_TASKS = 2


def on_a_cluster() -> bool:
    """Whether joblib is set to a cluster, such as Dask's.

    joblib's own backends offer as many workers as are asked for. A cluster answers with its size.
    """
    n_workers = effective_n_jobs(None)
    return n_workers > 1 and effective_n_jobs(n_workers + 1) == n_workers


def local_workers(n_jobs: int | None) -> int:
    """How many tasks may take this machine's memory at once."""
    return 1 if on_a_cluster() else effective_n_jobs(n_jobs)


def _run_task(function: Callable[..., T], *arguments: Any) -> T:
    with one_blas_thread():
        return function(*arguments)


def run_tasks(
    function: Callable[..., T],
    shared: tuple[Any, ...],
    tasks: Sequence[Any],
    *,
    n_jobs: int | None,
    verbose: bool,
    unit: str,
    sizes: Sequence[int] | None = None,
    gil_seconds: float | None = None,
) -> list[T]:
    """Return ``function(*shared, task)`` for each task, which counts as its size in `unit`s.

    joblib sends a large array once to each worker only if it is an argument of its own, so such
    arrays belong in `shared` directly, not inside another object. Tasks that hold the GIL for
    only about `gil_seconds` each run in threads, as many as they are long enough to keep busy.
    """
    sizes = sizes or [1] * len(tasks)
    results = []
    with one_blas_thread(), ExitStack() as cleanup:
        # Even a disabled bar makes a lock, which a worker that is interrupted would leak.
        if verbose:
            bar = tqdm(total=sum(sizes), desc=f"{unit.capitalize()}s", unit=unit)
            cleanup.enter_context(bar)
        finished = _finished(function, shared, list(tasks), n_jobs, gil_seconds)
        cleanup.enter_context(closing(finished))  # This stops the workers after Ctrl-C.
        for result, size in zip(finished, sizes, strict=True):
            results.append(result)
            if verbose:
                bar.update(size)
    return results


def _finished(
    function: Callable[..., T],
    shared: tuple[Any, ...],
    tasks: list[Any],
    n_jobs: int | None,
    gil_seconds: float | None,
) -> Generator[T, None, None]:
    """The results in order. The first ones may be timed here, to see whether workers would pay."""
    if n_jobs != 1 and not on_a_cluster():
        n_jobs = effective_n_jobs(n_jobs)
        is_surely_long = gil_seconds is None and _n_values(shared) > _SURELY_LONG_VALUES
        for _ in range(0 if is_surely_long else _TIMED_TASKS):
            if n_jobs == 1 or not tasks:
                break
            start = time.perf_counter()
            result = function(*shared, tasks.pop(0))
            seconds = time.perf_counter() - start
            yield result
            n_jobs = min(n_jobs, _workers_that_pay(n_jobs, seconds, len(tasks), gil_seconds))
            if seconds >= _SECONDS_WORTH_PROCESSES:
                break
    if n_jobs == 1:  # Dask would take even one job, such as a split's bootstrap, to the cluster.
        yield from (function(*shared, task) for task in tasks)
    else:
        calls = (delayed(_run_task)(function, *shared, task) for task in tasks)
        yield from _in_workers(calls, n_jobs, None if gil_seconds is None else "threading")


def _workers_that_pay(n_jobs: int, seconds: float, n_tasks: int, gil_seconds: float | None) -> int:
    """How many workers are worth starting for `n_tasks` more tasks of `seconds` each."""
    if gil_seconds is not None:
        return max(1, min(cpu_count(), int(seconds / gil_seconds)))
    is_long = n_tasks > 1 and seconds * n_tasks >= _SECONDS_WORTH_PROCESSES
    return n_jobs if is_long else 1


def _in_workers(calls: Iterable[Any], n_jobs: int | None, backend: str | None) -> Iterable[Any]:
    try:
        parallel = Parallel(n_jobs, backend=backend, return_as="generator")
    except ValueError:  # The multiprocessing backend gives all results at the end.
        parallel = Parallel(n_jobs, backend=backend)
    return parallel(calls)


def _n_values(shared: tuple[Any, ...]) -> int:
    return sum(part.size for part in shared if isinstance(part, np.ndarray | pd.DataFrame))
