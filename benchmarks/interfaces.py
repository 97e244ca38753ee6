"""Every public class, function and command, on a small and a large input, with default threads.

Each part prints Markdown tables. By default it times the commands on the small input; --large adds
the large one, which takes many minutes. --released FOLDER times another checkout beside this one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.pipeline import make_pipeline
from joblib.externals.loky import get_reusable_executor
from matplotlib.figure import Figure
from sklearn.ensemble import IsolationForest
from sklearn.model_selection import GridSearchCV
from timing import as_counts, cohort, once, seconds

import skoutlierprob as sop
from skoutlierprob.classifiers import PRESETS, DiagonalLDA, make_preset
from skoutlierprob.detection import DETECTORS

SMALL = (53, 2_700)
LARGE = (610, 19_000)
LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "frame": lambda X: pd.DataFrame(X).add_prefix("g").rename(index="s{}".format),
}
Bootstrap = partial(sop.BootstrapOutlierProbability, random_state=0)


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n|---|" + "--:|" * (len(columns) - 1))


def show(name, *times, unit=1e-3):
    cells = ["" if elapsed is None else f"{elapsed / unit:,.1f}" for elapsed in times]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def sample_sheet(y, index=None):
    """Classes with a batch, a sex and an age, none of which the values follow."""
    rng = np.random.default_rng(0)
    columns = {
        "class": y,
        "batch": rng.integers(4, size=len(y)),
        "sex": rng.choice(["F", "M"], len(y)),
        "age": rng.integers(20, 90, len(y)),
    }
    return pd.DataFrame(columns, index)


def calls_on(X, counts, y):
    """Calls by name, which all take the matrices in one layout."""
    selector, voom = sop.ModeratedTSelector().fit(X, y), sop.Voom().fit(counts)
    found, model = Bootstrap().fit(X, y), DiagonalLDA().fit(X, y)
    steps = sop.Voom(), sop.OutlierRemover(random_state=0), selector, make_preset("svm")
    few = sop.RepeatedHoldout(2, random_state=0)
    search = GridSearchCV(make_pipeline(*steps), {"moderatedtselector__k": [20, 80]}, cv=few)
    removing = sop.OutlierRemovingClassifier(model, random_state=0)
    sheet = sample_sheet(y).drop(columns="class")
    diagnostic = sop.DiagnosticModel(random_state=0).fit(counts, y)
    return {
        **{name: partial(Bootstrap(name).fit, X, y) for name in DETECTORS},
        "Bagplot.fit": partial(sop.Bagplot().fit, X, y),
        "PCAGrid.fit": partial(sop.PCAGrid().fit, X, y),
        "summary": found.summary,
        "explain": partial(found.explain, 0),
        "predict_outlier_probability": partial(found.predict_outlier_probability, X[:10]),
        "OutlierRemover": partial(steps[1].fit_resample, X, y),
        "OutlierRemovingClassifier": lambda: removing.fit(X, y).predict(X),
        "ModeratedTSelector.fit": partial(selector.fit, X, y),
        "ModeratedTSelector.transform": partial(selector.transform, X),
        "top_table": selector.top_table,
        "Voom.fit": partial(voom.fit, counts),
        "Voom.transform": partial(voom.transform, counts),
        "Voom.precision_weights": partial(voom.precision_weights, counts, y),
        "Voom without TMM": partial(sop.Voom(normalization=None).fit_transform, counts),
        "LogExpression": partial(sop.LogExpression().fit_transform, counts),
        "find_replicates": partial(sop.find_replicates, X),
        "class_associations": partial(sop.design.class_associations, sheet, y),
        "variance_explained": partial(sop.design.variance_explained, X, sheet),
        "find_contradictions": partial(sop.design.find_contradictions, X, sheet),
        "group_suspects": partial(sop.design.group_suspects, X, y, np.arange(len(y)) < 9, sheet),
        "DiagnosticModel.fit": partial(sop.DiagnosticModel(random_state=0).fit, counts, y),
        "assess, 1 sample": partial(diagnostic.assess, counts[:1]),
        "assess, all samples": partial(diagnostic.assess, counts),
        **{
            name: lambda name=name: make_preset(name).fit(X, y).predict_proba(X) for name in PRESETS
        },
        "RepeatedHoldout": lambda: list(sop.RepeatedHoldout().split(X, y)),
        "BootstrapSplit": lambda: list(sop.BootstrapSplit().split(X, y)),
        "StrategyScorer": partial(sop.StrategyScorer(), model, X, y),
        "apparent_score": partial(sop.apparent_score, model, X, y),
        "point632_score, 10 resamples": partial(sop.point632_score, model, X, y, cv=10),
        "compare_strategies, 2 splits": partial(sop.compare_strategies, X, y, cv=few),
        "GridSearchCV of four steps, 5 fits": partial(search.fit, counts, y),
    }


def estimators(options):
    for size in options.sizes:
        X, y = cohort(*size)
        counts = as_counts(X)
        heading(f"{size[0]} × {size[1]:,} (ms)", *LAYOUTS)
        calls = [calls_on(layout(X), layout(counts), y) for layout in LAYOUTS.values()]
        for name in calls[0]:
            show(name, *(seconds(layout[name], budget=0.1) for layout in calls))


def draw(make, source):
    figure = Figure()
    make(source, ax=figure.subplots())
    figure.savefig(BytesIO())


def results(options):
    for n, n_genes in options.sizes:
        heading(f"{n} × {n_genes:,}, 20 splits", "ms")
        X, y = cohort(n, n_genes)
        few = sop.RepeatedHoldout(20)
        result = sop.compare_strategies(X, y, cv=few, classifiers="svm", random_state=0, n_jobs=-1)
        tables = ["summary", "differences", "gain_sources", "roc_curves", "confusion"]
        tables += ["misclassification", "removal_frequency", "gene_frequency", "gene_overlap"]
        tables += ["recall", "against_guessing", "errors_by_kind"]
        for name in [*tables, "rank_shifts"]:
            show(name, seconds(getattr(result, name)))
        show("threshold_path", once(result.threshold_path))
        for name in sop.plotting.__all__:
            display = getattr(sop.plotting, name)
            if hasattr(display, "from_detector"):
                show(name, seconds(partial(draw, display.from_detector, result.detector), 2))
            elif hasattr(display, "from_comparison") and "Decline" not in name:  # That needs E.
                show(name, seconds(partial(draw, display.from_comparison, result), 2))
        with tempfile.TemporaryDirectory() as folder:
            show(
                "write_report",
                once(partial(sop.report.write_report, result, Path(folder, "r.html"))),
            )
        simulate = partial(sop.datasets.make_expression_outliers, n_regular=n // 2, n_genes=n_genes)
        show("make_expression_outliers", seconds(simulate))
    show("binomial_interval", seconds(partial(sop.binomial_interval, 0.2, 100)))


def run_command(line, folder, checkout, cache=None):
    """Seconds for a command in a new process. An empty `cache` makes it compile its loops."""
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    if cache is not None:
        environment["NUMBA_CACHE_DIR"] = cache
    command = [sys.executable, "-m", "skoutlierprob", *line.split()]
    settings = {"cwd": folder, "env": environment, "check": True, "capture_output": True}
    return once(partial(subprocess.run, command, **settings))


def command_lines(folder, n, n_genes):
    """Write a study, and give the command lines that analyse it, by name."""
    X, y = cohort(n, n_genes)
    table = LAYOUTS["frame"](X).T
    table.to_csv(folder / f"x{n}.csv", float_format="%.4f")
    table.iloc[:, :1].to_csv(folder / "one.csv", float_format="%.4f")
    sheet = sample_sheet(y, table.columns.rename("sample"))
    sheet[["class"]].to_csv(folder / f"y{n}.csv")
    sheet.to_csv(folder / f"sheet{n}.csv")
    study = f"x{n}.csv --labels y{n}.csv --out out --overwrite"
    model = "out/model.npz"
    return {
        "detect": f"detect {study}",
        "detect --detectors combined": f"detect {study} --detectors combined",
        "report": f"report {study}",
        "report, with batch, sex and age": f"report {study} --labels sheet{n}.csv --column class",
        "train": f"train {study}",
        "predict, 1 sample": f"predict {model} one.csv --out new --overwrite",
        "predict --labels, all samples": f"predict {model} {study} --out new",
    }


def commands(options):
    """Each command with its defaults, in a new process that finds its compiled loops on disk."""
    ours = Path(sop.__file__).parents[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A short report compiles what the others need.
        warm_up = command_lines(folder, *SMALL)["report"] + " --repeats 2"
        for checkout in filter(None, [ours, options.released]):
            run_command(warm_up, folder, checkout)
        for n, n_genes in options.sizes:
            lines = command_lines(folder, n, n_genes)
            if (n, n_genes) == SMALL:
                lines = {"--help": "--help", "demo": "demo --out demo --overwrite", **lines}
            heading(f"{n} × {n_genes:,} (s)", "Ours", "First run", "Released", "Times as fast")
            for label, line in lines.items():
                warm = run_command(line, folder, ours)
                cold = released = None
                if options.cold:
                    with tempfile.TemporaryDirectory() as cache:
                        cold = run_command(line, folder, ours, cache)
                if options.released and label in ("detect", "report"):
                    released = run_command(line, folder, options.released)
                show(label, warm, cold, released, released and released / warm, unit=1)


def jobs(options):
    """Small jobs with n_jobs of 1, 2 and 8, each without any worker alive."""
    X, y = cohort(*SMALL)
    heading("Small jobs (ms)", "n_jobs=1", "n_jobs=2", "n_jobs=8")
    calls = {
        **{
            name: lambda n_jobs, name=name: Bootstrap(name, n_jobs=n_jobs).fit(X, y)
            for name in DETECTORS
        },
        "residual, 420 samples": lambda n_jobs, data=cohort(420, 2_700): Bootstrap(  # noqa: B008
            "residual", n_jobs=n_jobs
        ).fit(*data),
        "IsolationForest": lambda n_jobs: Bootstrap(
            IsolationForest(n_estimators=3), n_jobs=n_jobs
        ).fit(X, y),
        "point632_score": partial(sop.point632_score, DiagonalLDA(), X, y),
        **{
            f"compare_strategies, {n} splits": partial(
                sop.compare_strategies, X, y, cv=sop.RepeatedHoldout(n), random_state=0
            )
            for n in (3, 10, 20)
        },
    }
    for name, call in calls.items():
        call(n_jobs=1)
        times = []
        for n_jobs in (1, 2, 8):
            get_reusable_executor().shutdown()
            times.append(once(partial(call, n_jobs=n_jobs)))
        show(name, *times)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (estimators, results, commands, jobs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["commands"])
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--released", type=Path, metavar="FOLDER")
    parser.add_argument("--cold", action="store_true", help="also time the first, compiling run")
    options = parser.parse_args()
    options.sizes = [SMALL, LARGE] if options.large else [SMALL]
    for name in options.parts:
        parts[name](options)
