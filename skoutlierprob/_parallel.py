"""Running tasks through joblib, with a progress bar and the same numbers for any `n_jobs`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from functools import cache
from typing import Any, TypeVar

from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()  # Looking for the libraries takes milliseconds.


def one_blas_thread() -> AbstractContextManager[Any]:
    """Small matrices are faster on one thread, and rounding then never depends on the machine."""
    return _controller().limit(limits=1, user_api="blas")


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
    prefer: str | None = None,
) -> list[T]:
    """Return ``function(*shared, task)`` for each task, which counts as its size in `unit`s.

    joblib sends a large array once to each worker only if it is an argument of its own, so such
    arrays belong in `shared` directly, not inside another object.
    """
    sizes = sizes or [1] * len(tasks)
    calls = (delayed(_run_task)(function, *shared, task) for task in tasks)
    results = []
    with one_blas_thread(), ExitStack() as cleanup:
        # Even a disabled bar makes a lock, which a worker that is interrupted would leak.
        if verbose:
            bar = tqdm(total=sum(sizes), desc=f"{unit.capitalize()}s", unit=unit)
            cleanup.enter_context(bar)
        # Dask would take even a single job, such as each split's own bootstrap, to the cluster.
        backend = "sequential" if n_jobs == 1 else None
        finished = Parallel(n_jobs, backend=backend, prefer=prefer, return_as="generator")(calls)
        for result, size in zip(cleanup.enter_context(closing(finished)), sizes, strict=True):
            results.append(result)
            if verbose:
                bar.update(size)
    return results
