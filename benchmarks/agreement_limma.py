"""Compare ModeratedTSelector and Voom with limma and edgeR, and print the worst relative errors.

    SKOUTLIERPROB_DATA=<folder> python benchmarks/agreement_limma.py

Needs Rscript with limma and edgeR. Exits with 1 if an error is above its tolerance.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from skoutlierprob.genes import ModeratedTSelector, Voom


def r_results(cases):
    """R's flat results for named cases: `labels` with `counts, min_cpm` or `values, weights`."""
    # The tests load this file for its comparisons alone, without the folder on their path.
    from references import run_r

    results = {}
    for name, case in cases.items():
        arguments = ", ".join(f"{key} = {key}" for key in case)
        found = run_r(f"limma_results({arguments})", "agreement_limma.R", **case)
        results[name] = {key: array.ravel(order="F") for key, array in found.items()}
    return results


def our_results(labels, counts=None, min_cpm=None, values=None, weights=None):
    """The same results from this package."""
    results = {}
    if counts is not None:
        for name, normalization in {"voom": None, "tmm": "tmm"}.items():
            voom = Voom(min_cpm, normalization)
            values = results[f"{name}.log_cpm"] = voom.fit_transform(counts)
            weights = results[f"{name}.weights"] = voom.precision_weights(counts, labels)
        results |= {"voom.keep": voom.support_, "tmm.factors": voom.norm_factors_}
    for name in ("plain", "trend", "weighted", "weighted_trend"):
        fit = ModeratedTSelector(trend="trend" in name)
        fit.fit(values, labels, weights if "weighted" in name else None)
        results[f"{name}.statistic"] = getattr(fit, "t_", fit.scores_)
        results[f"{name}.pvalue"] = fit.pvalues_
        results[f"{name}.df_prior"] = fit.df_prior_
        results[f"{name}.s2_prior"] = fit.s2_prior_
    return {key: np.ravel(result).astype(float) for key, result in results.items()}


def relative_error(ours, theirs, key):
    """The worst one. Statistics and logs cross zero, so below 0.001 they count as that size."""
    floor = 1e-3 if key.endswith(("statistic", "log_cpm")) else 1e-300
    differ = ours != theirs  # Equal infinities have no difference.
    errors = np.abs(ours[differ] - theirs[differ]) / np.maximum(np.abs(theirs[differ]), floor)
    return errors.max(initial=0)


def real_cases(folder):
    rng = np.random.default_rng(0)
    for name in ("yeast48", "cervical_mirna", "hapmap", "alon_colon"):
        sheet = pd.read_csv(folder / name / "samples.csv", index_col=0)
        matrix = pd.read_csv(next((folder / name).glob("*.tsv.gz")), sep="\t", index_col=0)
        X = matrix[sheet.index].to_numpy().T
        labels = np.unique(sheet["class"], return_inverse=True)[1]
        if name == "alon_colon":
            case = {"values": X, "weights": rng.gamma(4, size=X.shape)}
        else:
            case = {"counts": X, "min_cpm": 1}
        yield name, {"labels": labels, **case}
        # Each class is split at random, unevenly, to test F.
        yield f"{name}, 4 classes", {"labels": 2 * labels + (rng.random(len(X)) < 0.3), **case}
        if "counts" in case:
            yield f"{name}, unfiltered", {"labels": labels, **case, "min_cpm": 0}
            estimated = X * np.where(rng.random(X.shape) < 0.5, 1, rng.uniform(0.5, 1.5, X.shape))
            yield f"{name}, fractional", {"labels": labels, **case, "counts": estimated}


def main():
    if not os.environ.get("SKOUTLIERPROB_DATA"):
        sys.exit("Set SKOUTLIERPROB_DATA to the folder of data sets.")
    cases = dict(real_cases(Path(os.environ["SKOUTLIERPROB_DATA"])))
    errors = {}
    for name, theirs in r_results(cases).items():
        ours = our_results(**cases[name])
        errors[name] = {key: relative_error(ours[key], theirs[key], key) for key in theirs}
    errors = pd.DataFrame(errors)
    tolerance = np.where(errors.index.str.contains("trend|weights"), 1e-4, 1e-8)
    table = pd.DataFrame(
        {"worst error": errors.max(axis=1), "tolerance": tolerance, "on": errors.idxmax(axis=1)}
    )
    print(table.to_string(float_format="{:.0e}".format))
    sys.exit(int((table["worst error"] > tolerance).any()))


if __name__ == "__main__":
    main()
