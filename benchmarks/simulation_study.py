"""The paper's simulation study, and what removal does as the outliers move.

Each finished data set is stored as a file of its own under --out, so an interrupted run resumes.
Empty that folder after a change to the package. The pictures are written there too.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from tqdm import tqdm

from skoutlierprob import RepeatedHoldout, compare_strategies
from skoutlierprob.datasets import make_expression_outliers
from skoutlierprob.plotting import PerformanceDistributionDisplay
from skoutlierprob.plotting._style import GUIDE, strategy_style

# The generator's defaults were chosen on the seeds below 200.
FIRST_SEED = 1000
METRICS = ["accuracy", "brier", "sensitivity", "specificity", "declined"]
POSITIONS = [0, 0.25, 0.5, 0.75, 1]
ONE_MODEL = {"classifiers": "svm", "n_genes": 50}
OWN_GENES = {"shared_shift": False}
READINGS = {
    "between the classes, one shift (default)": {},
    "baseline, one shift": {"outlier_position": "baseline"},
    "own class, one shift": {"outlier_position": 0},
    "between the classes, own shifts": OWN_GENES,
    "baseline, own shifts": {"outlier_position": "baseline", **OWN_GENES},
    "own class, own shifts": {"outlier_position": 0, **OWN_GENES},
}


def run_data_set(path, seed, n_splits, simulation, comparison):
    X, y, known = make_expression_outliers(**simulation, random_state=seed)
    splits = RepeatedHoldout(n_splits, stratify=False)
    result = compare_strategies(
        X, y, known_outliers=known, cv=splits, random_state=seed, **comparison
    )
    flagged = result.detector.outlier_mask_
    by_model = result.scores.groupby(["strategy", "classifier", "n_genes"])
    table = by_model[METRICS].mean()
    table = table.assign(seed=seed, found=flagged[known].sum(), others=flagged[~known].sum())
    table.to_csv(path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def run(part, settings, names, options):
    """Every model's mean scores, for settings of (the generator's, the comparison's) arguments."""
    folder = options.out / f"{part}, {options.splits} splits"
    folder.mkdir(parents=True, exist_ok=True)
    seeds = range(FIRST_SEED, FIRST_SEED + options.data_sets)
    paths = {case: folder / f"{case}.csv" for case in product(seeds, settings)}
    pending = [
        delayed(run_data_set)(path, seed, options.splits, *settings[key])
        for (seed, key), path in paths.items()
        if not path.exists()
    ]
    finished = Parallel(options.jobs, return_as="generator")(pending)
    list(tqdm(finished, part, len(pending), disable=None))
    print(f"\n## {part}: {options.data_sets} data sets, {options.splits} splits of each")
    return pd.concat(
        pd.read_csv(path).assign(**dict(zip(names, key, strict=True)))
        for (_, key), path in paths.items()
    )


def print_table(title, table):
    table = table.reset_index()
    print(f"\n{title}\n\n| {' | '.join(map(str, table.columns))} |\n{'|---' * table.shape[1]}|")
    for row in table.itertuples(index=False):
        print(f"| {' | '.join(map(str, row))} |")


def detection(scores, names):
    runs = scores.drop_duplicates([*names, "seed"])
    runs = runs.assign(none=100 * (runs["found"] + runs["others"] == 0))
    means = runs.groupby(names, sort=False)[["none", "found", "others"]].mean().round(2)
    return means.set_axis(["Runs with no flag, %", "Outliers found", "Other flags"], axis=1)


def gains(scores, names, metric="accuracy"):
    """A in percent and the others' differences from it: their means, and their standard errors."""
    percent = 100 * scores.pivot_table(metric, [*names, "seed"], "strategy", sort=False)
    table = percent.sub(percent["A"], axis=0).assign(A=percent["A"]).groupby(names, sort=False)
    return table.mean(), table.sem()


def print_gains(scores, names, metric="accuracy"):
    means, errors = gains(scores, names, metric)
    title = f"100 × {metric} under A, and the others against it, with standard errors"
    cells = means.map("{:+.1f}".format).assign(A=means["A"].map("{:.1f}".format))
    print_table(title, (cells + errors.map(" ± {:.1f}".format)).where(means.notna(), ""))


def paper(options):
    """The paper's study: A, B and C with both of its detectors."""
    names = ["n_classes", "detector"]
    settings = {
        (n_classes, detector): (
            {"n_classes": n_classes},
            {"detector": detector, "strategies": "ABC" if detector == "bagplot" else "AC"},
        )
        for n_classes, detector in product(options.classes, ("bagplot", "pca_grid"))
    }
    scores = run("paper", settings, names, options)
    print_table("Detection", detection(scores, names))
    for metric in ("accuracy", "brier", "sensitivity", "specificity"):
        print_gains(scores, [*names, "classifier"], metric)
    curves = scores.query("strategy == 'A' and detector == 'bagplot'")
    curves = curves.pivot_table("accuracy", ["n_classes", "classifier"], "n_genes")
    print_table("Accuracy under A by gene count", (100 * curves).round(1))
    if 2 in options.classes:
        draw_distributions(scores).savefig(options.out / "simulation.png", dpi=110)


