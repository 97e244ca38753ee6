"""How well our detectors and their peers find bad samples, and how often they cry wolf."""

import argparse
import warnings
from itertools import product

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from contamination import CLEAN_KINDS, FAULTS, clean_cohort, plant
from joblib import Parallel, delayed
from pyod.models.knn import KNN
from references import PUBLIC_SETS, load_logged
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import LocalOutlierFactor

from skoutlierprob import BootstrapOutlierProbability

OURS = ("bagplot", "pca_grid", "residual", "label_conflict")
METHODS = (*OURS, "lof", "isolation_forest", "pyod_knn", "correlation", "cleanlab")


def judge_class(method, X, seed):
    """A peer's scores and flags for one class, with its own default cut-off."""
    if method == "lof":
        model = LocalOutlierFactor(min(20, len(X) - 1))
        flags = model.fit_predict(X) == -1
        return -model.negative_outlier_factor_, flags
    if method == "isolation_forest":
        margins = IsolationForest(random_state=seed).fit(X).decision_function(X)
        return -margins, margins < 0
    if method == "pyod_knn":
        model = KNN().fit(X)
        return model.decision_scores_ / np.median(model.decision_scores_), model.labels_ == 1
    correlation = np.corrcoef(X).sum(axis=1)
    z = (correlation.mean() - correlation) / correlation.std(ddof=1)
    return z, z > 2


def judge(method, X, y, seed):
    if method in OURS:
        found = BootstrapOutlierProbability(method, random_state=seed).fit(X, y)
        return found.outlier_scores_, found.outlier_mask_
    if method == "cleanlab":
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        model = LogisticRegression(max_iter=500)
        chances = cross_val_predict(model, X - X.mean(axis=0), y, cv=folds, method="predict_proba")
        return -get_label_quality_scores(y, chances), find_label_issues(y, chances, n_jobs=1)
    scores, flags = np.zeros(len(y)), np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        scores[y == label], flags[y == label] = judge_class(method, X[y == label], seed)
    return scores, flags


def grade(case, X, y, bad, seed):
    warnings.simplefilter("ignore")
    rows = []
    for method in METHODS:
        scores, flags = judge(method, X, y, seed)
        precision = average_precision_score(bad, scores) if bad.any() else np.nan
        counts = {"found": flags[bad].sum(), "bad": bad.sum()}
        counts |= {"false": flags[~bad].sum(), "good": (~bad).sum()}
        rows.append({**case, "method": method, "precision": precision, **counts})
    return rows


def public_set(name):
    X, sheet = load_logged(name)
    listed = sheet.get("listed_outlier", pd.Series(0, sheet.index)).to_numpy() == 1
    return X.to_numpy(), np.unique(sheet["class"], return_inverse=True)[1], listed


def run(tasks):
    return pd.DataFrame([row for rows in Parallel(-1)(tasks) for row in rows])


def show(title, table, digits=2):
    print(f"\n{title}\n{table.round(digits).to_string()}", flush=True)


def percent(table, part, whole, by):
    sums = table.groupby(by)[[part, whole]].sum()
    return (100 * sums[part] / sums[whole]).unstack()


def listed(rng):
    table = run(
        delayed(grade)({"data": name}, *public_set(name), seed)
        for name, seed in product(("yeast48", "alon_colon"), range(5))
    )
    medians = table.groupby(["method", "data"])[["precision", "found", "false"]]
    show("Samples listed in the literature: medians of 5 seeds", medians.median().unstack())


def planted(rng):
    cohorts = {kind: clean_cohort(kind, 40, 1, rng) for kind in CLEAN_KINDS}
    for name in PUBLIC_SETS:
        X, y, known = public_set(name)
        cohorts[name] = X[~known], y[~known]
    table = run(
        delayed(grade)({"fault": fault}, *plant(fault, *cohort, rng), seed)
        for fault, cohort, seed in product(FAULTS, cohorts.values(), range(2))
    )
    by = ["method", "fault"]
    precision = table.groupby(by)["precision"].mean().unstack()
    show("Planted faults: average precision", precision)
    show("Planted faults: % found", percent(table, "found", "bad", by), 0)
    show("Planted faults: % of other samples flagged", percent(table, "false", "good", by), 1)


def clean_cases(n_samples):
    for kind, size, separation in product(CLEAN_KINDS, (15, 50, 200), (0, 0.5, 1)):
        for seed in range(max(1, n_samples // (2 * size))):
            yield {"kind": kind, "size": size, "separation": separation}, seed


def clean(rng):
    table = run(
        delayed(grade)(
            case, *clean_cohort(*case.values(), rng), np.zeros(2 * case["size"], bool), s
        )
        for case, s in clean_cases(600)
    )
    for factor in ("kind", "size", "separation"):
        rates = percent(table, "false", "good", ["method", factor])
        show(f"No outliers: % flagged, by {factor}", rates)
    cells = percent(table, "false", "good", ["kind", "size", "separation", "method"])
    show("No outliers: % flagged in the worst of the 27 settings", cells.max())


def grade_new(case, X, y, seed):
    cohort = np.arange(len(y)) % (len(y) // 2) < case["size"]
    rows = []
    for method in OURS:
        found = BootstrapOutlierProbability(method, random_state=seed).fit(X[cohort], y[cohort])
        rates = {
            name: (found.predict_outlier_probability(X[~cohort], labels) > 0.5).mean()
            for name, labels in {"new": y[~cohort], "new, no labels": None}.items()
        }
        rows.append({**case, "method": method, "own": found.outlier_mask_.mean(), **rates})
    return rows


def new(rng):
    table = run(
        delayed(grade_new)(case, *clean_cohort(case["kind"], case["size"] + 100, 0.5, rng), seed)
        for case, seed in clean_cases(1200)
        if case["separation"] == 0.5
    )
    rates = table.groupby(["method", "kind", "size"])[["own", "new", "new, no labels"]].mean()
    show("Clean samples: % flagged in the cohort, and of 200 new ones", 100 * rates.unstack())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (listed, planted, clean, new)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    for name in parser.parse_args().parts:
        parts[name](np.random.default_rng(2027))
