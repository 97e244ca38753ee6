"""The paper's analysis beside R, at its sizes, on one thread with warm code.

    NUMBA_CPU_NAME=haswell python benchmarks/speed.py

That setting holds the compiled code, and both sides' OpenBLAS, to AVX2 on any newer processor.

The two sides alternate in rounds, and are timed in CPU seconds. We run the whole task in every
round. R's time is proportional to its resamples and splits, so it runs a few different ones in
each round, and is scaled up. The table gives the medians, and the round with the lowest ratio.
R's time leaves out what the kernel spends on its memory, which depends on the machine; ours does
not.
"""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
if os.environ.get("NUMBA_CPU_NAME") == "haswell":
    # Given only the name, Numba would still add the instructions that this processor has.
    os.environ["NUMBA_CPU_FEATURES"] = ""
    os.environ["OPENBLAS_CORETYPE"] = "Haswell"

import argparse
import resource
import time
from functools import partial

import numpy as np
from llvmlite.binding import get_host_cpu_features, get_host_cpu_name
from references import run_r
from threadpoolctl import threadpool_info
from timing import once

import skoutlierprob as sop

N_RESAMPLES = 100
# How many resamples, and how many splits, R runs in a round at each size.
R_RESAMPLES = {(110, 1_000): 5, (78, 47_323): 1, (258, 24_852): 1}
R_SPLITS = {(110, 1_000): 1, (258, 24_852): 1}
# R first compiles its functions and grows its heap, in an untimed run on so many genes.
R_WARM_GENES = 1_000
HEADER = (
    "| Task | Samples × genes | Ours, s | R, s | Times R | Lowest | R ran |\n"
    "|---|---|---|---|---|---|---|"
)


def vector_width():
    features = get_host_cpu_features()
    if os.environ.get("NUMBA_CPU_NAME") == "haswell":
        return "256 bits (AVX2, as for haswell)"
    bits = 512 if features.get("avx512f") else 256 if features.get("avx2") else 128
    return f"{bits} bits (as for {get_host_cpu_name()})"


def simulate(n, n_genes):
    return sop.datasets.make_expression_outliers(
        n_regular=n // 2 - 5, n_genes=n_genes, as_frame=True, random_state=0
    )


def our_seconds(call):
    """The mean of as many runs as take half a second."""
    start = time.process_time()
    n_runs = 0
    while time.process_time() - start < 0.5:
        call()
        n_runs += 1
    return (time.process_time() - start) / n_runs


def r_seconds(function, X, y, rows):
    """The CPU seconds of one of paper.R's functions, for each resample or split in `rows`."""
    timed = f"""{{
      rows <- matrix(rows, ncol = length(y))
      {function}(X[, 1:{R_WARM_GENES}], y, rows)
      user_seconds({function}(X, y, rows))
    }}"""
    return run_r(timed, X=X, y=y != y.iloc[0], rows=rows).item() / len(rows)


def show(task, X, rounds, r_ran):
    ours, theirs = np.transpose(rounds)
    ratios = theirs / ours
    print(
        f"| {task} | {X.shape[0]} × {X.shape[1]:,} | {np.median(ours):.3g} | "
        f"{np.median(theirs):,.1f} | {np.median(ratios):,.1f} | {ratios.min():,.1f} | {r_ran} |",
        flush=True,
    )


def detectors(options):
    for size, n_each in R_RESAMPLES.items():
        X, y, _ = simulate(*size)
        for name in options.detectors:
            found = sop.BootstrapOutlierProbability(name, n_bootstrap=N_RESAMPLES, random_state=0)
            resamples = found.fit(X, y).resample_counts_[: options.rounds * n_each]
            rounds = []
            for part in np.array_split(resamples, options.rounds):
                ours = our_seconds(partial(found.fit, X, y))
                rounds.append((ours, N_RESAMPLES * r_seconds(f"{name}_flags", X, y, part)))
            show(f"`{name}`, {N_RESAMPLES} resamples", X, rounds, f"{len(resamples)} resamples")


def paper_protocol(X, y, known, n_repeats):
    """A, B and C with three classifiers and 20 gene counts, and as many resamples as splits."""
    return partial(
        sop.compare_strategies,
        X,
        y,
        detector=sop.BootstrapOutlierProbability("bagplot", n_bootstrap=n_repeats),
        known_outliers=known,
        strategies="ABC",
        classifiers=("svm", "rf", "lda"),
        n_genes=range(10, 201, 10),
        cv=sop.RepeatedHoldout(n_repeats),
        random_state=0,
    )


def distinct_sides(splits, masks):
    """A row for each split and strategy: 1 to train, 0 to test and -1 to leave out.

    Strategies that train on the same rows share their models in our run. R then gets only one.
    """
    rows = []
    for train, _ in splits:
        sides = np.isin(np.arange(len(masks[0])), train).astype(int)
        by_training_set = {mask[train].tobytes(): np.where(mask, -1, sides) for mask in masks}
        rows += by_training_set.values()
    return np.array(rows)


def protocol(options):
    for size, n_each in R_SPLITS.items():
        X, y, known = simulate(*size)
        compare = paper_protocol(X, y, known, options.repeats)
        warm = compare()
        masks = [np.zeros(len(y), bool), known.to_numpy(), warm.detector.outlier_mask_]
        n_models = len(distinct_sides(warm.splits, masks))
        rounds = []
        for first in range(0, options.rounds * n_each, n_each):
            ours = our_seconds(compare)
            part = slice(first, first + n_each)
            sides = distinct_sides(warm.splits[part], masks)
            theirs = n_models * r_seconds("evaluate_splits", X, y, sides)
            resamples = warm.detector.resample_counts_[part]
            theirs += options.repeats * r_seconds("bagplot_flags", X, y, resamples)
            rounds.append((ours, theirs))
        task = f"A, B and C, {options.repeats} splits and resamples"
        show(task, X, rounds, f"{options.rounds * n_each} of each")


def workers(options):
    """The whole protocol with one worker and with two, by the clock."""
    for size in R_SPLITS:
        compare = paper_protocol(*simulate(*size), N_RESAMPLES)
        compare(cv=sop.RepeatedHoldout(2))
        one = once(partial(compare, n_jobs=1))
        two = once(partial(compare, n_jobs=2))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"\n{size[0]} × {size[1]:,}, {N_RESAMPLES} splits: {one:.1f} s with one worker and "
            f"{two:.1f} s with two. The main process has peaked at {peak:.0f} MB."
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (protocol, detectors, workers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["protocol", "detectors"])
    parser.add_argument("--detectors", nargs="+", default=["bagplot", "pca_grid"])
    parser.add_argument("--repeats", type=int, default=20, help="the paper has 100")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    blas = {library.get("architecture") for library in threadpool_info()} - {None}
    print(f"Vectors: {vector_width()}. OpenBLAS kernels: {', '.join(blas)}.\n\n{HEADER}")
    for name in options.parts:
        parts[name](options)
