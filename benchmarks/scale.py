"""The detectors on large cohorts: time beside one X @ X.T and beside rrcov, and peak memory."""

import multiprocessing
import resource
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from contamination import clean_cohort
from threadpoolctl import threadpool_limits
from timing import cohort, once, run_parts, seconds

import skoutlierprob as sop

DETECTORS = ("combined", "bagplot", "pca_grid")
LARGE = (2_580, 25_000)


def fit_seconds(detector, X, y, **options):
    found = sop.BootstrapOutlierProbability(detector, random_state=0, **options)
    return once(partial(found.fit, X, y))


def warm_up():
    for detector in DETECTORS:
        sop.BootstrapOutlierProbability(detector, n_bootstrap=30).fit(*cohort(420, 500))


def measure(detector, frame=False, dtype=np.float64, **options):
    """Seconds of a fit and of X @ X.T, and the megabytes of the input and of the whole process."""
    warm_up()
    X, y = cohort(*LARGE, dtype=dtype)
    one_product = seconds(lambda: X @ X.T, 3)
    elapsed = fit_seconds(detector, pd.DataFrame(X, copy=False) if frame else X, y, **options)
    return elapsed, one_product, X.nbytes / 1e6, resource.getrusage(0).ru_maxrss * 1024 / 1e6


def in_a_new_process(*arguments, **options):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments, **options).result()


def large():
    variants = {
        "default": {},
        "float32 frame": {"dtype": np.float32, "frame": True},
    }
    for detector in DETECTORS[:2]:
        for name, options in variants.items():
            elapsed, one_product, size, peak = in_a_new_process(detector, **options)
            print(
                f"{detector:15}{name:14}{elapsed:6.1f} s = {elapsed / one_product:4.1f} × X @ X.T "
                f"({one_product:.2f} s); peak memory 2 × input + {peak - 2 * size:.0f} MB",
                flush=True,
            )


def cleanlab():
    """The default detector beside the best peer, in turns, on one thread."""
    import detection_peers

    warm_up()
    rng = np.random.default_rng(0)
    for (n, n_genes), classes in product([(258, 24_852), (610, 19_000)], ["overlap", "far apart"]):
        # The logistic regression needs about 15 steps for the first kind, and as few as one else.
        if classes == "overlap":
            X, y = clean_cohort("latent", n // 2, 0.2, rng, n_genes)
        else:
            X, y = cohort(n, n_genes)
        with threadpool_limits(1):
            rounds = [
                (fit_seconds("combined", X, y), once(partial(detection_peers.cleanlab, X, y)))
                for _ in range(5)
            ]
        ours, theirs = np.median(rounds, axis=0)
        case = f"{n} × {n_genes:,}, {classes}"
        print(f"{case}: {ours:.2f} s; cleanlab {theirs:.2f} s: {theirs / ours:.1f}×", flush=True)


def pca_grid():
    from references import run_r

    elapsed, _, size, peak = in_a_new_process("pca_grid")
    X, y = cohort(*LARGE)
    counts = np.bincount(np.random.default_rng(0).integers(len(y), size=len(y)), minlength=len(y))
    theirs = run_r("seconds(pca_grid_flags(X, y, t(counts)))", X=X, y=y, counts=counts).item()
    print(
        f"pca_grid {elapsed:.1f} s; rrcov {100 * theirs:.0f} s: {100 * theirs / elapsed:.0f}×; "
        f"peak {peak:,.0f} MB = 2 × input + {peak - 2 * size:.0f} MB"
    )


def shapes():
    warm_up()
    for shape in [(5_000, 20, 2), (5_000, 20, 1), (5_000, 20, 30), (*LARGE, 30), (300, 2_000, 30)]:
        X, y = cohort(*shape)
        times = ", ".join(f"{name} {fit_seconds(name, X, y):.1f} s" for name in DETECTORS)
        print("{:,} × {:,}, {} classes:".format(*shape), times, flush=True)


def growth():
    """Equal steps in each size should cost equal time."""

    def show(what, steps, call):
        print(f"{what} {steps}:", ", ".join(f"{call(step):.2f} s" for step in steps), flush=True)

    warm_up()
    warnings.simplefilter("ignore", sop.detection.UnjudgedClassWarning)  # Four resamples are few.
    X, y = cohort(1_000, 75_000)
    few, small = X[:400, :2_000].copy(), (X[:150, :2_000].copy(), y[:150])
    for name in DETECTORS:
        by_genes = partial(fit_seconds, name, y=y, n_bootstrap=4, alpha=0.6)
        show(f"{name}, genes", (25_000, 50_000, 75_000), lambda p, f=by_genes: f(X[:, :p]))
        by_count = partial(fit_seconds, name, few, y[:400])
        show(f"{name}, resamples", (50, 100, 150), lambda b, f=by_count: f(n_bootstrap=b))
    compare = partial(sop.compare_strategies, *small, n_genes=[20, 100], random_state=0)
    compare(cv=sop.RepeatedHoldout(1))
    show("repeats", (10, 20, 30), lambda r: once(partial(compare, cv=sop.RepeatedHoldout(r))))


if __name__ == "__main__":
    run_parts(__doc__, large, cleanlab, pca_grid, shapes, growth)