def draw_distributions(scores):
    shown = scores.query("n_classes == 2 and detector == 'bagplot' and classifier == 'svm'")
    shown = shown[shown["n_genes"].isin([10, 20, 50, 100, 150, 200])]
    figure = Figure(figsize=(11, 6), layout="constrained")
    for ax, metric in zip(figure.subplots(2, 2).flat, METRICS, strict=False):
        means = shown.pivot_table(metric, "seed", ["strategy", "n_genes"])
        display = PerformanceDistributionDisplay(means, metric=metric).plot(ax)
        display.legend_.set_visible(metric == "brier")
    return figure


def readings(options):
    """The ways to read the paper's description of its outliers."""
    comparison = {"detector": "bagplot", "strategies": "ABC", **ONE_MODEL}
    settings = {(name,): (simulation, comparison) for name, simulation in READINGS.items()}
    scores = run("readings", settings, ["reading"], options)
    print_table("Detection", detection(scores, ["reading"]))
    print_gains(scores, ["reading"])
    maps = {
        name: pd.DataFrame(map_of(simulation, seed) for seed in scores["seed"].unique()).mean()
        for name, simulation in READINGS.items()
    }
    title = "Percent of data sets, on two principal components"
    print_table(title, (100 * pd.DataFrame(maps).T).round().rename_axis("reading"))


def map_of(simulation, seed):
    """What the paper says of its Figures 3 and 6, judged by the centres of the four clusters."""
    X, y, known = make_expression_outliers(**simulation, random_state=seed)
    points = PCA(2, svd_solver="full").fit_transform(X)
    first, second = (points[(y == label) & ~known].mean(axis=0) for label in (0, 1))
    outliers = np.array([points[(y == label) & known].mean(axis=0) for label in (0, 1)])
    across = second - first
    places = (outliers - first) @ across / (across @ across)
    return {
        "Outliers nearer each other than the classes are": (
            np.linalg.norm(outliers[1] - outliers[0]) < np.linalg.norm(across)
        ),
        "Both groups of outliers between the classes": ((places > 0) & (places < 1)).all(),
        "Classes differ most on the first": abs(across[0]) > abs(across[1]),
    }


def positions(options):
    """B, C, D and E against A, as outliers move from inside their class to inside the other."""
    names = ["shared_shift", "detector", "position"]
    settings = {
        (shared, detector, position): (
            {"outlier_position": position, "shared_shift": shared},
            {"detector": detector, "strategies": "ABCDE", **ONE_MODEL},
        )
        for shared, detector, position in product((True, False), ("bagplot", "combined"), POSITIONS)
    }
    scores = run("positions", settings, names, options)
    declined = 100 * scores.query("strategy == 'E'").groupby(names)["declined"].mean()
    print_table("Detection", detection(scores, names).assign(**{"Declined, %": declined.round(1)}))
    print_gains(scores, names)
    draw_positions(*gains(scores, names)).savefig(options.out / "positions.png", dpi=110)


def draw_positions(means, errors):
    figure = Figure(figsize=(9.5, 6.5), layout="constrained")
    axes = figure.subplots(2, 2, sharex=True, sharey=True)
    shifts = {True: "one fault in both classes", False: "a fault of each class's own"}
    detectors = {"bagplot": "Bagplot", "combined": "Default detector"}
    for ax, (shared, detector) in zip(axes.flat, product(shifts, detectors), strict=True):
        for strategy in "BCDE":
            mean = means[strategy].sort_index().loc[shared, detector]
            error = errors[strategy].sort_index().loc[shared, detector]
            (line,) = ax.plot(mean, **strategy_style(strategy))
            ax.fill_between(mean.index, mean - error, mean + error, fc=line.get_color(), alpha=0.15)
        ax.axhline(0, **GUIDE)
        ax.set_title(f"{detectors[detector]}: {shifts[shared]}", fontsize="medium")
        ax.set_xticks([0, 0.5, 1], ["In their\nown class", "Between\nthe classes", "In the\nother"])
        ax.spines[["top", "right"]].set_visible(False)
    for ax in axes[:, 0]:
        ax.set_ylabel("Accuracy against A, in points")
    handles, labels = axes[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=2, frameon=False)
    figure.supxlabel("Where the outliers lie", fontsize="medium")
    return figure


if __name__ == "__main__":
    parts = {part.__name__: part for part in (paper, readings, positions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--data-sets", type=int, default=5, help="the paper has 100")
    parser.add_argument("--splits", type=int, default=3, help="the paper has 100")
    parser.add_argument("--classes", type=int, nargs="+", default=[2, 4])
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/simulation")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
