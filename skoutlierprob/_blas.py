"""Holding linear algebra to one thread, also while several of the user's threads overlap.

Most builds of BLAS have one limit for the whole process. If each thread set it and restored it,
the first to leave would lift it for the others, and the last could restore a limit of one for
good. threadpoolctl also lets only the thread that set the limit restore it. So a thread of its
own keeps the limit, from the first entry to the last exit.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController


def blas_threads() -> int:
    """As many as the user, or the joblib or Dask worker that this runs in, has allowed."""
    return min(min(_thread_counts(), default=1), cpu_count())


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Small matrices are faster on one thread, and rounding then never depends on the machine."""
    # The second limit is for builds that have one a thread, and for a user's own limit around us.
    with _SHARED_LIMIT, _limit_unless_limited():
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # Looking takes milliseconds.


def _thread_counts() -> list[int]:
    return [library["num_threads"] for library in _blas().info()]


def _is_limited() -> bool:
    return all(count == 1 for count in _thread_counts())


def _limit_unless_limited() -> AbstractContextManager[Any]:
    return nullcontext() if _is_limited() else _blas().limit(limits=1)


class _Keeper(threading.Thread):
    """Sets the limit, and restores the earlier one when it is released."""

    def __init__(self) -> None:
        super().__init__(name="skoutlierprob-blas-limit", daemon=True)
        self.is_set = threading.Event()
        self.is_released = threading.Event()

    def run(self) -> None:
        try:
            with _blas().limit(limits=1):
                self.is_set.set()
                self.is_released.wait()
        finally:
            self.is_set.set()  # A failure must not leave the caller waiting.


class _SharedLimit:
    """Counts those who need the limit, and has it kept while there are any."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_holders = 0
        self._keeper: _Keeper | None = None

    def __enter__(self) -> None:
        with self._lock:
            if self._keeper is None and not _is_limited():
                self._keeper = _Keeper()
                self._keeper.start()
                self._keeper.is_set.wait()
            self._n_holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_holders -= 1
            if self._n_holders == 0 and self._keeper is not None:
                self._keeper.is_released.set()
                self._keeper.join()
                self._keeper = None


_SHARED_LIMIT = _SharedLimit()
