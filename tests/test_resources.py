import operator
import os
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from skoutlierprob import Bagplot, BootstrapOutlierProbability, compare_strategies
from skoutlierprob._blas import one_blas_thread
from skoutlierprob._memory import cgroup_limits
from skoutlierprob._parallel import run_tasks

BUILT_IN = ["bagplot", "pca_grid", "combined"]


def blas_counts():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


def cohort(n, n_genes, n_classes=2):
    return np.random.default_rng(0).normal(size=(n, n_genes)), np.arange(n) % n_classes


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("detector", BUILT_IN)
def test_a_job_beyond_any_memory_is_refused_with_its_size(detector):
    X = np.broadcast_to(1.0, (2_000_000, 3_000_000))
    with pytest.raises(MemoryError, match=r"2,000,000 samples .* about [\d,.]+ GB .* is free"):
        BootstrapOutlierProbability(detector).fit(X, np.arange(len(X)) % 2)


def test_a_comparison_beyond_any_memory_is_refused_with_its_size():
    X = np.broadcast_to(1.0, (200_000, 3_000_000))
    with pytest.raises(MemoryError, match=r"200,000 samples .* about [\d,.]+ GB"):
        compare_strategies(X, np.arange(len(X)) % 2)


@pytest.mark.parametrize("detector", BUILT_IN)
@pytest.mark.filterwarnings("ignore::skoutlierprob.detection.UnjudgedClassWarning")
@pytest.mark.parametrize("shape", [(700, 900, 2), (2000, 20, 2), (900, 150, 30), (60, 30_000, 2)])
def test_the_stated_size_is_near_the_memory_used(monkeypatch, detector, shape):
    stated = []
    monkeypatch.setattr(
        "skoutlierprob.detection._cohort.check_memory", lambda size, *_: stated.append(size)
    )
    X, y = cohort(*shape)
    found = BootstrapOutlierProbability(
        detector, n_bootstrap=1, alpha=0.6, n_jobs=1, random_state=0
    )
    found.fit(X, y)  # Compiles.
    used = peak_bytes(lambda: found.fit(X, y))
    assert 0.7 < stated[-1] / used < 3


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray, pd.DataFrame, "blocks"])
def test_a_fit_makes_one_copy_and_is_safe_from_later_changes(dtype, container):
    values = cohort(40, 100_000)[0].astype(dtype)
    halves = [pd.DataFrame(half) for half in np.hsplit(values, 2)]
    X = pd.concat(halves, axis=1, ignore_index=True) if container == "blocks" else container(values)
    found = BootstrapOutlierProbability("bagplot", n_bootstrap=20, random_state=0).fit(X)
    assert peak_bytes(lambda: found.fit(X)) < 1.6 * values.nbytes
    before = found.explain(0)
    (X.iloc if isinstance(X, pd.DataFrame) else X)[0, :9] = 99
    assert found.explain(0).equals(before)


def test_limits_of_a_control_group_and_its_parents_count(tmp_path):
    for name, text in {
        "job/memory.max": "4000\n",
        "job/step/memory.max": "max\n",
        "other/memory.max": "1\n",
        "memory/job/memory.limit_in_bytes": "3000\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cgroup_limits("0::/job/step\n", tmp_path)) == [4000]
    assert list(cgroup_limits("5:cpu:/other\n4:memory:/job\n", tmp_path)) == [3000]


def where(_):
    return os.getpid(), blas_counts()


@pytest.mark.parametrize("gil_seconds", [None, 60])
def test_a_short_job_starts_no_worker(gil_seconds):
    def whose(_):
        return os.getpid(), threading.get_ident()

    options = {"n_jobs": 2, "verbose": False, "unit": "task", "gil_seconds": gil_seconds}
    assert set(run_tasks(whose, (), range(6), **options)) == {whose(0)}


def test_every_worker_has_one_blas_thread(real_workers):
    with threadpool_limits(2), joblib.parallel_config("loky", inner_max_num_threads=2):
        ran = run_tasks(
            lambda task: where(task), (), range(6), n_jobs=2, verbose=False, unit="task"
        )
    assert any(process != os.getpid() for process, _ in ran)
    assert all(counts <= {1} for _, counts in ran)


@pytest.mark.skipif(joblib.cpu_count() < 2 or not blas_counts(), reason="needs BLAS threads")
@pytest.mark.parametrize(("allowed", "n_jobs", "expected"), [(2, None, 2), (1, None, 0), (2, 1, 0)])
def test_a_large_cohort_takes_only_the_threads_that_blas_has(
    real_workers, allowed, n_jobs, expected
):
    seen, together = set(), threading.Barrier(2, timeout=60)

    class Watched(Bagplot):
        def class_outlyingness(self, *arguments):
            seen.add(threading.get_ident())
            if threading.current_thread() is not threading.main_thread():
                together.wait()
            assert blas_counts() == {1}
            return super().class_outlyingness(*arguments)

    X, y = cohort(300, 400)
    with threadpool_limits(allowed):
        found = BootstrapOutlierProbability(
            Watched(), n_bootstrap=17, n_jobs=n_jobs, random_state=0
        )
        found.fit(X, y)
        assert blas_counts() == {allowed}
        alone = BootstrapOutlierProbability(Bagplot(), n_bootstrap=17, n_jobs=1, random_state=0)
        alone.fit(X, y)
    assert len(seen - {threading.get_ident()}) == expected
    assert_array_equal(found.outlier_scores_, alone.outlier_scores_)


def test_overlapping_threads_leave_the_blas_limit_as_it_was(request):
    # Not entered, since a limit that is entered makes other threads' limits void.
    outer = threadpool_limits(2)
    request.addfinalizer(outer.restore_original_limits)
    with ThreadPoolExecutor(1) as other:
        before = blas_counts()
        with one_blas_thread():
            second = other.submit(one_blas_thread).result()
            other.submit(second.__enter__).result()
        other.submit(second.__exit__, None, None, None).result()
        assert blas_counts() == before


@pytest.mark.skipif(joblib.cpu_count() < 2 or not blas_counts(), reason="needs BLAS threads")
def test_the_blas_limit_lasts_until_the_last_of_two_threads_leaves():
    # In a new process no earlier limit has claimed BLAS for one thread.
    script = """
from concurrent.futures import ThreadPoolExecutor
import numpy
from skoutlierprob._blas import blas_threads, one_blas_thread
second = one_blas_thread()
with ThreadPoolExecutor(1) as other:
    seen = [blas_threads()]
    with one_blas_thread():
        other.submit(second.__enter__).result()
    seen.append(other.submit(blas_threads).result())
    other.submit(second.__exit__, None, None, None).result()
print(*seen, blas_threads())
"""
    two = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "2")
    shown = subprocess.check_output([sys.executable, "-c", script], env={**os.environ, **two})
    assert shown.split() == [b"2", b"1", b"2"]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_multiprocessing_backend_runs_tasks_in_its_workers(real_workers):
    with joblib.parallel_config("multiprocessing"):
        options = {"n_jobs": 2, "verbose": False, "unit": "task"}
        assert run_tasks(pow, (2,), range(6), **options) == [1, 2, 4, 8, 16, 32]
        assert set(run_tasks(operator.call, (), [os.getpid] * 6, **options)) - {os.getpid()}
