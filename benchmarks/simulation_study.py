"""The paper's simulation study, with strategy D added.

Each finished data set is stored as a file of its own, so an interrupted run resumes.
"""

import argparse
from itertools import product
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from skoutlierprob import RepeatedHoldout, compare_strategies
from skoutlierprob.datasets import make_expression_outliers

SETTING = ["outlier_effect", "n_classes", "detector"]


def run_data_set(path, effect, n_classes, seed, n_splits):
    X, y, known = make_expression_outliers(n_classes, outlier_effect=effect, random_state=seed)
    tables = []
    for detector in ("bagplot", "pca_grid"):
        result = compare_strategies(
            X,
            y,
            detector=detector,
            known_outliers=known,
            strategies="ABCD" if detector == "bagplot" else "ACD",  # B needs no detector.
            cv=RepeatedHoldout(n_splits, stratify=False),
            random_state=seed,
        )
        flagged = result.detector.outlier_mask_
        by_model = result.scores.groupby(["strategy", "classifier", "n_genes"], as_index=False)
        tables.append(
            by_model[["accuracy", "brier"]]
            .mean()
            .assign(outlier_effect=effect, n_classes=n_classes, detector=detector, seed=seed)
            .assign(found=flagged[known].sum(), false_flags=flagged[~known].sum())
        )
    pd.concat(tables).to_csv(path.with_suffix(".part"), index=False)
    path.with_suffix(".part").replace(path)


def print_tables(scores):
    runs = scores.drop_duplicates([*SETTING, "seed"])
    runs = runs.assign(none_flagged=runs["found"] + runs["false_flags"] == 0).groupby(SETTING)
    detection = runs.agg(
        data_sets=("seed", "size"),
        none_flagged=("none_flagged", "sum"),
        outliers_found=("found", "mean"),
        false_flags=("false_flags", "mean"),
    )
    print("Detection", detection.round(2).to_string(), sep="\n")
    for metric in ("accuracy", "brier"):
        means = 100 * scores.pivot_table(metric, [*SETTING, "classifier", "seed"], "strategy")
        gains = means.drop(columns="A").sub(means["A"], axis=0).add_suffix(" - A")
        table = gains.assign(A=means["A"]).groupby([*SETTING, "classifier"]).agg(["mean", "sem"])
        print(f"\n100 × {metric}, averaged over gene counts", table.round(2).to_string(), sep="\n")
    curves = scores.query("strategy == 'A' and detector == 'bagplot'")
    curves = curves.pivot_table("accuracy", [*SETTING[:2], "classifier"], "n_genes")
    print("\nAccuracy under A by gene count", (100 * curves).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=100)
    parser.add_argument("--splits", type=int, default=4)
    parser.add_argument("--effects", type=float, nargs="+", default=[0.25, 0.5])
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/simulation")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    cases = {
        options.out / ("_".join(map(str, case)) + ".csv"): case
        for case in product(options.effects, (2, 4), range(options.data_sets), [options.splits])
    }
    pending = [delayed(run_data_set)(path, *cases[path]) for path in cases if not path.exists()]
    for _ in tqdm(Parallel(options.jobs, return_as="generator")(pending), total=len(pending)):
        pass
    print_tables(pd.concat(map(pd.read_csv, cases)))
