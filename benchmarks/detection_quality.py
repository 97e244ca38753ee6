"""How well our detectors and their peers find bad samples, and how often they cry wolf."""

import contextlib
import io
import os
import tempfile
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from contamination import CLEAN_KINDS, FAULTS, clean_cohort, plant
from detection_peers import METHODS, NEED_R, judge
from joblib import Parallel, delayed
from references import load_raw
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from timing import run_parts

from skoutlierprob import (
    BootstrapOutlierProbability,
    LogExpression,
    ModeratedTSelector,
    OutlierRemovingClassifier,
    find_replicates,
)
from skoutlierprob.classifiers import make_preset
from skoutlierprob.cli import main

LISTED_SETS = ("yeast48", "alon_colon", "kidney", "nci60", "brain_degradation", "all_sex")
UNLISTED_SETS = ("cervical_mirna", "hapmap", "bladder", "breast_pairs")
QUICK_METHODS = [method for method in METHODS if method not in NEED_R]


def marked(sheet, column):
    return sheet.get(column, pd.Series(0, sheet.index)).to_numpy() == 1


def public_set(name):
    """Logs, numbered classes and the sample sheet."""
    X, sheet = load_raw(name)
    return (
        LogExpression().fit_transform(X),
        np.unique(sheet["class"], return_inverse=True)[1],
        sheet,
    )


def sound_part(name):
    X, y, sheet = public_set(name)
    is_sound = ~marked(sheet, "listed_outlier") & ~marked(sheet, "unsure")
    return X[is_sound], y[is_sound]


def tally(scores, flags, bad):
    return {
        "precision": average_precision_score(bad, scores) if bad.any() else np.nan,
        "found": flags[bad].sum(),
        "bad": bad.sum(),
        "false": flags[~bad].sum(),
        "good": (~bad).sum(),
    }


def grade(case, X, y, bad, methods):
    warnings.simplefilter("ignore")
    return [{**case, "method": method, **tally(*judge(method, X, y), bad)} for method in methods]


def run(tasks):
    return pd.DataFrame([row for rows in Parallel(-1)(tasks) for row in rows])


def show(title, table, digits=2):
    print(f"\n{title}\n{table.round(digits).to_string()}", flush=True)


def percent(table, part, whole, by):
    sums = table.groupby(by, sort=False)[[part, whole]].sum()
    return 100 * sums[part] / sums[whole]


def detect_command(name, sheet):
    """Scores and flags of `skoutlierprob detect`, given the classes, donors and batches alone."""
    matrix = next(Path(os.environ["SKOUTLIERPROB_DATA"], name).glob("*.tsv.gz"))
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        labels, out = Path(folder, "samples.csv"), Path(folder, "out")
        sheet.filter(["class", "donor", "batch"]).to_csv(labels)
        with contextlib.redirect_stderr(io.StringIO()):
            main(["detect", str(matrix), "--labels", str(labels), "--out", str(out)])
        table = pd.read_csv(out / "outliers.csv", index_col=0).loc[sheet.index]
    return table["score"].fillna(0).to_numpy(), table["outlier"].to_numpy(bool)


def grade_listed(name):
    warnings.simplefilter("ignore")
    X, y, sheet = public_set(name)
    verdicts = {"detect": detect_command(name, sheet)}
    verdicts |= {method: judge(method, X, y) for method in METHODS}
    sure = ~marked(sheet, "unsure")
    bad = marked(sheet, "listed_outlier")[sure]
    return [
        {"data": name, "method": method, **tally(scores[sure], flags[sure], bad)}
        for method, (scores, flags) in verdicts.items()
    ]


def listed():
    table = run(delayed(grade_listed)(name) for name in (*LISTED_SETS, *UNLISTED_SETS))
    totals = table.groupby("method", sort=False).agg({"precision": "mean", "found": "sum"})
    totals["% unlisted flagged"] = percent(table, "false", "good", "method")
    show("Listed samples: all sets", totals)
    for column in ("precision", "found", "false"):
        by_set = table.pivot_table(column, "method", "data", sort=False)
        show(f"Listed samples: {column}", by_set)


def planted():
    rng = np.random.default_rng(2027)
    cohorts = [clean_cohort(kind, 40, 1, rng) for kind in CLEAN_KINDS]
    cohorts += [sound_part(name) for name in ("yeast48", "alon_colon", "cervical_mirna", "hapmap")]
    table = run(
        delayed(grade)({"fault": fault}, *plant(fault, *cohort, rng), QUICK_METHODS)
        for fault, cohort, _ in product(FAULTS, cohorts, range(2))
    )
    by = ["method", "fault"]
    show("Planted faults: average precision", table.groupby(by)["precision"].mean().unstack())
    show("Planted faults: % found", percent(table, "found", "bad", by).unstack(), 0)
    show("Planted faults: % of others flagged", percent(table, "false", "good", "method"), 1)


