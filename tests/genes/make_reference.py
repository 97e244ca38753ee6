"""Write reference.npz: seeded synthetic inputs, and what limma and edgeR make of them.

    python tests/genes/make_reference.py

Needs Rscript with limma and edgeR. The committed file is from limma 3.54.1 and edgeR 3.40.2.
"""

import runpy
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "benchmarks"))  # for the R runner


def log_case(rng, sizes, n_genes=40):
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    shape = len(labels), n_genes
    levels = rng.uniform(2, 12, n_genes)
    noise = rng.normal(size=shape) * rng.lognormal(0, 0.7, n_genes) * 4 / levels
    values = levels + noise + rng.normal(size=(len(sizes), n_genes))[labels]
    return {"labels": labels, "values": values, "weights": rng.integers(1, 9, shape) / 4}


def count_case(rng, sizes, n_genes=60, depth=50.0, min_cpm=1):
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    means = depth * rng.lognormal(0, 1.5, n_genes) * rng.uniform(0.5, 2, (len(labels), 1))
    counts = rng.poisson(means * rng.gamma(5, 0.2, means.shape)).astype(float)
    return {"labels": labels, "counts": counts, "min_cpm": min_cpm}


def make_cases(rng):
    cases = {
        "unequal_classes": log_case(rng, [3, 8]),
        "four_classes": log_case(rng, [2, 5, 3, 4]),
        "class_of_one": log_case(rng, [1, 5]),
        "first_of_three_classes_has_one": log_case(rng, [1, 3, 4]),
        **{f"{n}_genes": log_case(rng, [3, 4], n) for n in (1, 2, 3, 5, 6, 29, 30)},
        "counts": count_case(rng, [3, 4], min_cpm=2000),
        "counts_three_classes": count_case(rng, [1, 3, 3]),
        "counts_tied": count_case(rng, [3, 3], 150, depth=1, min_cpm=0),
        "counts_mostly_zero": count_case(rng, [5, 5], 200, depth=0.04),
        "counts_few_genes": count_case(rng, [3, 3], 9),
    }
    cases["counts_fractional"] = case = count_case(rng, [3, 3], depth=2)
    case["counts"][:, ::2] *= rng.uniform(0.5, 1.5, (6, 30))

    cases["constant_genes"] = case = log_case(rng, [4, 4])
    case["values"][:, :5] = [0, 0.1, 7, -3, 0]
    cases["mostly_zero_genes"] = case = log_case(rng, [4, 4])
    case["values"][:, :28] = 0
    case["values"][:, 28:] += 5
    cases["repeated_inner_knot"] = case = log_case(rng, [4, 4])
    case["values"] -= 7
    case["values"][:, :19] = 0
    cases["underflow"] = case = log_case(rng, [30, 30], 8)
    case["values"][:, :3] += case["labels"][:, None] * np.array([1e6, 3e6, 2e6])
    for sizes in [4, 4], [3, 3, 3]:
        cases[f"equal_variances_{len(sizes)}_classes"] = case = log_case(rng, sizes)
        means = rng.normal(size=(len(sizes), 40))[case["labels"]]
        case["values"] = means + rng.normal(size=(sum(sizes), 1))
    return cases


if __name__ == "__main__":
    cases = make_cases(np.random.default_rng(0))
    results = runpy.run_path(HERE.parents[1] / "benchmarks/agreement_limma.py")["r_results"](cases)
    np.savez_compressed(
        HERE / "reference.npz",
        **{
            f"{name}/{side}/{key}": array
            for name in cases
            for side, arrays in {"input": cases[name], "r": results[name]}.items()
            for key, array in arrays.items()
        },
    )