def clean_cases(n_samples):
    for kind, size, separation in product(CLEAN_KINDS, (15, 50, 200), (0, 0.5, 1)):
        for _ in range(max(1, n_samples // (2 * size))):
            yield {"kind": kind, "size": size, "separation": separation}


def clean():
    rng = np.random.default_rng(2027)
    methods = [method for method in QUICK_METHODS if method != "isolation_forest"]
    table = run(
        delayed(grade)(
            case, *clean_cohort(*case.values(), rng), np.zeros(2 * case["size"], bool), methods
        )
        for case in clean_cases(600)
    )
    rates = percent(table, "false", "good", ["method", "kind"]).unstack()
    cells = percent(table, "false", "good", ["kind", "size", "separation", "method"])
    rates["worst of 27 settings"] = cells.groupby("method").max()
    show("No outliers: % flagged", rates)


def draw(y, size, rng):
    return np.concatenate([rng.choice(np.flatnonzero(y == c), size, replace=False) for c in (0, 1)])


def small_cases(rng):
    real = [sound_part(name) for name in ("yeast48", "hapmap", "breast_pairs", "all_sex")]
    for size, repeat in product((3, 4, 5, 8, 12), range(60)):
        simulated = clean_cohort(CLEAN_KINDS[repeat % 3], size, 1, rng)
        X, y = real[repeat % 4]
        rows = draw(y, size, rng)
        for source, (X_small, y_small) in {
            "simulated": simulated,
            "real": (X[rows], y[rows]),
        }.items():
            yield {"source": source, "size": size}, X_small, y_small


def small():
    rng = np.random.default_rng(2027)
    rows = []
    for case, X, y in small_cases(rng):
        clean_share = judge("combined", X, y)[1].mean()
        X[0] = rng.permutation(X[0])
        rows.append({**case, "clean": clean_share, "shuffled": judge("combined", X, y)[1][0]})
    rates = pd.DataFrame(rows).groupby(["source", "size"]).mean()
    show("Small experiments: % flagged", 100 * rates.unstack(), 1)

    counts, sheet = load_raw("yeast48")
    y, bad = (sheet["class"] == "WT").to_numpy(int), marked(sheet, "listed_outlier")
    tallies = []
    for _ in range(500):
        drawn = draw(y, 3, rng)
        logs = LogExpression().fit_transform(counts.to_numpy()[drawn])
        tallies.append(tally(*judge("combined", logs, y[drawn]), bad[drawn]))
    sums = pd.DataFrame(tallies).sum()
    print(f"Yeast, three against three: {sums['found'] / sums['bad']:.1%} of the listed flagged,")
    print(f"and {sums['false'] / sums['good']:.1%} of the others.")


def grade_removal(name, X, y, train, test, seed):
    warnings.simplefilter("ignore")
    swapped = y[train].copy()
    rows = np.random.default_rng(seed).choice(len(train), round(len(train) / 10), replace=False)
    swapped[rows] = 1 - swapped[rows]
    plain = make_pipeline(ModeratedTSelector(50), make_preset("svm"))
    models = {"kept": plain, "removed": OutlierRemovingClassifier(plain, random_state=seed)}
    row = {"data": name}
    for (labels, y_train), how in product({"right": y[train], "swapped": swapped}.items(), models):
        row[f"{labels}, {how}"] = 100 * models[how].fit(X[train], y_train).score(X[test], y[test])
    return [row]


def removal_tasks():
    for name in ("hapmap", "cervical_mirna", "all_sex", "breast_pairs"):
        X, y = sound_part(name)
        splits = StratifiedShuffleSplit(100, test_size=1 / 3, random_state=0).split(X, y)
        for seed, (train, test) in enumerate(splits):
            yield delayed(grade_removal)(name, X, y, train, test, seed)


def removal():
    table = run(removal_tasks()).groupby("data").mean()
    table.loc["mean"] = table.mean()
    table["cost"] = table["right, kept"] - table["right, removed"]
    lost = table["right, kept"] - table["swapped, kept"]
    table["% regained"] = 100 * (table["swapped, removed"] - table["swapped, kept"]) / lost
    show("Accuracy with a tenth of the training labels swapped", table, 1)


def replicates():
    print("\nPairs of replicates")
    for name in ("kidney_twice", *LISTED_SETS, *UNLISTED_SETS):
        X, _, sheet = public_set(name)
        pairs = find_replicates(X)
        first_runs = sheet.get("duplicate_of", sheet.get("same_origin", sheet.index.to_series()))
        origins = first_runs.fillna(sheet.index.to_series()).to_numpy()
        n_known = (origins[pairs["sample"]] == origins[pairs["other"]]).sum()
        print(f"{name}: {len(pairs)} found, of which {n_known} are known")


def grade_new(case, X, y):
    cohort = np.arange(len(y)) % (len(y) // 2) < case["size"]
    found = BootstrapOutlierProbability(random_state=0).fit(X[cohort], y[cohort])
    rates = {
        name: (found.predict_outlier_probability(X[~cohort], labels) > 0.5).mean()
        for name, labels in {"new": y[~cohort], "new, no labels": None}.items()
    }
    return [{**case, "own": found.outlier_mask_.mean(), **rates}]


def new():
    rng = np.random.default_rng(2027)
    table = run(
        delayed(grade_new)(case, *clean_cohort(case["kind"], case["size"] + 100, 0.5, rng))
        for case in clean_cases(1200)
        if case["separation"] == 0.5
    )
    rates = table.groupby(["kind", "size"])[["own", "new", "new, no labels"]].mean()
    show("Clean samples: % flagged in the cohort, and of 200 new ones", 100 * rates)


if __name__ == "__main__":
    run_parts(__doc__, listed, planted, clean, small, removal, replicates, new)
